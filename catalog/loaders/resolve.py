"""The stages that turn a model's files into one account of its tokenizer."""

from operator import attrgetter

from msgspec.structs import replace

from catalog.core.documents import ModelFiles
from catalog.core.json_values import as_integer, as_text
from catalog.core.tokenizer import Tokenizer
from catalog.loaders import settings
from catalog.loaders.base import find_base, loaded_class
from catalog.loaders.classes.choice import choose_class
from catalog.loaders.configs.embedding import embedding_rows
from catalog.loaders.configs.model_config import (
    adapter_base,
    config_vocab_size,
    declared_ids,
    text_config,
)
from catalog.loaders.encoding import loadings_of, specs_of
from catalog.loaders.files import Account, file_uses
from catalog.loaders.folder import Folder
from catalog.loaders.llama_cpp import load, resolve_gguf
from catalog.loaders.numbering import Numbering, number_tokens
from catalog.loaders.roles.naming import name_roles
from catalog.loaders.roles.rows import role_rows
from catalog.loaders.unknowns import why_incomplete


def resolve(files: ModelFiles) -> Account:
    folder = Folder(files)
    choice = choose_class(folder)
    if any(file.kind == "gguf" for file in files.files):
        loaded = load(files)
        tokenizer = resolve_gguf(files, loaded)
        return Account(
            tokenizer=tokenizer,
            folder=folder,
            choice=choice,
            uses=file_uses(folder, choice, None),
            written_base=tokenizer.vocabulary,
            in_llama_cpp=loaded,
        )
    base = find_base(folder, choice)
    names = name_roles(folder, choice, base)
    numbering = number_tokens(folder, base, names)
    incomplete = why_incomplete(folder, choice, names, numbering)
    roles = role_rows(folder, choice, names, numbering, incomplete)

    base = numbering.base
    class_ = None if choice.custom else loaded_class(choice, base)
    behaviour = settings.Settings(folder, class_)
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
        templates=settings.templates(folder),
        model_max_length=behaviour.model_max_length(),
        padding_side=behaviour.padding_side(),
        embedding_rows=rows,
        embedding_rows_source=rows_source,
        config_vocab_size=config_size,
        unpadded_vocab_size=as_integer(
            text_config(folder.model_settings).get("unpadded_vocab_size")
        ),
        algorithm=(base and base.algorithm) or (class_.algorithm if class_ else None),
        spelling=(base and base.spelling) or (class_ and class_.spelling) or "plain",
        merges=base.merges if base else None,
        lowercases=behaviour.lowercases(),
        adds_bos=behaviour.adds("bos", roles),
        adds_eos=behaviour.adds("eos", roles),
    )
    loadings = loadings_of(folder, choice, tokenizer)
    return Account(
        tokenizer=replace(tokenizer, specs=specs_of(folder, choice, tokenizer, loadings)),
        loadings=loadings,
        folder=folder,
        choice=choice,
        class_=class_,
        uses=file_uses(folder, choice, base),
        written_base=numbering.unmoved or tokenizer.vocabulary,
        has_unfilled_gaps=numbering.has_unfilled_gaps,
    )


def _token_count(numbering: Numbering) -> int | None:
    base = numbering.base
    return base.size + sum(base.id_of(text) is None for text in numbering.listed) if base else None
