"""`model_max_length` is more than the model has positions for.

Compares `model_max_length` with `max_position_embeddings` or `n_positions`. The RoBERTa family
counts positions from the pad id plus one, so 514 there means 512. It is an error for a model with
learned position embeddings, and `info` for one with rotary positions, unless rope scaling covers
the length. It does not fire for the "no limit" value, for ALiBi or relative positions, or when the
config does not show which kind the model has.

Why it matters: Truncation leaves input longer than the model can take, and the lookup fails.

Fix: Set `model_max_length` to the number of usable positions.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_max_length
from catalog.checks.advice.fixes import fix_by
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence
from catalog.loaders.facts import ModelFacts

_HARM = {
    "learned": (
        "Input that is truncated to model_max_length is still too long, and crashes the model."
    ),
    "rotary": "The model accepts longer input, but was not trained on such lengths.",
}


@rule("error", fixable="safe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    length, network = model.tokenizer.model_max_length, model.architecture
    if length is None or network is None:
        return
    limit = network.position_limit
    if limit is None or length <= limit.usable or (kind := network.position_kind) not in _HARM:
        return
    key = "model_max_length"
    if key not in model.settings and "max_len" in model.settings:
        key = "max_len"
    yield Diagnostic(
        file=model.settings_file,
        key=key,
        message=(
            f"{key} is {length}, but the model has {limit.usable} usable positions "
            f"({limit.key} is {limit.written} in {network.file}). {_HARM[str(kind)]}"
        ),
        evidence=evidence(limit.usable),
        severity="info" if kind == "rotary" else "error",
        **fix_by(model, [set_max_length(model, key, limit.usable)], "safe"),
    )
