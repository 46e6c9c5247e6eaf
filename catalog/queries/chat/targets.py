"""Finds the models that a question about prompts is asked of, and their files."""

from collections.abc import Sequence

from catalog.core.candidate import Refusal
from catalog.core.text import printable, storable
from catalog.loaders.engines.model import Splittable, splittable
from catalog.queries.catalog_file import CatalogFile
from catalog.queries.chat.models import ChatModel, chat_model
from catalog.queries.splittable import stored_by_name
from catalog.queries.targets.lookup import stored_and_paths
from catalog.queries.targets.objects import names_of_objects
from catalog.queries.targets.paths import Target, models_at


def chat_models(catalog: CatalogFile, targets: Sequence[Target]) -> list[ChatModel]:
    """Return the models that some names, versions, globs or paths stand for, or else all."""
    texts, paths = stored_and_paths(catalog, targets)
    found: list[ChatModel] = []
    if texts or not targets:
        from catalog.queries.chat.stored import stored_chat_models

        with catalog.database.read() as connection:
            found += stored_chat_models(connection, texts)
    object_names = names_of_objects(targets)
    for read in models_at(paths) if paths else ():
        if isinstance(read, Refusal):
            found.append(ChatModel(storable(read.path), problem=printable(read.cause)))
        else:
            name = object_names.get(read.path, read.name)
            files = splittable(name, read.candidate, read.model)
            found.append(chat_model(name, read.model)._replace(files=files))
    return found


def files_of(catalog: CatalogFile, models: Sequence[ChatModel]) -> list[Splittable]:
    stored = stored_by_name(catalog, [model.name for model in models if model.files is None])
    return [model.files or stored[model.name] for model in models]


def as_they_are_now(
    catalog: CatalogFile, models: Sequence[ChatModel]
) -> tuple[list[ChatModel], list[Splittable]]:
    """Return the models and their files. One whose files have changed is read again."""
    files = files_of(catalog, models)
    return list(map(_as_it_is_now, models, files)), files


def _as_it_is_now(model: ChatModel, files: Splittable) -> ChatModel:
    if not (files.changed and files.candidate):
        return model
    from catalog.queries.stored_files import read_now

    return chat_model(model.name, read_now(files))
