"""The id and flags of each added token, as loading leaves them."""

from msgspec.structs import replace

from catalog.loaders.folder import Folder
from catalog.loaders.numbering.python_backed import number_in_python
from catalog.loaders.numbering.result import Numbering
from catalog.loaders.numbering.rust_backed import number_in_rust
from catalog.loaders.numbering.unloadable import number_as_written
from catalog.loaders.roles.naming import Names
from catalog.loaders.vocabulary import BaseVocabulary, derived

__all__ = ["Numbering", "number_tokens"]


def number_tokens(folder: Folder, base: BaseVocabulary | None, names: Names) -> Numbering:
    if base is None or base.loader is None:
        numbering = number_as_written(folder, base, names)
    elif base.loader.backend == "python":
        numbering = number_in_python(folder, base, base.loader, names)
    else:
        numbering = number_in_rust(folder, base, base.loader, names)
    return _without_moved_entries(numbering)


def _without_moved_entries(numbering: Numbering) -> Numbering:
    """Drop the vocabulary's entry for each token that a written id moves elsewhere."""
    base = numbering.base
    if base is None or base.vocabulary is None:
        return numbering
    moved = frozenset(
        text for text, token in numbering.listed.items() if base.id_of(text) not in (None, token.id)
    )
    if not moved:
        return numbering
    vocabulary = derived.without(base.vocabulary, moved)
    return replace(numbering, base=replace(base, vocabulary=vocabulary), unmoved=base.vocabulary)
