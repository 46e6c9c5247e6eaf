"""The token that ends an assistant's turn does not stop generation.

Finds the token that the chat template writes after an assistant's text, and looks for its id in
`eos_token_id`: that of generation_config.json, or else of config.json. It is a warning if the token
is the tokenizer's eos, which many servers stop on anyway. It is also a warning for a base model:
one whose name ends in `-base` or `-pt`, or a Qwen whose eos is `<|endoftext|>`. So it is when the
tokenizer and the stop ids agree on an eos that no stock model has, since the template may then be
left over. It does not fire when the turn ends in plain text, for a token of a tool call or of the
model's reasoning (`<tool_call>`, `</think>`, or `<|end|>` in gpt-oss), or for GGUF files, which
have no list of stop ids.

Why it matters: The model finishes its answer, carries on, and makes up further turns.

Fix: Add the token's id to `eos_token_id`, which may be a list. That is unsafe if the token is
neither the eos nor named as an end, if the template may be left over, and with custom code.
"""

import re
from collections.abc import Iterator

from catalog.checks.advice.edits import set_ids
from catalog.checks.advice.fixes import fix_by, safe_if
from catalog.checks.analysis.stops import unheeded_turn_ends
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.wording import evidence, shown, shown_ids
from catalog.loaders.facts import ModelFacts

_BASE_IN_NAME = re.compile(r"[-_](base|pt)/?$", re.IGNORECASE)
# The eos tokens that models come with. Any other was made for the fine-tune.
_STOCK_EOS = re.compile(
    r"\W*(s|sep|eo[dmst](_id|_token)?|end|im_end|return|end.?of.?(text|turn|sentence)(_token)?)\W*",
    re.IGNORECASE,
)


@rule("error", fixable="safe", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if (stop := model.stop_ids) is None or not (ends := list(unheeded_turn_ends(model))):
        return
    eos = model.role_token("eos")
    has_own_eos = eos and model.role_id("eos") in stop.ids and not _STOCK_EOS.fullmatch(eos)
    # Each finding asks for the whole list, so that no fix undoes another.
    edits = set_ids(model, stop, [*(i for i in stop.ids if i >= 0), *(end.id for end in ends)])
    for template, token, token_id in ends:
        harm = "Generation runs on past the end of the answer."
        is_base = _is_base_model(model)
        if token_id >= (model.tokenizer.embedding_rows or 2**63):
            fix = fix_by(model, edits, None, before=f"give id {token_id} a trained row, and ")
        elif eos and has_own_eos:
            harm = f"Either the template is left over, or generation runs on until {shown(eos)}."
            fix = fix_by(
                model,
                edits,
                "unsafe",
                before="if the model was trained with this template, ",
                after="; if not, replace the template",
            )
        else:
            fix = fix_by(model, edits, safe_if(not model.custom_code))
        yield Diagnostic(
            file=stop.file,
            key=stop.key,
            message=(
                f"The chat template in {template.source} ends an assistant's turn with "
                f"{shown(token)} (id {token_id}), but {stop.key} is {shown_ids(stop.ids)}. {harm}"
            ),
            evidence=evidence(token),
            causes=_configs_without_eos(model) if token_id == model.role_id("eos") else frozenset(),
            severity="warning" if token == eos or has_own_eos or is_base else "error",
            **fix,
        )


def _configs_without_eos(model: ModelFacts) -> frozenset[Cause]:
    claims = (claim for claim in model.config_ids if claim.role == "eos")
    return frozenset(Cause("key", (claim.file, claim.key)) for claim in claims)


def _is_base_model(model: ModelFacts) -> bool:
    """Return whether the name, or Qwen's usual eos, marks a base model. No file says so."""
    if any(map(_BASE_IN_NAME.search, model.names)):
        return True
    is_qwen = (model.tokenizer.model_type or "").startswith("qwen")
    return is_qwen and model.role_token("eos") == "<|endoftext|>"
