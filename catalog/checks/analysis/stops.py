"""Whether generation stops where the tokenizer and the chat template say that it should."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog.core.tokenizer import Template
from catalog.loaders.added_tokens import is_control
from catalog.loaders.configs import model_types
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probed import ProbedTemplate
from catalog.loaders.templates.turns import marks_part_of_a_turn
from catalog.loaders.token_facts import TokenFacts

_SAYS_END = re.compile(r"end|eo[dmst]|stop|return|^</s>$|^<turn\|>$", re.IGNORECASE).search


class TurnEnd(NamedTuple):
    template: Template
    token: str
    id: int


def disagrees(model: ModelFacts, claim: ConfigIds) -> bool:
    """Return whether a config's bos, eos or pad is not the tokenizer's, nor the end of a turn."""
    own_id = model.role_id(claim.role)
    if own_id is None or model.is_idle(claim.role) or max(claim.ids) < 0:
        return False
    if model.architecture and model.architecture.is_among(model_types.IGNORE_CONFIG_IDS):
        return False
    meant = {own_id, *model.turn_end_ids} if claim.role == "eos" else {own_id}
    return not any(model.is_meant(token_id, claim.ids) for token_id in meant)


def is_wrong_stop(model: ModelFacts, claim: ConfigIds) -> bool:
    """Return whether a key holds stop ids that are wrong, and do not merely lack one more."""
    stop = model.stop_ids
    if stop is None or claim.ids != stop.ids or claim.role not in ("bos", "eos"):
        return False
    if model.never_generates or model.custom_code or not disagrees(model, stop):
        return False
    tokens = filter(None, map(model.token_at, stop.ids))
    return not any(map(_says_end, tokens))


def _says_end(token: str) -> bool:
    return bool(is_control(token) and _SAYS_END(token) and not marks_part_of_a_turn(token))


def keeps_sound_answers(model: ModelFacts, stop_ids: list[int]) -> bool:
    """Return whether these stop ids would end a sound answer just where it ends now."""
    old, new = set(model.stop_ids.ids if model.stop_ids else ()), set(stop_ids)
    return all(_is_sure_stop(model, i) for i in new - old) and all(
        _is_no_stop(model, i) for i in old - new
    )


def _is_sure_stop(model: ModelFacts, token_id: int) -> bool:
    token = model.token_at(token_id) or ""
    is_marker = is_control(token) or token in model.special_tokens
    return _says_end(token) or (bool(is_marker) and token_id == model.role_id("eos"))


def _is_no_stop(model: ModelFacts, token_id: int) -> bool:
    """Return whether an id is no token, a piece of a word, or the start, pad or unk token."""
    if not 0 <= token_id < (model.tokenizer.embedding_rows or 2**63):
        return True
    if (token := model.token_at(token_id)) is None or _says_end(token):
        return False
    if token in map(model.role_token, ("bos", "pad", "unk")):
        return True
    # A line break, a sign or an added token may have been chosen on purpose.
    word = token.lstrip("Ġ▁#")
    return word.isascii() and word.isalnum() and token not in model.listed_ids


def only_vllm_stops_at(model: TokenFacts, token_id: int | None) -> bool:
    """Return whether an id that the configs lack ends an answer in vLLM."""
    has_row = token_id is not None and token_id < (model.tokenizer.embedding_rows or 2**63)
    return has_row and token_id == model.also_stops_vllm


def runs_on(model: TokenFacts, token_id: int) -> str:
    """Say which runtimes go on after a token that is not among the stop ids of the configs."""
    if not only_vllm_stops_at(model, token_id):
        return "Generation continues past the end of the answer."
    return (
        "transformers keeps generating past the end of the answer, while vLLM stops because that "
        "token is the tokenizer's eos."
    )


def hidden_stop_ids(model: ModelFacts) -> list[int]:
    """Return the stop ids of config.json, set right, if a generation config has none."""
    if (empty := model.empty_stop_key) is None:
        return []
    for claim in model.config_ids:
        if claim.role == "eos" and claim.file != empty.file and max(claim.ids) >= 0:
            eos = model.role_id("eos")
            return [eos] if eos is not None and disagrees(model, claim) else claim.ids
    return []


def unheeded_turn_ends(model: ModelFacts, stop_ids: list[int]) -> Iterator[TurnEnd]:
    """Yield each token that ends a turn and should be added to these stop ids."""
    if not model.tokenizer.templates:
        return
    # Putting the tokenizer's eos in place of a wrong id fixes this too.
    stop = model.stop_ids
    covered = {model.role_id("eos")} if stop and is_wrong_stop(model, stop) else set()
    for template, probed in model.templates:
        turn_end = _unheeded_turn_end(model, probed, stop_ids)
        if turn_end and turn_end[1] not in covered:
            covered.add(turn_end[1])
            yield TurnEnd(template, *turn_end)


def _unheeded_turn_end(
    model: ModelFacts, probed: ProbedTemplate, stop_ids: list[int]
) -> tuple[str, int] | None:
    """Return the token that ends a turn, unless generation stops there or just after."""
    tokens = []
    for ending in model.turn_ends(probed, plain=True):
        ending = [
            (token, token_id)
            for token, token_id in ending
            if token_id in stop_ids or not _closes_reasoning(model, token, probed)
        ]
        stops = [model.is_meant(token_id, stop_ids) for _, token_id in ending]
        if stops and stops[0]:
            return None
        if not any(stops):
            tokens += ending

    def doubt(pair: tuple[str, int]) -> tuple[bool, bool]:
        return pair[0] not in model.special_tokens, not _is_sure_stop(model, pair[1])

    return min(tokens, key=doubt, default=None)


def _closes_reasoning(model: ModelFacts, token: str, probed: ProbedTemplate) -> bool:
    """Return whether a token ends the model's reasoning, where generation must not stop."""
    has_channels = "<|channel|>" in probed.markers or "<|return|>" in model.listed_ids
    loading = model.loaders.llama_cpp
    is_exempt = loading is not None and token in loading.exempt_from_stops
    return token == "<|end|>" and (has_channels or is_exempt)
