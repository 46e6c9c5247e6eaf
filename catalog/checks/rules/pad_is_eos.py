"""The pad token and the eos token are the same.

Fires when the tokenizer's own pad and eos come to one id. Many models do this on purpose and it
does no harm at inference, so it is only information. It does not fire when the pad token is merely
one of several stop ids, when it equals unk, for a model that only encodes, or for a GGUF file,
which is not trained.

Why it matters: A data collator that hides padding from the loss by its id hides every eos as well,
and the fine-tuned model never ends its answers.

Fix: Pad with a spare token, such as `tokens --unused` lists, or build the loss mask from positions
instead of ids.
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
    before, after = "before fine-tuning, ", "; or mask by position"
    fix = pad_with_a_spare_token(model, before, after) or advice(
        f"{before}add a token for padding and give it an embedding row{after}"
    )
    yield Diagnostic(
        file=file,
        key=key,
        message=(
            f"The pad and eos tokens are both {token}. Training that masks padding by id masks "
            "eos too, so the model does not learn to stop."
        ),
        **fix,
    )
