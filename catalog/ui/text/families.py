"""The tree of vocabularies."""

from collections.abc import Iterator

from catalog.core.text import counted
from catalog.records import Family
from catalog.results import Listing
from catalog.ui.text.causes import unknown_note
from catalog.ui.text.table import more_rows, names_cell
from catalog.ui.text.wrap import Heading, prose

_FINGERPRINT_DIGITS = 8


def families(found: Listing[Family]) -> Iterator[str]:
    sizes = {family.vocabulary: family.base_size for family in found}
    for family in found:
        indent = "   " * family.depth
        fingerprint = family.vocabulary[:_FINGERPRINT_DIGITS]
        title = f"Vocabulary {fingerprint} has {counted(family.base_size, 'token')}"
        if family.extends:
            more = family.base_size - sizes[family.extends]
            parent = family.extends[:_FINGERPRINT_DIGITS]
            title = f"{indent[3:]}└─ {title} (those of {parent} and {more:,} more)"
        yield Heading(f"{title}, in {counted(family.size, 'model')}")
        yield from prose(names_cell(family.models, family.size), f"{indent}  ")
    yield from more_rows(len(found), found.total)
    if any(family.size > len(family.models) for family in found):
        yield "--limit 0 names every model."
    if found.unknown:
        headline = f"No vocabulary is known for {counted(found.unknown, 'model')}:"
        yield from unknown_note(headline, found.unknown_models)
    elif not found:
        yield "No model that has a vocabulary matches."
        yield "A tokenizer of bytes or characters, such as ByT5's or CANINE's, needs none."
