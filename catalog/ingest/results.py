"""What a reader hands to the writer for each batch."""

import msgspec

from catalog.core.decoding import Decoded
from catalog.db.packing import PackedModel


class NoModel(msgspec.Struct, frozen=True):
    """The files are not a model, and need not be read again until they change."""

    cause: str


class Failed(msgspec.Struct, frozen=True):
    """The files could not be read, so the next ingest tries again."""

    cause: str

    @classmethod
    def by_a_bug(cls, error: Exception) -> "Failed":
        """Record an unexpected error, so that one model does not stop the whole ingest."""
        return cls(f"it failed with {error!r:.200}. This is a bug: please report it")


Result = PackedModel | NoModel | Failed


class BatchResult(msgspec.Struct, frozen=True):
    results: list[Result]
    decodes: dict[bytes, Decoded]
