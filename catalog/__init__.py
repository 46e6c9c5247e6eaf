"""Ingest the tokenizer files of many models into SQLite and ask questions across them."""

from typing import TYPE_CHECKING

from catalog.errors import (
    CatalogError,
    NoCatalogError,
    QueryError,
    SourceError,
    StorageError,
    UnknownModelError,
    UsageError,
)

if TYPE_CHECKING:
    from catalog.api import Catalog

__all__ = [
    "Catalog",
    "CatalogError",
    "NoCatalogError",
    "QueryError",
    "SourceError",
    "StorageError",
    "UnknownModelError",
    "UsageError",
]

if not TYPE_CHECKING:
    # The API and its records are imported on first use, so that `tokcat --help` starts quickly.
    def __getattr__(name: str) -> object:
        if name != "Catalog":
            raise AttributeError(f"module 'catalog' has no attribute {name!r}")
        from catalog.api import Catalog

        return Catalog
