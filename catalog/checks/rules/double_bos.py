"""Both the chat template and the tokenizer add a bos token at the start.

Fires when the prompt for a question begins with the bos token, and encoding adds one too, in either
version of transformers. The official Llama, Gemma and Mistral folders are like this, so it is only
`info`. A bos token that is written only between turns does not count.

Why it matters: Code that renders the template to a string and then encodes it feeds the model two
bos tokens. `apply_chat_template` with `tokenize=True` gives one.

Fix: Pass `add_special_tokens=False` when encoding a rendered chat. Do not take the token out of the
template, which other callers rely on.
"""

from collections.abc import Iterator

from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import shown
from catalog.loaders.facts import ModelFacts


@rule("info", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    bos = model.role_token("bos")
    if not bos or not model.may_add(model.roles["bos"]):
        return
    for template, probed in model.templates:
        if probed.starts_with_bos(bos):
            yield Diagnostic(
                file=template.source,
                key=model.template_key(template),
                message=(
                    f"The chat template starts with {shown(bos)}, and the tokenizer adds it as "
                    "well. A chat that is rendered to text and then encoded begins with two bos "
                    "tokens."
                ),
                fix="encode rendered chats with add_special_tokens=False; keep the template as is",
            )
            return
