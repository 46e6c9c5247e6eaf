"""Decides whether a model's new version deserves a line in the log, and words that line."""

import json
from collections.abc import Iterator
from operator import eq
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection

from catalog.core.candidate import SHORT_COMMIT
from catalog.core.model import Model
from catalog.core.text import counted, first_few, printable, visible
from catalog.core.tokenizer import MAIN_ROLES
from catalog.db.load import load_version
from catalog.db.versions import Version
from catalog.records import Change, EventKind

if TYPE_CHECKING:
    from catalog.compare.pair import ModelPair

_MOST_CLAUSES = 6
_LONGEST_VALUE = 30


class Entry(NamedTuple):
    change: EventKind
    summary: str
    ended: Version | None
    """The earlier version to keep, if this change ends one."""


def entry_for(connection: Connection, before: Version, after: Version) -> Entry | None:
    """Return the log entry for a name that went from one version to another, if it needs one."""
    place = _new_place(before, after)
    if before.stale == after.stale and has_same_files(connection, before, after):
        ended = None if before.revision == after.revision else before
        summary = f"{place}, with the same files" if ended else place
        return Entry("moved", summary, ended) if place else None
    if after.stale and not place:
        broken = [file.name for file, _ in after.files if file.is_needed_but_unreadable]
        summary = f"{first_few(broken)} cannot be read; what was read earlier is kept"
        return Entry("changed", printable(summary), None)
    summary = first_few(list(_changed_facts(connection, before, after)), _MOST_CLAUSES)
    if before.stale and not (summary or place):
        return Entry("changed", "its files can be read again", None)
    summary = summary or _changed_files(before, after)
    return Entry("changed", printable(f"{summary}; {place}" if place else summary), before)


def moved_to(path: str) -> str:
    return printable(f"now at {path}")


def _new_place(before: Version, after: Version) -> str:
    if before.revision and after.revision and before.revision != after.revision:
        return f"commit {before.revision[:SHORT_COMMIT]} → {after.revision[:SHORT_COMMIT]}"
    return "" if before.path == after.path else moved_to(after.path)


def has_same_files(connection: Connection, a: Version, b: Version) -> bool:
    """Whether two versions have equal files, so that only the reader's code may differ."""
    if _contents(a) != _contents(b):
        return False
    # Weight files have no digest, so only the facts that were read from them can be compared.
    if a.columns.get("is_gguf"):
        if a.reader == b.reader:
            return not any(_changed_facts(connection, a, b))
        old, new = (dict(load_version(connection, v).files[0].settings) for v in (a, b))
        is_set_alike = all(old[key] == new[key] for key in old.keys() & new.keys())
        written = (
            (v.columns.get("vocabulary"), [(t.name, t.text, t.source) for t in v.templates])
            for v in (a, b)
        )
        return is_set_alike and eq(*written)
    has_weights = any(file.sha256 is None for file, _ in a.files)
    return not has_weights or a.columns.get("embedding_rows") == b.columns.get("embedding_rows")


def _contents(version: Version) -> list[tuple[str, int, str]]:
    # A model that is one file may be renamed.
    is_alone = len(version.files) == 1
    return [("" if is_alone else f.name, f.size, f.sha256 or "") for f, _ in version.files]


def _changed_files(before: Version, after: Version) -> str:
    old, new = ({f.name: (f.size, f.sha256) for f, _ in v.files} for v in (before, after))
    verbs = {name: "rewritten" for name in new if old.get(name) != new[name]}
    verbs |= dict.fromkeys(sorted(new.keys() - old.keys()), "added")
    verbs |= dict.fromkeys(sorted(old.keys() - new.keys()), "removed")
    clauses = [f"{name} {verb}" for name, verb in verbs.items()]
    return first_few(clauses, _MOST_CLAUSES) or "its weights' header changed"


def _changed_facts(connection: Connection, before: Version, after: Version) -> Iterator[str]:
    """Yield a short clause for each difference that `ModelPair` finds between two versions."""
    from catalog.compare.pair import ModelPair

    a, b = load_version(connection, before), load_version(connection, after)
    pair = ModelPair(a, b)
    found = pair.stated_changes
    yield from _role_clauses(a, b, [change for change in found if change.section == "roles"])
    tokens = list(_token_clauses(pair)) if before.token_set_id != after.token_set_id else []
    yield from tokens
    if flagged := sum(change.section == "flags" for change in found):
        yield f"flags of {counted(flagged, 'token')} changed"
    if any(change.section == "merges" for change in found):
        yield "merges changed"
    described = ("roles", "flags", "merges")
    for change in found:
        if change.section not in described and not (tokens and change.key == "vocab_size"):
            yield _value_clause(change.key.removeprefix("tokenizer_config."), change.a, change.b)
    if pair.templates:
        yield "chat template changed"


def _role_clauses(a: Model, b: Model, found: list[Change]) -> Iterator[str]:
    """Describe the changed roles. Unlike `diff`, also report a main role that became unknown."""
    for name in dict.fromkeys([*MAIN_ROLES, *(change.key for change in found)]):
        if name == "additional":
            yield "additional special tokens changed"
            continue
        (old_id, old), (new_id, new) = (_role(model, name) for model in (a, b))
        if old_id != new_id:
            yield f"{name} id {old_id} → {new_id}"
        elif old != new:
            yield f"{name} token {old} → {new}"


def _role(model: Model, name: str) -> tuple[int | str, str]:
    """Return a role's id and token, with its status in place of either that is missing."""
    if (role := model.tokenizer.role(name)) is None:
        return "none", "none"
    token = role.status if role.token is None else visible(role.token[:_LONGEST_VALUE])
    return role.status if role.id is None else role.id, token


def _token_clauses(pair: "ModelPair") -> Iterator[str]:
    was_whole, is_whole = pair.ids.a_complete, pair.ids.b_complete
    if was_whole != is_whole:
        yield f"its tokens are {'now' if is_whole else 'no longer'} all known"
        return
    for verb in "added", "removed", "renumbered":
        if moved := getattr(pair.tokens, verb):
            yield f"{counted(len(moved), 'token')} {verb}"


def _value_clause(key: str, old: Any, new: Any) -> str:
    shown = ["unset" if v is None else json.dumps(v, ensure_ascii=False) for v in (old, new)]
    is_short = max(map(len, shown)) <= _LONGEST_VALUE
    return f"{key[:80]} {' → '.join(shown) if is_short else 'changed'}"
