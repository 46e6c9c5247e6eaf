"""The groups that share an id, and an account of every model that is in none."""

from collections.abc import Iterator, Sequence

from catalog.core.choices import Others
from catalog.core.text import counted, first_few, printable, visible
from catalog.core.wording import agree
from catalog.records import Group, Member, Shared
from catalog.ui.text import causes
from catalog.ui.text.columns import GAP
from catalog.ui.text.lists import NO_MODEL
from catalog.ui.text.table import Cell, known, more_rows, name_cell, source_cell, table, token_cell
from catalog.ui.text.wrap import edge, prose, width

_MODELS_ON_A_SCREEN = 30
_MEANINGS_ON_A_LINE = 8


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
        have = _have(grouped) if grouped else "No model is known to have"
        yield f"{have} {what} {only_id}."
    elif not (grouped or found.alone or found.none or found.unknown):
        yield NO_MODEL
    else:
        yield from [""] * bool(grouped)
        yield from _counts(found, what)
    if found.unknown:
        yield f"The {what} is unknown for {counted(found.unknown, 'model')}:"
        yield from causes.in_brief(_causes(found))
    sizes = {"alone": found.alone, "none": found.none} if only_id is None else {}
    cut = [kind for kind, size in sizes.items() if size > causes.NAMES_IN_BRIEF]
    if cut := cut + ["unknown"] * causes.is_cut(_causes(found)):
        kinds = " or ".join(filter(None, [", ".join(cut[:-1]), cut[-1]]))
        yield f"To list all of these, add --others {kinds}."
    if is_cut and only_id is None:
        one = "--id N lists a group's models, and " if found.by == "id" else ""
        yield f"{one}--limit 0 lists the models of every group."


def _have(count: int) -> str:
    return f"{counted(count, 'model')} {agree(count, 'has', 'have')}"


def _counts(found: Shared, what: str) -> Iterator[str]:
    if found.groups:
        yield f"The models that share their {what} form {counted(len(found.groups), 'group')}."
    else:
        yield f"No two models are known to share the {what}."
    if found.alone:
        labels = [
            f"{name_cell(m.model, m.stale)} ({m.id if found.by == 'id' else token_cell(m.token)})"
            for m in found.alone_models
        ]
        share = agree(found.alone, "shares its", "share their")
        # A model for which it is unknown may have the same one.
        other = "no other, as far as is known" if found.unknown else "no other"
        headline = f"{counted(found.alone, 'model')} {share} {what} with {other}"
        yield _with_names(headline, labels, found.alone)
    if found.none:
        names = [name_cell(member.model, member.stale) for member in found.none_models]
        yield _with_names(f"{_have(found.none)} {_lack(found)}", names, found.none)


def _with_names(headline: str, names: Sequence[str], size: int) -> str:
    return f"{headline}: {first_few(names, causes.NAMES_IN_BRIEF, size)}" if names else headline


def _lack(found: Shared) -> str:
    if found.source == "tokenizer":
        return printable(f"no {found.role} token")
    file = "config.json" if found.source == "config" else "generation_config.json"
    return printable(f"no {found.role} id in {file}")


def _causes(found: Shared) -> list[causes.Cause]:
    return [
        causes.Cause(each.reason, each.size, [_with_token(m) for m in each.models])
        for each in found.why_unknown
    ]


def others(found: Shared, kind: Others) -> tuple[int, list[tuple[Member, str]]]:
    """Return how many models are in no group for one kind of cause, and each with its cause."""
    if kind == "unknown":
        return found.unknown, [(m, each.reason) for each in found.why_unknown for m in each.models]
    if kind == "alone":
        cause = f"no other model is known to have this {found.role} {found.by}"
        return found.alone, [(member, cause) for member in found.alone_models]
    return found.none, [(member, _why_none(found, member)) for member in found.none_models]


def _why_none(found: Shared, member: Member) -> str:
    if found.source != "tokenizer":
        return f"it has {_lack(found)}"
    if member.source is None:
        return f"no file sets its {found.role} token"
    return f"{member.source} leaves its {found.role} token unset"


def others_table(
    found: Shared, kind: Others, size: int, members: Sequence[tuple[Member, str]]
) -> Iterator[str]:
    names = [name_cell(member.model, member.stale) for member, _ in members]
    columns: dict[str, Sequence[Cell]] = {"model": names}
    if kind != "none":
        columns["token"] = [token_cell(member.token) for member, _ in members]
    if kind == "alone":
        columns[f"{found.role} id"] = [known(member.id) for member, _ in members]
    else:
        columns["cause"] = [cause for _, cause in members]
    yield from table(list(columns), zip(*columns.values(), strict=True))
    yield from more_rows(len(names), size) if size else ["There is no such model."]


def _why_in_no_group(found: Shared, name: str, what: str, only_id: int | None) -> Iterator[str]:
    if found.unknown:
        yield f"The {what} of {name} is unknown."
        for unknown in found.why_unknown:
            yield from prose(unknown.reason, "  ", "    ")
    elif found.none:
        yield f"{name} has {_lack(found)}."
    elif only_id is not None:
        yield f"The {what} of {name} is not {only_id}."
    else:
        yield f"No other model is known to share the {what} of {name}."


def _summary(found: Shared, groups: Sequence[Group]) -> Iterator[str]:
    by_id = found.by == "id"
    header = (f"{found.role} {found.by}", "models", "tokens (models)" if by_id else "ids (models)")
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
    yield from table((f"{found.role} id", "token", "model", "source"), rows)
    yield from _smaller_groups(len(found.groups) - len(shown))


def _smaller_groups(hidden: int) -> Iterator[str]:
    if hidden:
        yield f"… and {counted(hidden, 'smaller group')}. --limit changes how many rows are shown."


def _with_token(member: Member) -> str:
    name = name_cell(member.model, member.stale)
    return name if member.token is None else f"{name} ({visible(member.token)})"
