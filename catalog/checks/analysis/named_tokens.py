"""The tokens that the configs name for a job, and the ids that they state for those tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog.core.documents import ModelConfig, ProcessorConfig, RoleDocument
from catalog.core.json_values import as_mapping, as_text
from catalog.core.tokenizer import APPENDED, STANDARD_ROLES, Role
from catalog.loaders.added_tokens import is_control, is_stringified
from catalog.loaders.classes.traits import LOOK_UP_LANGUAGES
from catalog.loaders.configs import model_types
from catalog.loaders.configs.ids import ConfigIds, is_media, text_sections
from catalog.loaders.facts import ModelFacts

# Marks that are cut out of a text before it is encoded, and credentials that were saved by mistake.
never_reaches_the_model = re.compile(
    r"fill|phone_delimiter|(.*_)?(auth|access|api|hf|hub)"
).fullmatch
# SentencePiece and tiktoken files leave special tokens to the class.
_COMPLETE_KINDS = ("tokenizer_json", "vocab_json", "vocab_txt")
# Where there is such a token, `image_token` only marks the place that a run of them will take.
_PATCH_ROLES = ("patch", "img_patch", "context_image")
_SELF_NAMED = {"no_timestamps": "<|notimestamps|>", "prev_sot": "<|startofprev|>"}
PLACEHOLDER_ROLES = ("image", "video", "audio")
_ENTRY_FORMS = ("<|{}|>", "__{}__", "{}")


class NamedToken(NamedTuple):
    role: str
    token: str
    file: str
    key: str


class Misnumbered(NamedTuple):
    claim: ConfigIds
    token: str
    id: int | None
    """The tokenizer's. None if it lacks the token."""


def missing_roles(model: ModelFacts) -> list[Role]:
    """Return the roles that a file gives to a token which no file numbers."""
    # A config may count on the very id that loading gives.
    expected = {c.ids[0] for c in model.stated_ids if len(c.ids) == 1 and is_media(c.role)}
    return [role for role in model.tokenizer.roles if _is_missing(model, role, expected)]


def _is_missing(model: ModelFacts, role: Role, expected: set[int]) -> bool:
    if not role.token or role.token in model.written.contents:
        return False
    lists_added = bool(model.folder.config and model.folder.config.document.added_tokens)
    if role.id is None:
        lacking = has_whole_vocabulary(model) or (lists_added and role.role in STANDARD_ROLES)
    else:
        lacking = role.id_source == APPENDED
    if not lacking or model.custom_code or model.is_idle(role.role) or is_stringified(role.token):
        return False
    if role.role == "additional" and not (lists_added or model.folder.tokenizer_json):
        # Older folders leave the numbering of these to the loader.
        return False
    if role.role not in STANDARD_ROLES and (
        never_reaches_the_model(role.role) or role.id in expected
    ):
        return False
    return role.source in model.file_by_name


def has_whole_vocabulary(model: ModelFacts) -> bool:
    """Return whether the files list every token, although no class would load them as they are."""
    files = model.files
    if files.loose or files.not_downloaded or any(file.problem for file in files.files):
        return False
    return model.written.base_kind in _COMPLETE_KINDS and not model.written.base_is_stray


def unknown_tokens(model: ModelFacts) -> list[NamedToken]:
    """Return the tokens that will be looked up, and are not there."""
    network = model.architecture
    if model.tokenizer.vocab_size is None or model.custom_code:
        return []
    if network and network.is_among(model_types.PROCESSOR_ADDS_TOKENS):
        return []
    return [named for named in _looked_up_tokens(model) if model.id_of(named.token) is None]


def _looked_up_tokens(model: ModelFacts) -> list[NamedToken]:
    """Return the tokens that are named outside the roles, so that loading never adds them."""
    named = [token for token in _named_tokens(model) if not never_reaches_the_model(token.role)]
    taken = {role.role for role in model.tokenizer.roles if role.token}
    if any(token.role in _PATCH_ROLES for token in named):
        taken.add("image")
    return [token for token in named if token.role not in taken]


def _named_tokens(model: ModelFacts) -> Iterator[NamedToken]:
    optional = model.class_.optional_roles if model.class_ else frozenset()
    for file, roles in model.files.each(RoleDocument):
        for role in sorted(optional) if model.uses[file.name] == "loaded" else ():
            if (written := roles.roles.get(role)) and written.content:
                yield NamedToken(role, written.content, file.name, f"{role}_token")
    if LOOK_UP_LANGUAGES(model.choice.named):
        for key in ("src_lang", "tgt_lang"):
            if code := as_text(model.settings.get(key)):
                yield NamedToken(key, code, model.settings_file, key)
    for file, config in (*model.files.each(ProcessorConfig), *model.files.each(ModelConfig)):
        if "auto_map" in config.values:
            # Code of the model's own may swap its marks for ids before it encodes.
            continue
        for prefix, section in text_sections(config.values):
            for key, value in section.items():
                if not key.endswith("_token"):
                    continue
                text = as_text(value) or as_text(as_mapping(value).get("content"))
                role = key.removesuffix("_token")
                # Others, such as Aya Vision's "TILE", are plain text.
                if text and (role in PLACEHOLDER_ROLES or is_control(text)):
                    yield NamedToken(role, text, file.name, prefix + key)


def misnumbered(model: ModelFacts) -> list[Misnumbered]:
    """Return the stated ids that are not those of their tokens, except bos, eos and pad."""
    claims = [claim for claim in model.stated_ids if _is_comparable(model, claim)]
    if not claims or model.custom_code:
        return []
    tokens = _tokens_by_role(model)
    tables = {c.key for c in claims if c.entry and _token_of_entry(model, c.entry)}
    found = []
    for claim in claims:
        token = _token_of_entry(model, claim.entry) if claim.entry else tokens.get(claim.role)
        if token is None or (token_id := model.id_of(token)) is None:
            if claim.entry and claim.key in tables and model.tokenizer.vocab_size:
                found.append(Misnumbered(claim, claim.entry, None))
        elif token not in model.unnumbered and not model.is_meant(token_id, claim.ids):
            found.append(Misnumbered(claim, token, token_id))
    return found


def _is_comparable(model: ModelFacts, claim: ConfigIds) -> bool:
    if claim.role in ("bos", "eos", "pad") and claim.file != model.settings_file:
        return False
    return max(claim.ids) >= 0


def _tokens_by_role(model: ModelFacts) -> dict[str, str]:
    """Return the token that a processor takes: the tokenizer's, its config's or its class's."""
    tokens = dict(_SELF_NAMED)
    network = model.architecture
    if network and not model.folder.why_unread("processor_config.json"):
        nested = {str(part.get("model_type")) for _, part in text_sections(network.values)}
        for types, defaults in model_types.USUAL_TOKENS.items():
            if types & nested:
                tokens |= defaults
    tokens |= {named.role: named.token for named in _looked_up_tokens(model)}
    tokens |= {role.role: role.token for role in model.tokenizer.roles if role.token}
    if patch := next(filter(None, map(tokens.get, _PATCH_ROLES)), None):
        tokens["image"] = patch
    return tokens


def _token_of_entry(model: ModelFacts, entry: str) -> str | None:
    spellings = (form.format(entry) for form in _ENTRY_FORMS)
    # A bare name, such as "transcribe", may be an ordinary word of the vocabulary too.
    marked = (token for token in spellings if token != entry or not entry.isalpha())
    return next((token for token in marked if model.id_of(token) is not None), None)
