"""A CLIP text model with the old eos id 2 has tokens with higher ids than its real eos.

With `eos_token_id` 2, CLIP and related models take a text's pooled vector at its highest id, which
is right only while eos is the last token. Fires when a token has a higher id than eos, as after
textual inversion. In a diffusers pipeline the config is that of the text encoder beside the
tokenizer's folder.

Why it matters: The pooled vector of a text that holds such a token ignores all that follows it.

Fix: Set `eos_token_id` to the tokenizer's own.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import path_of
from catalog.checks.advice.fixes import advice, fix_by
from catalog.checks.rule import rule
from catalog.core.edits import SetValue
from catalog.core.model import Diagnostic
from catalog.core.wording import agree, shown_tokens
from catalog.loaders.configs import model_types
from catalog.loaders.facts import ModelFacts

_LEGACY_EOS_ID = 2


@rule("warning", fixable="safe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    network, eos_id = model.architecture, model.role_id("eos")
    if network is None or not network.is_among(model_types.POOL_AT_HIGHEST_ID):
        return
    if eos_id is None or network.text.get("eos_token_id") != _LEGACY_EOS_ID:
        return
    above = [listed.token for listed in model.tokenizer.listed if listed.id > eos_id]
    base = model.tokenizer.vocabulary
    if not above and base and base.end > eos_id + 1:
        above = base.tokens[-1:]
    if not above:
        return
    key = network.key_of("eos_token_id")
    if eos_id == _LEGACY_EOS_ID:
        fix = advice(
            "give eos an id other than 2 before training, or pool at its position yourself"
        )
    else:
        fix = fix_by(model, [SetValue(network.file, path_of(key), eos_id)], "safe")
    yield Diagnostic(
        file=network.file,
        key=key,
        message=(
            f"{key} is 2, so the model treats the highest id in a text as its end. But "
            f"{shown_tokens(above)} {agree(len(above), 'has a higher id', 'have higher ids')} "
            f"than eos, which is {model.shown_id(eos_id)}, so a text that contains such a token "
            "is pooled at the wrong position."
        ),
        **fix,
    )
