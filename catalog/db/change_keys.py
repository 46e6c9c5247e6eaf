"""The `change_key` column, which tells whether a stored model has to be read again.

It holds the candidate's change key followed by the reader's version. NULL matches nothing.
"""

from catalog.core.candidate import Candidate
from catalog.core.reader_version import reader_version


def stored_change_key(candidate: Candidate) -> bytes:
    return candidate.change_key + reader_version()


def files_are_unchanged(stored_key: bytes | None, candidate: Candidate) -> bool:
    return (stored_key or b"").startswith(candidate.change_key)


def reader_of(stored_key: bytes | None) -> bytes | None:
    """Return the version of the code that read the model."""
    return stored_key and stored_key[-len(reader_version()) :]
