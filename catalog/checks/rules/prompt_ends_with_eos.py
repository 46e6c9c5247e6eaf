"""Encoding appends the eos token to every text, although the model is to continue it.

Fires for a model or an adapter that generates text, if llama.cpp or some version of transformers
puts eos after a text. Fine-tuning scripts set `add_eos_token`, and saving keeps it. Encoders,
translation models, models whose name says that they embed texts, and classes that always append
eos, such as T5's, are not reported.

Why it matters: Each prompt looks finished, so the model starts a new document or writes nothing.

Fix: Unless it is an embedding model, turn `add_eos_token` off and take eos out of the
post-processor.
"""

import re
from collections.abc import Iterator

from catalog.checks.advice.wrapping import set_wrapping
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.wording import shown
from catalog.loaders.facts import ModelFacts

_EMBEDS = re.compile(r"embed|retriev", re.IGNORECASE)


@rule("warning", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    eos = model.roles.get("eos")
    if not (eos and eos.token and model.continues_text) or _always_appends(model):
        return
    if any(map(_EMBEDS.search, model.names)) or not (loaders := model.who_adds(eos)):
        return
    saved, key = model.folder.tokenizer_json, model.setting_key("add_eos_token")
    is_saved_only = saved and not model.settings.get(key)
    yield Diagnostic(
        file=saved.name if saved and is_saved_only else model.settings_file,
        key="post_processor" if is_saved_only else key,
        message=(
            f"In {loaders}, encoding puts the eos token {shown(eos.token)} after every "
            "text. A prompt then looks finished, and the model does not continue it."
        ),
        causes=frozenset({Cause("key", key)}),
        **set_wrapping(model, eos, adds=False, before="unless this is an embedding model, "),
    )


def _always_appends(model: ModelFacts) -> bool:
    if gguf := model.loaders.llama_cpp:
        return "eos" in gguf.kind.adds
    return bool(model.class_ and model.class_.wraps and model.class_.wraps[1])
