"""What a listing says of one file."""

from typing import NamedTuple


class Entry(NamedTuple):
    path: str
    """The path below the listed folder. A folder's marker has one that is empty or ends in `/`."""
    size: int
    version: str | None
    """A value that changes whenever the content does, or None if the storage has none."""
    modified: int | None = None
    """When it was written, in nanoseconds."""
