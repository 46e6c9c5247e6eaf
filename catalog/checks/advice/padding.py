"""Which token to pad with, and every edit that this takes."""

from collections.abc import Iterable, Iterator

from catalog.checks.advice.edits import moves_positions, path_of, set_role
from catalog.checks.advice.fixes import Fix, fix_by
from catalog.core.edits import Edit, SetValue
from catalog.loaders.added_tokens import is_control
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.facts import ModelFacts

_USUAL_SPELLINGS = ("<pad>", "[PAD]", "<|pad|>", "<|padding|>", "<|finetune_right_pad_id|>")


def pad_with_a_spare_token(model: ModelFacts, before: str = "", after: str = "") -> Fix | None:
    """Return the fix that pads with a token which has a row and no job, if there is one."""
    if (spare := next(_spare_tokens(model), None)) is None:
        return None
    in_configs = _config_edits(model, spare[1])
    edits = [*set_role(model, "pad", spare[0]), *in_configs, *_saved_edits(model, *spare)]
    is_harmless = not model.custom_code and not (in_configs and moves_positions(model, "pad"))
    return fix_by(model, edits, "unsafe" if is_harmless else None, before=before, after=after)


def pads_with_eos(model: ModelFacts) -> bool:
    """Return whether a model that generates has one token for pad and eos."""
    pad, eos = model.roles.get("pad"), model.roles.get("eos")
    if not (pad and pad.token and eos and eos.token) or model.never_generates:
        return False
    return pad.token == eos.token or (pad.id is not None and pad.id == eos.id)


def instead_of_eos(model: ModelFacts, claims: Iterable[ConfigIds]) -> Fix | None:
    """Return the fix for wrong pad ids where the tokenizer's own would pad with eos."""
    if model.is_gguf or any(claim.role != "pad" for claim in claims) or not pads_with_eos(model):
        return None
    # If a config agrees with the tokenizer, padding with eos is meant.
    is_meant = any(c.role == "pad" and c.ids == [model.role_id("pad")] for c in model.config_ids)
    return None if is_meant else pad_with_a_spare_token(model)


def _spare_tokens(model: ModelFacts) -> Iterator[tuple[str, int]]:
    """Yield the tokens to pad with: one meant for padding, then reserved ones, and last unk."""
    stated = (model.token_at(claim.ids[0]) for claim in model.config_ids if claim.role == "pad")
    yield from _if_spare(model, *(token for token in stated if token and is_control(token)))
    yield from _if_spare(model, *_USUAL_SPELLINGS)
    yield from model.jobs.unused_tokens()
    yield from _if_spare(model, model.role_token("unk"))


def _if_spare(model: ModelFacts, *tokens: str | None) -> Iterator[tuple[str, int]]:
    for token in filter(None, tokens):
        token_id = model.id_of(token)
        if token_id is not None and model.jobs.is_free(token, token_id, "pad", "unk"):
            yield token, token_id


def _config_edits(model: ModelFacts, token_id: int) -> list[Edit]:
    claims = (c for c in (*model.config_ids, *model.stated_ids) if c.key.endswith("pad_token_id"))
    # A negative id is negative-token-id's to fix.
    wrong = (c for c in claims if c.role == "pad" and c.ids != [token_id] and min(c.ids) >= 0)
    places = ((claim.file, claim.key) for claim in wrong)
    return [SetValue(file, path_of(key), token_id) for file, key in dict.fromkeys(places)]


def _saved_edits(model: ModelFacts, token: str, token_id: int) -> Iterator[Edit]:
    if saved := model.folder.tokenizer_json:
        match saved.document.values.get("padding"):
            case {"strategy": "BatchLongest"}:
                yield SetValue(saved.name, ("padding", "pad_token"), token)
                yield SetValue(saved.name, ("padding", "pad_id"), token_id)
