"""The token that ends an assistant's turn does not stop generation.

Finds the token that the chat template writes after an assistant's text, and looks for it where each
runtime stops. transformers uses the `eos_token_id` of generation_config.json, and that of
config.json only if there is no such file. vLLM stops at the tokenizer's eos too, so for that token
it is a warning. In a GGUF file, llama.cpp stops at the eos, eot and eom ids and at tokens that it
knows by their text. It is also a warning for a base model: one whose name ends in `-base` or `-pt`,
or a Qwen whose eos is `<|endoftext|>`. It is a warning too when the tokenizer and the stop ids
agree on an eos that no stock model has, since the template may then be left over. Even without a
template, it is a warning when config.json has stop ids and generation_config.json has none. It does
not fire for a classifier, when the turn ends in plain text, or for a token of a tool call or of the
model's reasoning (`<tool_call>`, `</think>`, or `<|end|>` in gpt-oss).

Why it matters: The model finishes its answer, carries on, and makes up further turns.

Fix: Add the token's id to `eos_token_id`, which may be a list. That is unsafe if the token is
neither the eos nor named as an end, if the template may be left over, and with custom code. In a
GGUF file, make it the eot token.
"""

import re
from collections.abc import Iterator

from catalog.checks.advice.edits import set_ids
from catalog.checks.advice.fixes import fix_by, safe_if
from catalog.checks.advice.gguf_stops import stop_at
from catalog.checks.analysis.stops import (
    TurnEnd,
    hidden_stop_ids,
    only_vllm_stops_at,
    runs_on,
    unheeded_turn_ends,
)
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.text import first_few
from catalog.core.wording import evidence, shown, shown_ids
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.facts import ModelFacts
from catalog.loaders.llama_cpp import LoadedGguf

# The eos tokens that models come with. Any other was made for the fine-tune.
_STOCK_EOS = re.compile(
    r"\W*(s|sep|eo[dmst](_id|_token)?|end|im_end|return|end.?of.?(text|turn|sentence)(_token)?)\W*",
    re.IGNORECASE,
)
_IF_TRAINED = "if the model was trained with this template, "
_IF_NOT = "; if not, replace the template"


@rule("error", fixable="safe", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not model.may_generate:
        return
    if loading := model.loaders.llama_cpp:
        yield from _in_gguf(model, loading)
    elif stop := model.stop_ids or model.empty_stop_key:
        yield from _in_folder(model, stop)


def _in_folder(model: ModelFacts, stop: ConfigIds) -> Iterator[Diagnostic]:
    ends, hidden = list(unheeded_turn_ends(model, stop.ids)), hidden_stop_ids(model)
    if not ends and not hidden:
        return
    # Each finding asks for the whole list, so that no fix undoes another.
    kept = (i for i in stop.ids or hidden if i >= 0)
    edits = set_ids(model, stop, list(dict.fromkeys([*kept, *(end.id for end in ends)])))
    if not ends:
        yield Diagnostic(
            file=stop.file,
            key=stop.key,
            message=f"{_stated(model, stop)}. {_never_stops(model)}",
            severity="warning",
            **fix_by(model, edits, safe_if(not model.custom_code)),
        )
        return
    own_eos = _own_eos(model, stop.ids)
    if own_eos:
        shared_fix = fix_by(model, edits, "unsafe", before=_IF_TRAINED, after=_IF_NOT)
    else:
        shared_fix = fix_by(model, edits, safe_if(not model.custom_code))
    for end in ends:
        harm, is_eos = runs_on(model, end.id), end.token == model.role_token("eos")
        if end.id >= (model.tokenizer.embedding_rows or 2**63):
            fix = fix_by(
                model, edits, None, before=(f"give id {end.id} a trained embedding row, and ")
            )
        else:
            fix = shared_fix
            if own_eos:
                harm = _left_over(own_eos)
        yield Diagnostic(
            file=stop.file,
            key=stop.key,
            message=f"{_ends_with(end)}, but {_stated(model, stop)}. {harm}",
            evidence=evidence(end.token),
            causes=_configs_without_eos(model) if end.id == model.role_id("eos") else frozenset(),
            severity="warning" if is_eos or own_eos or _is_base_model(model) else "error",
            **fix,
        )


def _in_gguf(model: ModelFacts, loading: LoadedGguf) -> Iterator[Diagnostic]:
    if loading.kind.engine is None:
        return
    ids = [row.id for row in model.tokenizer.stop_tokens if row.id is not None]
    ends = list(unheeded_turn_ends(model, ids))
    # An eos that is left to llama.cpp's default says nothing of how the model was trained.
    own_eos = _own_eos(model, ids) if "eos" in loading.written_ids else None
    condition = (_IF_TRAINED, _IF_NOT) if own_eos else ()
    fixes = stop_at(model, loading, [end.token for end in ends], *condition)
    stops = f"stops only at {first_few([*map(model.shown_id, ids)])}" if ids else "has no stop id"
    for end, (key, fix) in zip(ends, fixes, strict=True):
        harm = (
            _left_over(own_eos) if own_eos else ("Generation continues past the end of the answer.")
        )
        yield Diagnostic(
            file=loading.file,
            key=key,
            message=f"{_ends_with(end)}, but llama.cpp {stops}. {harm}",
            evidence=evidence(end.token),
            severity="warning" if own_eos or _is_base_model(model) else "error",
            **fix,
        )


def _ends_with(end: TurnEnd) -> str:
    return (
        f"The chat template in {end.template.source} ends an assistant's turn with "
        f"{shown(end.token)} (id {end.id})"
    )


def _stated(model: ModelFacts, stop: ConfigIds) -> str:
    if stop.ids:
        return f"{stop.key} is {shown_ids(stop.ids)}"
    others = [claim.file for claim in model.config_ids if claim.role == "eos"]
    unread = f", and the one in {others[0]} is not read" if others else ""
    return f"{stop.file} has no {stop.key}{unread}"


def _never_stops(model: ModelFacts) -> str:
    if not only_vllm_stops_at(model, model.role_id("eos")):
        return "transformers keeps generating up to its length limit."
    return (
        "transformers keeps generating up to its length limit, while vLLM stops at the "
        "tokenizer's eos."
    )


def _left_over(eos: str) -> str:
    return (
        "Either the template is left over from another model, or generation continues until "
        f"{shown(eos)}."
    )


def _own_eos(model: ModelFacts, stop_ids: list[int]) -> str | None:
    """Return the eos, if it was made for the fine-tune and generation stops at it."""
    eos = model.role_token("eos")
    is_own = eos and model.role_id("eos") in stop_ids and not _STOCK_EOS.fullmatch(eos)
    return eos if is_own else None


def _configs_without_eos(model: ModelFacts) -> frozenset[Cause]:
    claims = (claim for claim in model.config_ids if claim.role == "eos")
    return frozenset(Cause("key", (claim.file, claim.key)) for claim in claims)


def _is_base_model(model: ModelFacts) -> bool:
    """Return whether the name, or Qwen's usual eos, marks a base model."""
    is_qwen = (model.tokenizer.model_type or "").startswith("qwen")
    return model.is_named_as_base or (is_qwen and model.role_token("eos") == "<|endoftext|>")
