"""The pad token and the eos token are the same.

Fires when the tokenizer's own pad and eos have the same id. Many models do this on purpose and it
does no harm at inference, so it is only `info`. It does not fire when the pad token is merely one
of several stop ids, when it equals unk, for a model that only encodes, or for a GGUF file, which is
not trained.

Why it matters: A data collator that hides padding from the loss by its id hides every eos as well,
and the fine-tuned model never ends its answers.

Fix: Pad with an unused token, such as `tokcat tokens --unused` lists, or build the loss mask from
positions instead of ids.
"""

from collections.abc import Iterator

from catalog.checks.advice.fixes import advice
from catalog.checks.advice.padding import pad_with_a_spare_token, pads_with_eos
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import shown
from catalog.loaders.facts import ModelFacts


@rule("info", fixable="unsafe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if model.is_gguf or not pads_with_eos(model):
        return
    eos = model.roles["eos"]
    file, key = model.role_file("pad"), model.role_key("pad")
    token = shown(eos.token or "") + ("" if eos.id is None else f" (id {eos.id})")
    before, after = "before fine-tuning, ", "; or mask the labels by attention_mask, not by pad id"
    fix = pad_with_a_spare_token(model, before, after) or advice(
        f"{before}add a separate pad token and resize the embedding{after}"
    )
    yield Diagnostic(
        file=file,
        key=key,
        message=(
            f"The pad and eos tokens are both {token}. A data collator that masks the pad id in "
            "the labels masks eos too, so a fine-tuned model does not learn to stop."
        ),
        **fix,
    )
