"""The stages that turn a model's files into its facts. None of them does I/O."""

import dataclasses
from collections.abc import Sequence
from itertools import repeat

from msgspec.structs import replace

from catalog.core.documents import ModelFiles
from catalog.core.json_values import as_integer, as_text
from catalog.core.recent import Recent
from catalog.core.tokenizer import Tokenizer
from catalog.loaders import behaviour
from catalog.loaders.classes.choice import Choice, choose_class
from catalog.loaders.configs.embedding import embedding_rows
from catalog.loaders.configs.ids import declared_ids
from catalog.loaders.configs.model_config import adapter_base, config_vocab_size, text_config
from catalog.loaders.facts import ModelFacts
from catalog.loaders.folder import Folder
from catalog.loaders.loaded_folder import LoadedFolder, load_folder
from catalog.loaders.obstacles.find import obstacles_in
from catalog.loaders.stop_tokens import stop_tokens
from catalog.loaders.templates.probed import with_formats


def resolve(files: ModelFiles) -> ModelFacts:
    return resolve_each([files], Recent())[0]


def resolve_each(all_files: Sequence[ModelFiles], recent: Recent) -> list[ModelFacts]:
    """Take all the models through one stage before the next, which is quicker."""
    folders = list(map(Folder, all_files))
    choices = list(map(choose_class, folders))
    loaded = list(map(load_folder, folders, choices, repeat(recent)))
    models = list(map(_facts, folders, choices, loaded))
    for model, obstacles in zip(models, obstacles_in(models), strict=True):
        model.loaders.obstacles = obstacles
        model.tokenizer = replace(model.tokenizer, stop_tokens=stop_tokens(model))
    return models


def _facts(folder: Folder, choice: Choice, loaded: LoadedFolder) -> ModelFacts:
    return ModelFacts(
        tokenizer=loaded.tokenizer if folder.is_gguf else _completed(loaded, folder),
        folder=folder,
        choice=choice,
        # Other models share these records, and each has obstacles of its own.
        loaders=dataclasses.replace(loaded.loaders),
        uses=loaded.uses,
        written=loaded.written,
        class_=loaded.class_,
        has_unfilled_gaps=loaded.has_unfilled_gaps,
    )


def _completed(loaded: LoadedFolder, folder: Folder) -> Tokenizer:
    """Add the facts in which models with the same tokens, roles and steps may still differ."""
    handling = behaviour.Behaviour(folder, loaded.class_)
    files, settings = folder.files, folder.model_settings
    config_size = config_vocab_size(settings)
    config_name = folder.model_config.name if folder.model_config else None
    rows, rows_source = embedding_rows(files, config_size, config_name)
    return replace(
        loaded.tokenizer,
        templates=with_formats(behaviour.templates(folder), loaded.tokenizer.roles),
        model_max_length=handling.model_max_length(),
        padding_side=handling.padding_side(),
        model_type=as_text(settings.get("model_type")),
        base_model=adapter_base(files),
        declared_ids=declared_ids(files),
        embedding_rows=rows,
        embedding_rows_source=rows_source,
        config_vocab_size=config_size,
        unpadded_vocab_size=as_integer(text_config(settings).get("unpadded_vocab_size")),
    )
