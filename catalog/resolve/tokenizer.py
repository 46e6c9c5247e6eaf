"""The stages that turn a model's files into one account of its tokenizer."""

from operator import attrgetter

from catalog.domain.documents import ModelFiles
from catalog.domain.tokenizer import Tokenizer
from catalog.resolve import pipeline, settings
from catalog.resolve.base import Base, find_base
from catalog.resolve.choice import choose_class
from catalog.resolve.declared import written_texts
from catalog.resolve.embedding import embedding_rows
from catalog.resolve.folder import Folder
from catalog.resolve.gguf import resolve_gguf
from catalog.resolve.model_config import adapter_base, config_vocab_size, declared_ids
from catalog.resolve.naming import name_roles
from catalog.resolve.numbering import number_tokens
from catalog.resolve.roles import role_rows
from catalog.resolve.unknowns import why_incomplete, why_unnamed
from catalog.resolve.values import as_text

_WEIGHT_KINDS = ("safetensors", "safetensors_index")
_OLDER_VOCABULARY_KINDS = (
    "vocab_json",
    "vocab_txt",
    "merges",
    "sentencepiece",
    "tiktoken",
    "tekken",
)


def resolve(files: ModelFiles) -> Tokenizer:
    if any(file.kind == "gguf" for file in files.files):
        return resolve_gguf(files)
    folder = Folder(files)
    choice = choose_class(folder)
    base = find_base(folder, choice)
    written = written_texts(folder)
    names = name_roles(
        folder,
        choice,
        base,
        lambda t: t in written or (base is not None and base.id_of(t) is not None),
    )
    numbering = number_tokens(folder, base, names)
    base = numbering.base
    record = (base and base.loader) or choice.current
    incomplete = why_incomplete(folder, choice, base)
    if incomplete is None and any(
        t.content and t.content not in numbering.listed for _, t, _ in names.tokens()
    ):
        incomplete = "the folder cannot be loaded, and names a token that it does not number"
    roles = role_rows(
        names,
        numbering,
        f"no file numbers it: {incomplete}",
        lambda role: why_unnamed(role, folder, choice, base, names),
        record.source if record else None,
    )
    by_role = {role.role: role for role in roles}
    defaults = (
        None if folder.config is None and folder.why_unread("tokenizer_config.json") else record
    )
    config_size = config_vocab_size(folder.model_settings)
    rows = embedding_rows(files, config_size) or (
        config_size,
        folder.model_config.name if config_size and folder.model_config else None,
    )
    saved = folder.tokenizer_json
    return Tokenizer(
        tokenizer_class=choice.name,
        loaded_class=record.name if record and not choice.custom else None,
        model_type=as_text(folder.model_settings.get("model_type")),
        base_model=adapter_base(files),
        vocabulary=base.vocabulary if base else None,
        vocabulary_source=base.source if base else None,
        listed=tuple(sorted(numbering.listed.values(), key=attrgetter("id"))),
        vocab_size=base.size + sum(base.id_of(t) is None for t in numbering.listed)
        if base and not incomplete
        else None,
        incomplete=incomplete,
        roles=roles,
        declared_ids=declared_ids(files),
        templates=settings.templates(folder),
        model_max_length=settings.model_max_length(folder, defaults),
        padding_side=settings.padding_side(folder, defaults),
        embedding_rows=rows[0],
        embedding_rows_source=rows[1],
        config_vocab_size=config_size,
        algorithm=(base and base.algorithm) or (record.algorithm if record else None),
        spelling=(base and base.spelling) or (record and record.spelling) or "plain",
        merges=base.merges if base else None,
        splitting=pipeline.splitting_digest(saved.document) if saved else None,
        lowercases=settings.lowercases(folder, defaults),
        adds_bos=settings.adds("bos", folder, defaults, by_role),
        adds_eos=settings.adds("eos", folder, defaults, by_role),
        spare_files=_spare_files(folder, base),
    )


def _spare_files(folder: Folder, base: Base | None) -> frozenset[str]:
    saved = folder.tokenizer_json
    from_saved = base is not None and saved is not None and base.source == saved.name
    kinds = _WEIGHT_KINDS + _OLDER_VOCABULARY_KINDS if from_saved else _WEIGHT_KINDS
    return frozenset(file.name for file in folder.files.files if file.kind in kinds)
