"""A fix as data: what to change in which of a model's files."""

from typing import Any, Literal

import msgspec

KeyPath = tuple[str | int, ...]
"""The keys and list positions that lead from the top of a JSON file to a value."""
Fixable = Literal["safe", "unsafe"]
"""Safe: the files leave one answer, no text gets other ids from AutoTokenizer, no sound answer
stops elsewhere, and no token that has a job becomes the pad token."""


class SetValue(msgspec.Struct, frozen=True):
    """A missing last key is added, as is the position just past a list's end, or a missing file."""

    file: str
    path: KeyPath
    value: Any


class RemoveValue(msgspec.Struct, frozen=True):
    file: str
    path: KeyPath


class RenameKey(msgspec.Struct, frozen=True):
    file: str
    path: KeyPath
    name: str


class SaveCleanly(msgspec.Struct, frozen=True):
    """Write what the file says without what had to be repaired, under this name."""

    file: str
    name: str


Edit = SetValue | RemoveValue | RenameKey | SaveCleanly
