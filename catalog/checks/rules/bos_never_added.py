"""Encoding does not put the bos token in front of a text, although the model needs it.

Fires for a Gemma model if llama.cpp or some version of transformers adds no bos. For any other
model that continues text it is only `info`, and fires only if version 4 adds bos and version 5 does
not. It does not fire if a chat template begins with bos, since chats then have one.

Why it matters: A model that always saw bos in training writes worse without it, and Gemma writes
nonsense.

Fix: Have the post-processor of tokenizer.json add bos, and set `add_bos_token`.
"""

from collections.abc import Iterator

from catalog.checks.advice.wrapping import set_wrapping
from catalog.checks.causes import Report, unless_reported
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.wording import shown
from catalog.loaders.classes.traits import ARE_GEMMAS
from catalog.loaders.configs import model_types
from catalog.loaders.facts import ModelFacts


@rule(
    "warning",
    fixable="unsafe",
    needs=("files", "loading"),
    follows=("setting-contradicts-pipeline",),
)
def check(model: ModelFacts) -> Iterator[Report]:
    bos, key = model.roles.get("bos"), model.setting_key("add_bos_token")
    if not (bos and bos.token and model.continues_text) or model.role_id("bos") is None:
        return
    if any(probed.starts_with_bos(bos.token) for _, probed in model.templates):
        return
    without, working = model.who_adds(bos, adds=False), model.loaders.working
    # An adapter has no model type, so its class has to tell.
    model_type = model.tokenizer.model_type or ("gemma" if ARE_GEMMAS(model.choice.named) else None)
    needs_bos = model_type in model_types.NEED_BOS
    is_lost_in_5 = 4 in working and working[4].adds(bos)
    if not without or not (needs_bos or is_lost_in_5):
        return
    why = f"a {model_type} model needs it" if needs_bos else "transformers 4 does"
    found = Diagnostic(
        file=model.settings_file,
        key=key,
        message=(
            f"In {without}, encoding does not put the bos token {shown(bos.token)} before a "
            f"text, although {why}."
        ),
        severity="warning" if needs_bos else "info",
        **set_wrapping(model, bos, adds=True),
    )
    yield unless_reported(found, Cause("key", key))
