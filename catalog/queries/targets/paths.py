"""Reads the models at or under paths, without any catalog."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from catalog.core.candidate import Candidate, Refusal, Scope
from catalog.core.decoding import DecodeCache
from catalog.core.model import Model
from catalog.core.text import first_few, printable, storable
from catalog.errors import SourceError
from catalog.sources import discover, is_remote, longer_names
from catalog.sources.folders import lineage
from catalog.sources.real_paths import real_path

Target = str | os.PathLike[str]


class ModelAt(NamedTuple):
    path: str
    name: str
    model: Model
    candidate: Candidate


def model_at(path: str) -> ModelAt:
    """Read the one model at a path, and refuse a path that holds none or several."""
    found: list[Candidate | Refusal] = []
    named = _spellings([path])
    for each in _discover([path]):
        if each.path in named:
            # A model's folder may hold checkpoints too, but it is the one that was named.
            found = [each]
            break
        found.append(each)
    models = [read for read in _read(found, [path]) if isinstance(read, ModelAt)]
    if not models:
        raise _no_model([path])
    if len(models) > 1:
        names = first_few([model.name for model in models])
        raise SourceError(printable(f"{path}: it holds several models ({names}). Name one."))
    return models[0]


def models_at(paths: Sequence[str]) -> Iterator[ModelAt | Refusal]:
    """Read the models at or under some paths, without any catalog, and say what could not be."""
    unseen = {_place(path): path for path in paths}
    for read in _read(_discover(paths, dead_links=True), paths):
        for place in lineage(read.path) if unseen else ():
            unseen.pop(place, None)
        yield read
    # A path may lead to a model that was met elsewhere. Read alone, it fails if it holds none.
    for path in unseen.values() if paths[1:] else ():
        next(models_at([path]))


def _discover(paths: Sequence[str], *, dead_links: bool = False) -> Iterator[Candidate | Refusal]:
    found = discover(paths, dead_links=dead_links)
    return (each for each in found if not isinstance(each, Scope))


def _spellings(paths: Sequence[str]) -> set[str]:
    """Return the paths that a model may have if it is at one of these, and not below it."""
    return {each for path in paths for each in (path, path.rstrip("/"), _place(path))}


def _place(path: str) -> str:
    return path if "://" in path or "\0" in path else real_path(path)


def _read(
    found: Iterable[Candidate | Refusal], paths: Sequence[str]
) -> Iterator[ModelAt | Refusal]:
    from catalog.formats.decode_cache import RecentDecodes

    cache = RecentDecodes()
    taken: set[str] = set()
    named, refused = _spellings(paths), False
    for each in found:
        read = each if isinstance(each, Refusal) else _read_one(each, cache, each.path in named)
        if isinstance(read, Refusal):
            if read.path in named or is_remote(read.path):
                raise SourceError(printable(f"{read.path}: {read.cause}"))
            refused = True
            yield read
        elif read and isinstance(each, Candidate):
            cache.take_used()
            name = next(n for n in chain([each.name], longer_names(each)) if n not in taken)
            taken.add(name)
            yield ModelAt(each.path, storable(name), read, each)
    if not (taken or refused):
        raise _no_model(paths)


def _read_one(candidate: Candidate, cache: DecodeCache, was_named: bool) -> Model | Refusal | None:
    """Read one model. Files that prove to be no model give None, unless the user named them."""
    from catalog.formats.model_files import NotAModel, NotRead, seems_to_have_template
    from catalog.loaders.templates import sandbox

    if was_named and not is_remote(candidate.path) and seems_to_have_template(candidate):
        # The sandbox takes about as long to start as the vocabulary takes to read.
        sandbox.start()
    from catalog.checks.read_model import read_model

    try:
        return read_model(candidate, cache)
    except NotRead as error:
        return Refusal(candidate.path, str(error))
    except NotAModel as error:
        return Refusal(candidate.path, f"not a model: {error}") if was_named else None


def _no_model(paths: Sequence[str]) -> SourceError:
    return SourceError(printable(f"{', '.join(paths)}: there is no tokenizer file here."))
