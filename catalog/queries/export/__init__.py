"""Exports the public views as files, for tools that do not read SQLite."""

from catalog.queries.export.folder import export

__all__ = ["export"]
