"""The errors that reach a caller. Each names its cause and, if there is one, a next step."""


class CatalogError(Exception):
    """Something that was asked could not be done."""


class UsageError(CatalogError, ValueError):
    """An argument makes no sense."""


class NoCatalogError(CatalogError):
    """There is no catalog at the path."""


class StorageError(CatalogError):
    """The catalog's file cannot be opened, read or written."""


class UnknownModelError(CatalogError, LookupError):
    """A name matches no model, or more than one."""

    suggestions: tuple[str, ...] = ()
    """The similar names that the message offers."""


class QueryError(CatalogError):
    """A query was wrong, was not allowed, or ran out of time."""


class SourceError(CatalogError):
    """A folder, file or repository holds no model or cannot be reached."""
