"""Finds what is meant where a model can be given by its name or by its path.

A full name wins, then a path that exists, then a part of a name. `./` forces the path.
"""

import os
from collections.abc import Iterator, Sequence

from catalog.db.engine import Database
from catalog.db.load import load_model
from catalog.domain.candidate import Candidate, Refusal
from catalog.domain.model import NamedModel
from catalog.domain.text import first_few, printable, storable
from catalog.errors import NoCatalogError, SourceError, StorageError
from catalog.queries.names import full_name, is_name

Target = str | os.PathLike[str]

_PATH_STARTS = ("./", "../", f".{os.sep}", f"..{os.sep}", "hf://")


def stored_name(database: Database, target: Target) -> str | None:
    """The full name that the target stands for, or None if it is a path."""
    if not isinstance(target, str) or _is_written_as_path(target):
        return None
    exists = os.path.lexists(target)
    try:
        with database.read() as connection:
            if exists and not is_name(connection, target):
                return None
            return full_name(connection, target)
    except (NoCatalogError, StorageError) as error:
        if exists:
            return None
        raise type(error)(f"'{printable(target)}' is not a file or folder. {error}") from error


def _is_written_as_path(text: str) -> bool:
    return text in (".", "..") or text.startswith(_PATH_STARTS) or os.path.isabs(text)


def one_model(database: Database, target: Target) -> NamedModel:
    if name := stored_name(database, target):
        with database.read() as connection:
            return NamedModel(name, load_model(connection, name))
    path = os.fspath(target)
    candidates = list(_candidates([path]))
    # A model's folder may hold checkpoints too, but it is the one that was named.
    itself = [c for c in candidates if c.path in (path, os.path.realpath(path))]
    models = list(_read(itself or candidates, [path]))
    if len(models) > 1:
        names = first_few([model.name for model in models])
        raise SourceError(printable(f"{path}: it holds several models ({names}). Name one."))
    return NamedModel(storable(path), models[0].model)


def models_at(paths: Sequence[str]) -> Iterator[NamedModel]:
    """Read the models at or under some paths, without any catalog."""
    return _read(_candidates(paths), paths)


def _candidates(paths: Sequence[str]) -> Iterator[Candidate]:
    from catalog.sources import discover

    for found in discover(paths):
        if isinstance(found, Refusal):
            raise SourceError(printable(f"{found.path}: {found.cause}"))
        if isinstance(found, Candidate):
            yield found


def _read(
    candidates: Iterator[Candidate] | list[Candidate], paths: Sequence[str]
) -> Iterator[NamedModel]:
    from catalog.reading import NotAModel, NotRead, RecentDecodes, read_model
    from catalog.sources import longer_names

    cache = RecentDecodes()
    taken: set[str] = set()
    for candidate in candidates:
        try:
            model = read_model(candidate, cache)
        except NotRead as error:
            raise SourceError(printable(f"{candidate.path}: {error}")) from None
        except NotAModel as error:
            if candidate.named:
                raise SourceError(printable(f"{candidate.path}: not a model: {error}")) from None
            continue
        cache.take_used()
        name = candidate.name
        if name in taken:
            name = next(longer for longer in longer_names(candidate) if longer not in taken)
        taken.add(name)
        yield NamedModel(storable(name), model)
    if not taken:
        raise SourceError(printable(f"{', '.join(paths)}: there is no tokenizer file here."))
