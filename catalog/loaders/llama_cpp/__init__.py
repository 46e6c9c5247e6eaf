"""The tokenizer in a GGUF file, as llama.cpp's `src/llama-vocab.cpp` reads it."""

from catalog.loaders.llama_cpp.loading import LoadedGguf, load
from catalog.loaders.llama_cpp.special import KEY_BY_ROLE
from catalog.loaders.llama_cpp.tokenizer import resolve_gguf

__all__ = ["KEY_BY_ROLE", "LoadedGguf", "load", "resolve_gguf"]
