"""The kinds of source that are not on disk, and what each of them has to do."""

import re
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Protocol, cast

from catalog.core.candidate import Candidate, Refusal, Scope, SourceFile
from catalog.sources.hub.address import BUCKET_START, HUB_START
from catalog.sources.skipping import Exclusions


class RemoteKind(Protocol):
    """A module with these two functions. It is imported only when an address needs it."""

    def search(
        self, sources: Sequence[str], exclusions: Exclusions
    ) -> Iterator[Scope | Candidate | Refusal]:
        """Yield each model once. Its path and its files' locations are addresses of this kind."""

    def fetch(self, file: SourceFile, start: int, end: int) -> bytes:
        """Return exactly these bytes of the listed file, or raise SourceError. Threads call it."""


class BucketScope(Scope, frozen=True, kw_only=True):
    """A folder in a bucket whose listing is complete."""

    endpoint: str
    holds_model: Callable[[str], bool]
    """Whether the listing has a model's files at this address, even where no search looks."""


_BUCKETS = "catalog.sources.buckets"
# The start of each module's addresses. The first match wins, and is searched first.
_STARTS = {
    "catalog.sources.hub.repositories": HUB_START,
    _BUCKETS: re.compile(r"[A-Za-z][\w+.:-]+://"),
}


def is_remote(source: str) -> bool:
    return ":" in source and _module_of(source) is not None


def bucket_of(identity: str) -> str:
    """Return an address up to the end of its bucket or host, or "" for a path on disk."""
    protocol, is_address, rest = identity.partition("://")
    if not is_address:
        return ""
    parts = 3 if BUCKET_START.match(identity) else 1  # The Hub's have `buckets/org/name`.
    return f"{protocol}://{'/'.join(rest.split('/', parts)[:parts])}"


def endpoint_of(address: str) -> str:
    """Return a digest of the service that is configured for a bucket, or "" if there is none."""
    if _module_of(address) != _BUCKETS:
        return ""
    from catalog.sources.buckets.storage import endpoint

    return endpoint(address)


def is_read_in_threads(address: str) -> bool:
    """Whether it is remote, and threads can fetch from it without a login for each of them."""
    if (module := _module_of(address)) != _BUCKETS:
        return module is not None
    from catalog.sources.buckets.storage import logs_in

    return not logs_in(address)


def is_in_this_process(address: str) -> bool:
    """Whether an address is in this process's memory, where no worker can read it."""
    return address.startswith("memory://")


def remote_kind(address: str) -> RemoteKind:
    return cast(RemoteKind, import_module(_module_of(address) or ""))


def by_kind(addresses: Sequence[str]) -> Iterator[tuple[RemoteKind, list[str]]]:
    for module in _STARTS:
        if own := [address for address in addresses if _module_of(address) == module]:
            yield remote_kind(own[0]), own


def _module_of(source: str) -> str | None:
    return next((module for module, start in _STARTS.items() if start.match(source)), None)
