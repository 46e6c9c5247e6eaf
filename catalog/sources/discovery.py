"""From the sources that a user names to the models that may be in them."""

from collections.abc import Iterator, Sequence

from catalog.domain.candidate import Candidate, Refusal, Scope
from catalog.sources.address import is_remote
from catalog.sources.skipping import Exclusions
from catalog.sources.walk import Walk


def discover(
    sources: Sequence[str], exclude: Sequence[str] = ()
) -> Iterator[Scope | Candidate | Refusal]:
    """Find what may be a model in folders, files and Hub repositories, each identity once.

    Repositories come first, so that none of them follows a Scope.
    """
    exclusions = Exclusions(exclude)
    if remote := [source for source in sources if is_remote(source)]:
        from catalog.sources.hub import hub_models

        yield from hub_models(remote, exclusions)
    yield from Walk((source for source in sources if not is_remote(source)), exclusions)
