"""The groups that share an id, and an account of every model that is in none."""

from collections.abc import Iterator

from catalog.domain.text import counted, first_few, visible
from catalog.records import Member, Shared
from catalog.render.table import (
    Cell,
    Heading,
    known,
    name_cell,
    prose,
    source_cell,
    table,
    token_cell,
)

_NAMES_FOR_A_REASON = 5


def shared(found: Shared) -> Iterator[str]:
    rows: list[tuple[Cell, ...]] = []
    shown = [group for group in found.groups if group.models]
    for group in shown:
        rows += (
            (
                known(m.id),
                token_cell(m.token),
                name_cell(m.model, m.stale),
                source_cell(m.source),
            )
            for m in group.models
        )
        if left_out := group.size - len(group.models):
            rows.append(("", "", f"… and {left_out:,} more", ""))
    lines = table((f"{found.role} id", "token", "model", "named by"), rows)
    yield from _spaced(lines, [len(g.models) + (g.size > len(g.models)) for g in shown])
    if hidden := len(found.groups) - len(shown):
        yield f"… and {counted(hidden, 'smaller group')}. --limit changes how many rows are shown."
    if not found.groups:
        yield f"No two models are known to share the {found.role} {found.by}."
    yield ""
    yield (
        f"{counted(len(found.groups), 'group')}. Sharing with nobody: {found.alone:,}."
        f" With no {found.role} {found.by}: {found.none:,}. Unknown: {found.unknown:,}."
    )
    for unknown in found.why_unknown:
        names = [_with_token(member) for member in unknown.models]
        listed = first_few(names, _NAMES_FOR_A_REASON, unknown.size)
        listed = listed if names else counted(unknown.size, "model")
        yield from prose(f"{listed}: {unknown.reason}", "  ", "    ")


def _spaced(lines: Iterator[str], group_lengths: list[int]) -> Iterator[str]:
    """The header, then each group with an empty line before the next."""
    for index, length in enumerate(group_lengths):
        yield "" if index else Heading(next(lines))
        for _ in range(length):
            yield next(lines)


def _with_token(member: Member) -> str:
    name = name_cell(member.model, member.stale)
    return name if member.token is None else f"{name} (names {visible(member.token)})"
