"""`transformers.AutoTokenizer`, in whichever version is installed."""

from collections.abc import Sequence
from importlib import metadata
from importlib.util import find_spec
from typing import Any

from catalog.core.extras import how_to_install
from catalog.core.spelling import bytes_of
from catalog.loaders.engines.backends.loaded import Loaded
from catalog.loaders.engines.backends.tokenizer_json import unknown_ids
from catalog.loaders.engines.messages import CannotSplit, Load

_FOUND_NO_FILE = "Couldn't instantiate the backend tokenizer"
_A_LETTER_FOR_EACH_BYTE = ("ByT5Tokenizer", "PerceiverTokenizer", "DiaTokenizer")


def why_missing() -> str | None:
    if find_spec("transformers"):
        return None
    return (
        f"transformers is not installed: it comes with the `text` extra. {how_to_install('text')}"
    )


def version() -> str | None:
    return metadata.version("transformers")


def read_model_config(what: Load) -> None:
    """Do with config.json what loading a tokenizer does, and raise whatever that raises."""
    from packaging.version import Version
    from transformers import AutoConfig

    config = AutoConfig.from_pretrained(what.path, trust_remote_code=False, local_files_only=True)
    # For a large vocabulary, loading parses this to see whether Mistral's pattern needs its fix.
    Version(config.transformers_version or "0")


def load(what: Load) -> Loaded:
    from transformers import AutoTokenizer

    try:
        tokenizer: Any = AutoTokenizer.from_pretrained(
            what.path, trust_remote_code=False, local_files_only=True
        )
    except ValueError as error:
        # The error advises installing these two packages, even when they are installed.
        if _FOUND_NO_FILE in str(error) and all(map(find_spec, ("sentencepiece", "tiktoken"))):
            raise CannotSplit("transformers finds no vocabulary file that it can read") from error
        raise
    # A class that finds no file of its own makes up a vocabulary of a few special tokens.
    if what.base_size and len(tokenizer) < what.base_size / 2:
        raise CannotSplit(f"{type(tokenizer).__name__} does not read this vocabulary")

    def encode(texts: Sequence[str], special: bool) -> Any:
        return tokenizer(
            list(texts),
            add_special_tokens=special,
            truncation=False,
            padding=False,
            return_attention_mask=False,
            return_token_type_ids=False,
        ).input_ids

    def token(id_: int) -> str:
        return str(tokenizer.convert_ids_to_tokens(id_) or "")

    def piece(id_: int) -> bytes:
        if type(tokenizer).__name__ in _A_LETTER_FOR_EACH_BYTE:
            return token(id_).encode("latin-1", "replace")
        return bytes_of(token(id_), what.spelling)

    def offsets(text: str) -> Any:
        return tokenizer(text, add_special_tokens=False, return_offsets_mapping=True).offset_mapping

    sanitizes = getattr(tokenizer, "sanitize_control_tokens", False)
    sanitized = [text for text in tokenizer.get_added_vocab() if text.strip()] if sanitizes else []
    if backend := getattr(tokenizer, "backend_tokenizer", None):
        unknown = unknown_ids(backend, backend.token_to_id)
        return Loaded(encode, token, piece, unknown, offsets, sanitized)
    unknown = frozenset({tokenizer.unk_token_id} - {None})
    return Loaded(encode, token, piece, unknown, None, sanitized)
