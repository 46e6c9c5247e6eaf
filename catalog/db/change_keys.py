"""The `change_key` and `via_link` columns, which tell whether a model has to be read again.

The first holds the candidate's change key followed by the reader's version. NULL matches nothing.
"""

import os

from catalog.core.candidate import Candidate
from catalog.core.reader_version import reader_version


def stored_change_key(candidate: Candidate) -> bytes:
    return candidate.change_key + reader_version()


def files_are_unchanged(stored_key: bytes | None, candidate: Candidate) -> bool:
    return (stored_key or b"").startswith(candidate.change_key)


def reader_of(stored_key: bytes | None) -> bytes | None:
    """Return the version of the code that read the model."""
    return stored_key and stored_key[-len(reader_version()) :]


def stored_link(link: str | None) -> bytes | None:
    """Encode a link for a `via_link` column. It is bytes, because a path need not be text."""
    return os.fsencode(link) if link else None
