"""One module for each engine. Only `load` and `version` import the engine, and only in a worker."""

from collections.abc import Mapping
from typing import Protocol

from catalog.core.choices import EngineName
from catalog.loaders.engines.backends import auto_tokenizer, llama_cpp, tokenizer_json
from catalog.loaders.engines.backends.loaded import Loaded
from catalog.loaders.engines.messages import Load


class Engine(Protocol):
    def why_missing(self) -> str | None:
        """Return how to install the engine, or None if it is installed."""

    def version(self) -> str | None: ...

    def load(self, what: Load) -> Loaded: ...


ENGINES: Mapping[EngineName, Engine] = {
    "transformers": auto_tokenizer,
    "tokenizers": tokenizer_json,
    "llama.cpp": llama_cpp,
}
