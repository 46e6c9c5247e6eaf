"""The tree of vocabularies."""

from collections.abc import Iterator

from catalog.core.text import counted
from catalog.records import Family
from catalog.results import Listing
from catalog.ui.text.table import more_rows, names_cell
from catalog.ui.text.wrap import Heading, prose

_FINGERPRINT_DIGITS = 8


def families(found: Listing[Family]) -> Iterator[str]:
    sizes = {family.vocabulary: family.base_size for family in found}
    for family in found:
        indent = "   " * family.depth
        tokens = counted(family.base_size, "token")
        if family.extends:
            tokens = f"{indent[3:]}└─ {tokens} (+{family.base_size - sizes[family.extends]:,})"
        fingerprint = family.vocabulary[:_FINGERPRINT_DIGITS]
        yield Heading(f"{tokens}, vocabulary {fingerprint}, {counted(family.size, 'model')}")
        yield from prose(names_cell(family.models, family.size), f"{indent}  ")
    yield from more_rows(len(found), found.total)
    if any(family.size > len(family.models) for family in found):
        yield "--limit 0 names every model."
    if found.unknown:
        yield f"Unknown for {counted(found.unknown, 'model')} whose vocabulary is missing."
    elif not found:
        yield "No model matches."
