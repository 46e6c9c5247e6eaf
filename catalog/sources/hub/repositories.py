"""Finds the models in repositories on the Hub, from their lists of files."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.pool import ThreadPool

from catalog.core.candidate import Candidate, Refusal, SourceFile
from catalog.errors import SourceError
from catalog.sources.credentials import without_secrets
from catalog.sources.folders import change_key_of, join
from catalog.sources.grouping import FileGroup, group_repository, path_from
from catalog.sources.hub.address import REPOSITORY_ID, SCHEME, Address, FileAddress, parse_addresses
from catalog.sources.hub.client import Commit, download, find_commit, list_files
from catalog.sources.hub.failures import NotFound
from catalog.sources.naming import hub_name
from catalog.sources.remote_file import is_weights
from catalog.sources.skipping import Exclusions

_AT_ONCE = 8
_BATCH = 64
_COMMIT = re.compile(r"\w+", re.ASCII)


def search(sources: Sequence[str], exclusions: Exclusions) -> Iterator[Candidate | Refusal]:
    seen = set()
    for start in range(0, len(sources), _BATCH):
        batch = sources[start : start + _BATCH]
        # This pool's threads do not hold up Ctrl-C, and are idle before the caller can fork.
        with ThreadPool(min(_AT_ONCE, len(batch))) as pool:
            listings = pool.map(lambda source: _search(source, exclusions), batch, chunksize=1)
        for listing in listings:
            for found in listing:
                if found.path not in seen:
                    seen.add(found.path)
                    yield found


def fetch(file: SourceFile, start: int, end: int) -> bytes:
    ranged = is_weights(file) or end - start < file.size
    return download(FileAddress.parse(file.location), start, end, ranged)


def _search(source: str, exclusions: Exclusions) -> Sequence[Candidate | Refusal]:
    try:
        return _repository_models(*_located(source), exclusions)
    except SourceError as error:
        return [Refusal(without_secrets(source), str(error))]


def _located(source: str) -> tuple[Address, Commit]:
    """Return the first meaning of an address whose revision exists, with its commit."""
    *earlier, last = parse_addresses(source)
    for address in earlier:
        with suppress(NotFound):
            return address, find_commit(address.repository, address.revision)
    return last, find_commit(last.repository, last.revision)


def _repository_models(address: Address, commit: Commit, exclusions: Exclusions) -> list[Candidate]:
    if not _COMMIT.fullmatch(commit.sha):
        raise SourceError("the repository has no commit")
    if commit.id and REPOSITORY_ID.fullmatch(commit.id):
        address = address._replace(repository=commit.id)
    sizes = list_files(address.repository, commit.sha)
    if not any(_is_asked_for(address, *model) for model in group_repository(sizes)):
        where = f"at {address.path}" if address.path else "in the repository"
        raise SourceError(f"no tokenizer file or GGUF file {where}")
    kept = (path for path in sizes if not exclusions.match_any_part(path))
    models = (
        _candidate(address, commit.sha, subfolder, group, sizes)
        for subfolder, group in group_repository(kept)
        if _is_asked_for(address, subfolder, group)
    )
    return [model for model in models if not exclusions.match_any_part(model.name)]


def _is_asked_for(address: Address, subfolder: str, group: FileGroup) -> bool:
    if not address.path or f"{subfolder}/".startswith(f"{address.path}/"):
        return True
    return any(join(subfolder, member.name) == address.path for member in group.members)


def _candidate(
    address: Address, commit: str, subfolder: str, group: FileGroup, sizes: dict[str, int]
) -> Candidate:
    repository, revision, _ = address
    files = []
    for name, usual_name in group.members:
        file = FileAddress(repository, commit, path_from(subfolder, name))
        files.append(SourceFile(name, usual_name, str(file), sizes[file.path]))
    path = SCHEME + join(repository, subfolder, group.entry) + (f"@{revision}" if revision else "")
    return Candidate(
        identity=path,
        path=path,
        name=hub_name(repository, subfolder, group, revision, commit),
        layout=group.layout,
        files=tuple(files),
        change_key=change_key_of("\0".join(file.location for file in files)),
        revision=commit,
        hub_id=repository,
        named=join(subfolder, group.entry) == address.path,
    )
