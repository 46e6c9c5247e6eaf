"""Asks the right back end for a bucket's endpoint, a folder's listing, or a part of a file."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from xxhash import xxh3_64_hexdigest

from catalog.core.candidate import SourceFile
from catalog.core.extras import require_extra
from catalog.core.text import storable
from catalog.errors import SourceError, UsageError
from catalog.sources.buckets.entry import Entry
from catalog.sources.buckets.failures import CHANGED
from catalog.sources.hub.address import SCHEME

_LOOPBACK = ("localhost", "::1")
_DEFAULT_PORTS = (None, 80, 443)


def endpoint(address: str) -> str:
    """Return a digest of the configured service, which tells buckets of one name apart."""
    back_end = _back_end(address)
    try:
        return _endpoint_digest(*back_end.service(address))
    except Exception as error:
        failure = _failure(back_end, error)
    raise failure


def entries(folder: str, *, deep: bool) -> Iterator[Entry]:
    """Yield the files in a folder, or at any depth below it. A missing folder has none."""
    back_end = _back_end(folder + "/")
    try:
        yield from back_end.entries(folder + "/", deep)
        return
    except Exception as error:  # Each back end has errors of its own.
        failure = _failure(back_end, error)
    # Raise outside the handler, so that no traceback shows the library's error as the context.
    raise failure


def fetch(file: SourceFile, start: int, end: int) -> bytes:
    back_end = _back_end(file.location)
    try:
        data: bytes = back_end.fetch(file, start, end)
        if len(data) == end - start:
            return data
        failure = SourceError(CHANGED)
    except Exception as error:
        failure = _failure(back_end, error)
    raise SourceError(f"cannot fetch {storable(file.name)}: {failure}")


def logs_in(address: str) -> bool:
    """Whether each thread that reads from an address needs a login of its own."""
    try:
        return bool(_back_end(address).logs_in(address))
    except SourceError:  # The back end is not installed, which the first request reports.
        return False


def file_system(address: str) -> Any:
    """Return the fsspec file system of an address. Pass its errors through `failure_at`."""
    return _back_end(address).file_system(address)


def failure_at(address: str, error: Exception) -> SourceError:
    return error if isinstance(error, SourceError) else _failure(_back_end(address), error)


def _failure(back_end: ModuleType, error: Exception) -> SourceError:
    return error if isinstance(error, SourceError) else back_end.failure(error)


def _back_end(address: str) -> ModuleType:
    """Choose the module. S3 has its own, since fsspec cannot list by page or pin a version."""
    if address.startswith(SCHEME):
        from catalog.sources.buckets import hub

        return hub
    if not address.startswith(("s3://", "s3a://")):
        from catalog.sources.buckets import any_fsspec

        return any_fsspec
    try:
        require_extra("s3", "s3fs", "S3")
    except UsageError as error:
        raise SourceError(str(error)) from None
    from catalog.sources.buckets import s3

    return s3


def _endpoint_digest(*urls: str) -> str:
    """Return one digest for every spelling of a URL. The URL itself may hold a secret."""
    return xxh3_64_hexdigest(" ".join(map(_normalised, urls)).encode()) if urls else ""


def _normalised(url: str) -> str:
    """Drop a URL's scheme and credentials, which may change while the service stays the same."""
    parts = urlsplit(url if "://" in url else f"//{url}")
    host = "127.0.0.1" if parts.hostname in _LOOPBACK else parts.hostname
    port = "" if parts.port in _DEFAULT_PORTS else parts.port
    return f"{host}:{port}{parts.path.rstrip('/')}"
