"""The base vocabulary: which file gives it, and what the class makes of that file."""

from catalog.loaders.vocabulary.base import BaseVocabulary
from catalog.loaders.vocabulary.head import head_tokens
from catalog.loaders.vocabulary.search import find_base, loaded_class

__all__ = ["BaseVocabulary", "find_base", "head_tokens", "loaded_class"]
