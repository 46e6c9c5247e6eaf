"""Edits JSON text so that nothing changes but the edited values.

All edits of one call refer to the original text, so removing an item does not renumber the next.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from catalog.checks.fix import CannotFix
from catalog.checks.fix.json_style import Style, margin_at, spans_lines
from catalog.core.edits import RemoveValue, RenameKey, SetValue
from catalog.formats.json.places import Place, places_in

KeyEdit = SetValue | RemoveValue | RenameKey
_UNSET: Any = object()
_SPACE = " \t\r\n"


@dataclass
class _Change:
    """The change to one value, and the changes to the values inside it."""

    value: Any = _UNSET
    removed: bool = False
    name: str | None = None
    inside: dict[str | int, "_Change"] = field(default_factory=lambda: defaultdict(_Change))


def edited(text: str, edits: Iterable[KeyEdit]) -> str:
    """Apply the edits. Raises CannotFix if the text is not strict JSON, or lacks an edit's path."""
    start, end = len(text) - len(text.lstrip(_SPACE + "\ufeff")), len(text.rstrip(_SPACE))
    try:
        # Objects are only counted, so that a vocabulary is not built in order to be thrown away.
        json.loads(text[start:end], object_pairs_hook=len)
    except ValueError:
        raise CannotFix("it is not strict JSON, so badly-saved-file must be fixed first") from None
    whole = Place("", start, start, start, end)
    return text[:start] + _Editor(text).value(whole, _tree_of(edits)) + text[end:]


def _tree_of(edits: Iterable[KeyEdit]) -> _Change:
    root = _Change()
    for edit in edits:
        change = root
        for key in edit.path:
            change = change.inside[key]
        if isinstance(edit, RenameKey):
            change.name = edit.name
        else:
            change.removed = isinstance(edit, RemoveValue)
            change.value = edit.value if isinstance(edit, SetValue) else _UNSET
    return root


class _Editor:
    def __init__(self, text: str) -> None:
        self._text = text
        self._style = Style.of(text)

    def value(self, place: Place, change: _Change) -> str:
        """Return the new text of the value at a place."""
        old = self._text[place.value_start : place.end]
        held = places_in(self._text, place.value_start)
        if change.value is _UNSET:
            return self._container(place, held, change.inside) if change.inside else old
        if held and isinstance(change.value, dict if old[0] == "{" else list | tuple):
            return self._container(place, held, _part_by_part(held, change.value) | change.inside)
        if change.inside:
            raise CannotFix("one edit replaces a value in which another is made")
        if json.dumps(json.loads(old)) == json.dumps(change.value):
            return old
        return self._style.written(change.value, margin_at(self._text, place.start))

    def _container(self, place: Place, held: list[Place], changes: dict[str | int, _Change]) -> str:
        text, start, end = self._text, place.value_start, place.end
        last = {each.key: each for each in held}
        added = _additions(text[start], last, changes)
        if not held:
            value = added if text[start] == "{" else list(added.values())
            margin = margin_at(text, place.start)
            return self._style.written(value, margin) if added else text[start:end]

        new_names = {change.name for key, change in changes.items() if key in last}
        parts: list[str] = []
        for position, each in enumerate(held):
            change = changes.get(each.key)
            is_renamed = change is not None and change.name is not None
            if (change and change.removed) or (each.key in new_names and not is_renamed):
                continue
            if change and each is last[each.key]:
                parts.append(self._member(each, change))
            elif is_renamed:
                # Once the last duplicate of a key is renamed, an earlier one would take effect.
                continue
            else:
                parts.append(text[each.start : each.end])
            parts.append(self._separator_after(place, held, position))
        for key, value in added.items():
            parts += self._new_member(key, value, held[-1]), self._last_separator(place, held)
        if not parts:
            return text[start] + text[end - 1]
        return "".join([text[start : held[0].start], *parts[:-1], text[held[-1].end : end]])

    def _member(self, place: Place, change: _Change) -> str:
        key = self._text[place.start : place.key_end]
        if key and change.name not in (None, place.key):
            key = self._style.written(change.name)
        return key + self._text[place.key_end : place.value_start] + self.value(place, change)

    def _new_member(self, key: str | int, value: Any, neighbour: Place) -> str:
        text = self._text
        margin = margin_at(text, neighbour.start)
        beside = text[neighbour.value_start : neighbour.end]
        starts_line = text[neighbour.start - len(margin) - 1] in "\r\n"
        is_inline = beside[0] in "{[" and len(beside) > len("{}") and not spans_lines(beside)
        written = self._style.written(value, margin if starts_line and not is_inline else None)
        if isinstance(key, int):
            return written
        return self._style.written(key) + text[neighbour.key_end : neighbour.value_start] + written

    def _separator_after(self, container: Place, held: list[Place], position: int) -> str:
        if position + 1 == len(held):
            return self._last_separator(container, held)
        return self._text[held[position].end : held[position + 1].start]

    def _last_separator(self, container: Place, held: list[Place]) -> str:
        if len(held) > 1:
            return self._text[held[-2].end : held[-1].start]
        opening = self._text[container.value_start + 1 : held[0].start]
        return f",{opening}" if opening else self._style.comma


def _part_by_part(held: list[Place], value: Any) -> dict[str | int, _Change]:
    """Express a new object or list as changes to the old, so that shared parts stay as written."""
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    removals = {place.key: _Change(removed=True) for place in held}
    return removals | {key: _Change(part) for key, part in parts}


def _additions(
    bracket: str, present: dict[str | int, Place], changes: dict[str | int, _Change]
) -> dict[str | int, Any]:
    missing = {key: c for key, c in changes.items() if key not in present and not c.removed}
    if bracket == "[":
        keys: list[str | int] = [*range(len(present), len(present) + len(missing))]
    else:
        keys = [key for key in missing if bracket == "{" and isinstance(key, str)]
    possible = set(keys)
    for key, change in missing.items():
        if key not in possible or change.value is _UNSET or change.inside:
            raise CannotFix(f"it has no {json.dumps(key)} where the edit looks for one")
    return {key: missing[key].value for key in keys}
