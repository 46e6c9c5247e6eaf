"""Tries looser forms of a search that found nothing, and says which of them find something."""

import time
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import catalog
from catalog.core.text import counted
from catalog.core.wording import joined

_SECONDS = 3.0


class _Change(NamedTuple):
    argument: str
    value: object
    words: str


_OF_MATCHING = (
    _Change("exact", False, "without --exact"),
    _Change("decoded", True, "with --decoded"),
    _Change("ignore_case", True, "with --ignore-case"),
)
_OTHERS = (
    _Change("regex", False, "without --regex"),
    _Change("decoded", False, "without --decoded"),
    _Change("special", False, "without --special"),
    _Change("added", False, "without --added"),
    _Change("role", None, "without --role"),
    _Change("id", None, "without --id"),
)


def search_hints(opened: "catalog.Catalog", asked: dict[str, Any]) -> Iterator[str]:
    """Yield the smallest changes to the arguments of `search` that find a token."""
    if asked["text"] is None:
        return
    matching, others = (
        [change for change in changes if asked[change.argument] is not change.value]
        for changes in (_OF_MATCHING, _OTHERS)
    )
    rounds: list[list[tuple[_Change, ...]]] = [[(change,) for change in matching + others]]
    rounds += [list(combinations(matching, size)) for size in range(2, len(matching) + 1)]
    deadline = time.monotonic() + min(_SECONDS, asked["timeout"] or _SECONDS)
    in_vain: list[str] = []
    for tries in rounds:
        is_found = False
        for changes in tries:
            words = joined(change.words for change in changes)
            changed: dict[str, Any] = {change.argument: change.value for change in changes}
            changed["timeout"] = max(deadline - time.monotonic(), 0.001)
            try:
                with opened.search(**asked | changed) as found:
                    total = found.total
            except catalog.QueryError:
                if not is_found:
                    yield from _nothing(in_vain)
                    search = f"The same search {words}{' together' * (len(changes) > 1)}"
                    yield f"{search} was too slow to try here, and may find something."
                return
            if total:
                is_found = True
                yield f"The same search {words} finds {counted(total, 'token')}."
            elif len(changes) == 1:
                in_vain.append(words)
        if is_found:
            return
    yield from _nothing(in_vain)


def _nothing(tried: list[str]) -> list[str]:
    return [f"Nothing is found {' or '.join(tried)} either."] if tried else []
