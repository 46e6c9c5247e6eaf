"""Searches the sources that a user names for the models that may be in them."""

from collections.abc import Iterator, Sequence

from catalog.core.candidate import Candidate, Refusal, Scope
from catalog.sources.remote import by_kind, is_remote
from catalog.sources.skipping import Exclusions
from catalog.sources.walk import OnLink, Walk


def discover(
    sources: Sequence[str],
    exclusions: Exclusions | None = None,
    on_link: OnLink = lambda *_: None,
    *,
    dead_links: bool = False,
) -> Iterator[Scope | Candidate | Refusal]:
    """Find what may be a model in folders, in files and at addresses, each identity once.

    The Hub's repositories come first, so that none of them follows a Scope.
    With `dead_links`, a link that leads nowhere and may have led to a model is a Refusal.
    """
    exclusions = exclusions or Exclusions()
    remote, local = [], []
    for source in sources:
        if not source or "\0" in source:
            yield Refusal(source, "not a path: it is empty, or has a NUL character in it")
        elif exclusions.covers(source):
            continue
        elif is_remote(source):
            remote.append(source)
        else:
            local.append(source)
    for kind, addresses in by_kind(remote):
        yield from kind.search(addresses, exclusions)
    yield from Walk(local, exclusions, on_link, dead_links)
