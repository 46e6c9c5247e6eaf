"""What is known of each tokenizer class of transformers, as data."""

from catalog.loaders.classes.table import CLASS_BY_NAME, GENERIC
from catalog.loaders.classes.tokenizer_class import LONGEST_SERIES, Slot, TokenizerClass, spell_out

__all__ = [
    "GENERIC",
    "KNOWN_CLASS_NAMES",
    "LONGEST_SERIES",
    "Slot",
    "TokenizerClass",
    "class_named",
    "spell_out",
]

KNOWN_CLASS_NAMES = frozenset(CLASS_BY_NAME)
"""The classes of transformers 4 and 5, without `Fast`."""


def class_named(name: str | None) -> TokenizerClass | None:
    """Return the class with this name, which may end in `Fast`."""
    return CLASS_BY_NAME.get(name.removesuffix("Fast")) if name else None
