"""What a listing says of one file."""

from typing import NamedTuple


class Entry(NamedTuple):
    path: str
    """Below the folder that was listed. That of a folder's marker is empty or ends in `/`."""
    size: int
    version: str | None
    """Changes whenever the content does. None if the storage has nothing of the kind."""
    modified: int | None = None
    """When it was written, in nanoseconds."""
