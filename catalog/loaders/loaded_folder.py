"""The tokens, roles and steps that loading makes of a folder, given its class.

For transformers, those do not depend on config.json, the weights, the chat template, the length
limit or the padding side. Fine-tunes often differ in these alone, so they share the result.
"""

from collections.abc import Hashable, Mapping
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import astuple, replace

from catalog.core.documents import Document, File, ModelConfig, TokenizerConfig
from catalog.core.file_kinds import WEIGHT_KINDS
from catalog.core.recent import Recent
from catalog.core.tokenizer import Tokenizer
from catalog.loaders import behaviour
from catalog.loaders.added_tokens import WrittenTokens
from catalog.loaders.classes import TokenizerClass
from catalog.loaders.classes.choice import Choice
from catalog.loaders.encoding.spec import specs_of
from catalog.loaders.files import FileUse, file_uses
from catalog.loaders.folder import Folder
from catalog.loaders.llama_cpp import load, resolve_gguf
from catalog.loaders.loader import Loaders
from catalog.loaders.numbering import Numbering, number_tokens
from catalog.loaders.roles.naming import name_roles
from catalog.loaders.roles.rows import role_rows
from catalog.loaders.templates.probed import with_formats
from catalog.loaders.transformers import build_loaders
from catalog.loaders.unknowns import why_incomplete
from catalog.loaders.vocabulary import find_base, loaded_class

_KINDS_NOT_READ = {
    *("model_config", "generation_config", "adapter_config", "chat_template"),
    *WEIGHT_KINDS,
}
_KEYS_NOT_READ = {"model_max_length", "padding_side", "chat_template"}
# These estimate the memory for a token of tokenizer_config.json, and for a byte of another file.
_BYTES_PER_TOKEN, _BYTES_PER_BYTE = 400, 15


class LoadedFolder(NamedTuple):
    tokenizer: Tokenizer
    """Outside GGUF, it lacks the fields that `resolve` fills in for each model."""
    loaders: Loaders
    uses: Mapping[str, FileUse]
    written: WrittenTokens
    class_: TokenizerClass | None = None
    has_unfilled_gaps: bool = False


def load_folder(folder: Folder, choice: Choice, recent: Recent) -> LoadedFolder:
    if folder.is_gguf:
        return _load_gguf(folder, choice)
    if folder.made_for:
        # Other programs take their roles from config.json.
        return _load(folder, choice)
    # What must not matter is taken out first, so that nothing can depend on what the key lacks.
    files = replace(folder.files, files=tuple(map(_reduced, folder.files.files)), hub_id=None)
    key = (
        *map(_identity, files.files),
        *(part.name if isinstance(part, TokenizerClass) else part for part in astuple(choice)),
        *astuple(files)[1:],
    )
    size = sum(map(_memory_for, folder.files.files))
    return recent.once(key, size, lambda: _load(Folder(files), choice))


def _reduced(file: File) -> File:
    document: Document
    if isinstance(config := file.document, TokenizerConfig):
        values = {key: value for key, value in config.values.items() if key not in _KEYS_NOT_READ}
        document = replace(config, values=values, templates={})
    elif file.kind in _KINDS_NOT_READ:
        document = ModelConfig() if file.kind == "model_config" else Document()
    else:
        return file
    return replace(file, size=0, sha256=None, document=file.document and document)


def _identity(file: File) -> Hashable:
    content: Hashable = file.sha256
    if isinstance(config := file.document, TokenizerConfig):
        content = repr(config.values), config.added_tokens, config.repairs
    return file.name, file.usual_name, file.kind, file.problem, content


def _memory_for(file: File) -> int:
    if isinstance(config := file.document, TokenizerConfig):
        lists = config.added_tokens, config.additional, config.extra_list
        return max(_BYTES_PER_TOKEN * sum(map(len, filter(None, lists))), 2 * file.size)
    return 0 if file.kind in _KINDS_NOT_READ else _BYTES_PER_BYTE * file.size


def _load_gguf(folder: Folder, choice: Choice) -> LoadedFolder:
    llama_cpp = load(folder.files)
    tokenizer = resolve_gguf(folder.files, llama_cpp)
    tokenizer = replace(tokenizer, templates=with_formats(tokenizer.templates, tokenizer.roles))
    uses = file_uses(folder, choice, None)
    loaders = build_loaders(folder, choice, tokenizer, uses, llama_cpp)
    written = WrittenTokens(
        folder.files, uses, choice.named, tokenizer.vocabulary, tokenizer.vocabulary_source
    )
    return LoadedFolder(tokenizer, loaders, uses, written)


def _load(folder: Folder, choice: Choice) -> LoadedFolder:
    base = find_base(folder, choice)
    names = name_roles(folder, choice, base)
    numbering = number_tokens(folder, base, names)
    incomplete = why_incomplete(folder, choice, names, numbering)
    roles = role_rows(folder, choice, names, numbering, incomplete)

    base = numbering.base
    class_ = None if choice.custom else loaded_class(choice, base)
    handling = behaviour.Behaviour(folder, class_)
    tokenizer = Tokenizer(
        tokenizer_class=choice.name,
        loaded_class=class_.name if class_ else None,
        vocabulary=base.vocabulary if base else None,
        vocabulary_source=base.source if base else None,
        listed=tuple(sorted(numbering.listed.values(), key=attrgetter("id"))),
        vocab_size=None if incomplete else _token_count(numbering),
        why_incomplete=incomplete,
        roles=roles,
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
    written_base = numbering.unmoved or tokenizer.vocabulary
    written = WrittenTokens(
        folder.files, uses, choice.named, written_base, tokenizer.vocabulary_source
    )
    return LoadedFolder(tokenizer, loaders, uses, written, class_, numbering.has_unfilled_gaps)


def _token_count(numbering: Numbering) -> int | None:
    base = numbering.base
    return base.size + sum(base.id_of(text) is None for text in numbering.listed) if base else None
