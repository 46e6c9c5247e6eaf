"""Turns llama.cpp's record of a GGUF file into the Tokenizer that is stored."""

from collections.abc import Iterator

from msgspec.structs import replace

from catalog.core.documents import ModelFiles
from catalog.core.gguf import PREFIX, Gguf
from catalog.core.json_values import as_bool, as_integer, as_text
from catalog.core.tokenizer import LLAMA_CPP, MAIN_ROLES, ListedToken, Role, Template, Tokenizer
from catalog.loaders.configs.embedding import embedding_rows
from catalog.loaders.folder import how_broken
from catalog.loaders.llama_cpp.kinds import PRE_SPELLINGS
from catalog.loaders.llama_cpp.loading import LoadedGguf
from catalog.loaders.llama_cpp.spec import spec_of
from catalog.loaders.llama_cpp.special import BY_DEFAULT, BY_TEXT, ID_SUFFIX, ROLE_BY_KEY
from catalog.loaders.roles.rows import NO_TOKEN


def resolve_gguf(files: ModelFiles, loading: LoadedGguf | None) -> Tokenizer:
    name, gguf = (loading.file, loading.gguf) if loading else ("", Gguf())
    architecture = as_text(gguf.values.get("general.architecture"))
    config_size = as_integer(gguf.values.get(f"{architecture}.vocab_size"))
    rows, rows_source = embedding_rows(files, config_size, name)
    model = Tokenizer(
        is_gguf=True,
        model_type=architecture,
        templates=tuple(Template(key, text, name) for key, text in gguf.templates.items()),
        embedding_rows=rows,
        embedding_rows_source=rows_source,
        config_vocab_size=config_size,
        merges=gguf.merges,
    )
    if loading is None or gguf.vocabulary is None:
        cause = _why_no_vocabulary(files)
        roles = tuple(Role(role, None, None, "unknown", None, cause) for role in MAIN_ROLES)
        return replace(model, why_incomplete=cause, roles=roles, specs={})
    return replace(
        model,
        vocabulary=loading.vocabulary,
        vocabulary_source=name,
        listed=tuple(_listed(loading)),
        vocab_size=loading.vocabulary.size,
        roles=tuple(_roles(loading)),
        algorithm=loading.kind.algorithm,
        spelling=PRE_SPELLINGS.get(loading.pre or "", loading.kind.spelling),
        specs={LLAMA_CPP: spec_of(loading)},
        adds_bos=_adds(loading, "bos"),
        adds_eos=_adds(loading, "eos"),
    )


def _why_no_vocabulary(files: ModelFiles) -> str:
    for file in files.files:
        if file.problem_kind:
            return f"the GGUF file is {how_broken(file)}"
    return "the GGUF file holds no vocabulary"


def _adds(loading: LoadedGguf, role: str) -> bool | None:
    if loading.adds is None:
        return as_bool(loading.setting(f"add_{role}_token"))
    ids = loading.role_ids
    ends_in_eos = "sep" in loading.adds and "eos" in ids and ids["eos"] == ids.get("sep")
    return role in loading.adds or (role == "eos" and ends_in_eos)


def _roles(loading: LoadedGguf) -> Iterator[Role]:
    unread = _unread_role_ids(loading)
    ids = {**unread, **loading.role_ids}
    for role in dict.fromkeys((*MAIN_ROLES, *ids, *loading.candidates)):
        source = BY_DEFAULT if role in loading.default_ids else loading.file
        source = BY_TEXT if role in loading.candidates else source
        if role in ids and (tokens := loading.vocabulary.tokens_at(ids[role])):
            yield Role(role, tokens[0], ids[role], "known", source, source)
        elif cause := _why_unknown(loading, role, has_id=role in ids):
            yield Role(role, None, None, "unknown", source, cause)
        else:
            yield Role(role, None, None, "none", loading.file, NO_TOKEN)


def _unread_role_ids(loading: LoadedGguf) -> dict[str, int]:
    """Return the roles that the file names and llama.cpp does not know, such as cls."""
    return {
        key.removeprefix(PREFIX).removesuffix(ID_SUFFIX): value
        for key, value in loading.gguf.values.items()
        if key.startswith(PREFIX) and key.endswith(ID_SUFFIX) and key not in ROLE_BY_KEY
        if type(value) is int and 0 <= value < loading.vocabulary.end
    }


def _why_unknown(loading: LoadedGguf, role: str, *, has_id: bool) -> str | None:
    if has_id:
        return "the token at that id occurs again at a higher id"
    if role in loading.candidates:
        return f"llama.cpp may pick any one of {', '.join(loading.candidates[role])}"
    if role in loading.default_ids:
        return "llama.cpp's default id is past the end of the vocabulary"
    return "the GGUF file does not set it" if loading.kind.engine is None else None


def _listed(loading: LoadedGguf) -> Iterator[ListedToken]:
    """Yield the special tokens. Their other flags are unknown, because the converter drops them."""
    for number, is_control in sorted(loading.specials.items()):
        for token in loading.vocabulary.tokens_at(number):
            yield ListedToken(number, token, True, is_control, None, None, None, None, loading.file)
