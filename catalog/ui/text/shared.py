"""The groups that share an id, and an account of every model that is in none."""

from collections.abc import Iterator, Sequence

from catalog.core.text import counted, first_few, printable, visible
from catalog.records import Group, Member, Shared, UnknownGroup
from catalog.ui.text.columns import GAP
from catalog.ui.text.table import Cell, known, name_cell, source_cell, table, token_cell
from catalog.ui.text.wrap import edge, prose, width

_MODELS_ON_A_SCREEN = 30
_MEANINGS_ON_A_LINE = 8
_NAMES_FOR_A_REASON = 5
_REASONS_IN_BRIEF = 4


def shared(
    found: Shared,
    only_id: int | None,
    limit: int | None,
    brief: bool,
    with_model: str | None = None,
) -> Iterator[str]:
    """Show the groups. With `brief`, only the summary is shown if not all their models would be."""
    grouped = sum(group.size for group in found.groups)
    is_cut = any(group.size > len(group.models) for group in found.groups)
    is_long = grouped > _MODELS_ON_A_SCREEN
    alone = is_long and brief and is_cut and len(found.groups) > 1
    if is_long:
        yield from _summary(found, found.groups[:limit])
        yield from _smaller_groups(len(found.groups) - len(found.groups[:limit])) if alone else [""]
    if not alone:
        yield from _members(found)
    what = printable(f"{found.role} {found.by}")
    if with_model is not None and not found.groups:
        yield from _why_in_no_group(found, name_cell(with_model), what, only_id)
        return
    if only_id is not None:
        yield from [""] * bool(grouped)
        have = f"{counted(grouped, 'model')} with" if grouped else "No model is known to have"
        yield f"{have} {what} {only_id}. Unknown: {found.unknown:,}."
        return
    if not (grouped or found.alone or found.none or found.unknown):
        yield "No model matches."
        return
    if not found.groups:
        yield f"No two models are known to share the {what}."
    yield ""
    yield (
        f"{counted(len(found.groups), 'group')}. Sharing with nobody: {found.alone:,}."
        f" With no {what}: {found.none:,}. Unknown: {found.unknown:,}."
    )
    in_brief = brief and (alone or found.unknown > _MODELS_ON_A_SCREEN)
    yield from (_reasons_in_brief if in_brief else _reasons)(found.why_unknown)
    if is_cut:
        one = "--id N lists a group's models, and " if found.by == "id" else ""
        yield f"{one}--limit 0 lists every model."


def _why_in_no_group(found: Shared, name: str, what: str, only_id: int | None) -> Iterator[str]:
    if found.unknown:
        yield f"The {what} of {name} is unknown."
        for unknown in found.why_unknown:
            yield from prose(unknown.reason, "  ", "    ")
    elif found.none and found.source == "tokenizer":
        yield f"{name} has no {printable(found.role)} token."
    elif found.none:
        config = "config" if found.source == "config" else "generation config"
        yield f"The {config} of {name} gives no {what}."
    elif only_id is not None:
        yield f"The {what} of {name} is not {only_id}."
    else:
        yield f"No other model is known to share the {what} of {name}."


def _summary(found: Shared, groups: Sequence[Group]) -> Iterator[str]:
    by_id = found.by == "id"
    header = (f"{found.role} {found.by}", "models", "which tokens" if by_id else "which ids")
    keys = [known(group.id) if by_id else token_cell(group.token) for group in groups]
    start = max(width(str(key)) for key in [header[0], *keys]) + len(header[1]) + 2 * GAP
    room = edge() - start
    rows = ((key, g.size, _meanings(g, by_id, room)) for key, g in zip(keys, groups, strict=True))
    return table(header, rows)


def _meanings(group: Group, by_id: bool, room: int) -> str:
    """List as many of a group's tokens or ids as fit on its line."""
    each = [
        f"{token_cell(meaning.token) if by_id else known(meaning.id)} ({meaning.size:,})"
        for meaning in group.meanings
    ]
    lines = [first_few(each, most) for most in range(_MEANINGS_ON_A_LINE, 0, -1)]
    return next((line for line in lines if width(line) <= room), lines[-1])


def _members(found: Shared) -> Iterator[str]:
    rows: list[tuple[Cell, ...]] = []
    shown = [group for group in found.groups if group.models]
    for group in shown:
        rows += [()] * bool(rows)
        rows += (
            (known(m.id), token_cell(m.token), name_cell(m.model, m.stale), source_cell(m.source))
            for m in group.models
        )
        if left_out := group.size - len(group.models):
            rows.append(("", "", f"… and {left_out:,} more", ""))
    yield from table((f"{found.role} id", "token", "model", "named by"), rows)
    yield from _smaller_groups(len(found.groups) - len(shown))


def _smaller_groups(hidden: int) -> Iterator[str]:
    if hidden:
        yield f"… and {counted(hidden, 'smaller group')}. --limit changes how many rows are shown."


def _reasons(reasons: Sequence[UnknownGroup]) -> Iterator[str]:
    for unknown in reasons:
        names = [_with_token(member) for member in unknown.models]
        listed = first_few(names, _NAMES_FOR_A_REASON, unknown.size)
        listed = listed if names else counted(unknown.size, "model")
        yield from prose(f"{listed}: {unknown.reason}", "  ", "    ")


def _reasons_in_brief(reasons: Sequence[UnknownGroup]) -> Iterator[str]:
    listed = len(reasons) if len(reasons) <= _REASONS_IN_BRIEF + 1 else _REASONS_IN_BRIEF
    for unknown in reasons[:listed]:
        yield from prose(f"{unknown.size:,} unknown: {unknown.reason}", "  ", "    ")
    if others := reasons[listed:]:
        size = sum(unknown.size for unknown in others)
        yield f"  {size:,} unknown for {counted(len(others), 'other reason')}"


def _with_token(member: Member) -> str:
    name = name_cell(member.model, member.stale)
    return name if member.token is None else f"{name} (names {visible(member.token)})"
