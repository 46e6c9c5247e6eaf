"""The stages that turn a model's files into its facts. None of them does I/O."""

from operator import attrgetter

from msgspec.structs import replace

from catalog.core.documents import ModelFiles
from catalog.core.json_values import as_integer, as_text
from catalog.core.tokenizer import Tokenizer
from catalog.loaders import behaviour
from catalog.loaders.classes.choice import Choice, choose_class
from catalog.loaders.configs.embedding import embedding_rows
from catalog.loaders.configs.ids import declared_ids
from catalog.loaders.configs.model_config import adapter_base, config_vocab_size, text_config
from catalog.loaders.encoding.spec import specs_of
from catalog.loaders.facts import ModelFacts
from catalog.loaders.files import file_uses
from catalog.loaders.folder import Folder
from catalog.loaders.llama_cpp import load, resolve_gguf
from catalog.loaders.numbering import Numbering, number_tokens
from catalog.loaders.obstacles.find import obstacles_in
from catalog.loaders.roles.naming import name_roles
from catalog.loaders.roles.rows import role_rows
from catalog.loaders.stop_tokens import stop_tokens
from catalog.loaders.templates.probed import with_formats
from catalog.loaders.transformers import build_loaders
from catalog.loaders.unknowns import why_incomplete
from catalog.loaders.vocabulary import find_base, loaded_class


def resolve(files: ModelFiles) -> ModelFacts:
    folder = Folder(files)
    choice = choose_class(folder)
    model = _resolve_gguf(folder, choice) if folder.is_gguf else _resolve_folder(folder, choice)
    model.loaders.obstacles = obstacles_in(model)
    model.tokenizer = replace(model.tokenizer, stop_tokens=stop_tokens(model))
    return model


def _resolve_gguf(folder: Folder, choice: Choice) -> ModelFacts:
    llama_cpp = load(folder.files)
    tokenizer = resolve_gguf(folder.files, llama_cpp)
    tokenizer = replace(tokenizer, templates=with_formats(tokenizer.templates, tokenizer.roles))
    uses = file_uses(folder, choice, None)
    loaders = build_loaders(folder, choice, tokenizer, uses, llama_cpp)
    return ModelFacts(tokenizer=tokenizer, folder=folder, choice=choice, loaders=loaders, uses=uses)


def _resolve_folder(folder: Folder, choice: Choice) -> ModelFacts:
    files = folder.files
    base = find_base(folder, choice)
    names = name_roles(folder, choice, base)
    numbering = number_tokens(folder, base, names)
    incomplete = why_incomplete(folder, choice, names, numbering)
    roles = role_rows(folder, choice, names, numbering, incomplete)

    base = numbering.base
    class_ = None if choice.custom else loaded_class(choice, base)
    handling = behaviour.Behaviour(folder, class_)
    config_size = config_vocab_size(folder.model_settings)
    config_name = folder.model_config.name if folder.model_config else None
    rows, rows_source = embedding_rows(files, config_size, config_name)
    tokenizer = Tokenizer(
        tokenizer_class=choice.name,
        loaded_class=class_.name if class_ else None,
        model_type=as_text(folder.model_settings.get("model_type")),
        base_model=adapter_base(files),
        vocabulary=base.vocabulary if base else None,
        vocabulary_source=base.source if base else None,
        listed=tuple(sorted(numbering.listed.values(), key=attrgetter("id"))),
        vocab_size=None if incomplete else _token_count(numbering),
        why_incomplete=incomplete,
        roles=roles,
        declared_ids=declared_ids(files),
        templates=with_formats(behaviour.templates(folder), roles),
        model_max_length=handling.model_max_length(),
        padding_side=handling.padding_side(),
        embedding_rows=rows,
        embedding_rows_source=rows_source,
        config_vocab_size=config_size,
        unpadded_vocab_size=as_integer(
            text_config(folder.model_settings).get("unpadded_vocab_size")
        ),
        algorithm=(base and base.algorithm) or (class_.algorithm if class_ else None),
        spelling=(base and base.spelling) or (class_ and class_.spelling) or "plain",
        merges=base.merges if base else None,
        lowercases=handling.lowercases(),
    )

    uses = file_uses(folder, choice, base)
    loaders = build_loaders(folder, choice, tokenizer, uses)
    tokenizer = replace(
        tokenizer,
        specs=specs_of(folder, choice, tokenizer, loaders),
        adds_bos=handling.adds(tokenizer.role("bos"), loaders),
        adds_eos=handling.adds(tokenizer.role("eos"), loaders),
    )
    return ModelFacts(
        tokenizer=tokenizer,
        folder=folder,
        choice=choice,
        loaders=loaders,
        uses=uses,
        class_=class_,
        written_base=numbering.unmoved,
        has_unfilled_gaps=numbering.has_unfilled_gaps,
    )


def _token_count(numbering: Numbering) -> int | None:
    base = numbering.base
    return base.size + sum(base.id_of(text) is None for text in numbering.listed) if base else None
