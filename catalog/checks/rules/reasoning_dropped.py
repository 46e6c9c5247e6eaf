"""The chat template removes the reasoning even from the last answer.

Renders a chat whose last answer has a `<think>` block, or a similar block whose closing tag the
template names, and looks for the reasoning. Official reasoning models remove it, so this is only
`info`. Removing it from earlier answers alone is usual, and does not count.

Why it matters: Fine-tuning on the template's output never sees the reasoning in the data, and
teaches the model to answer without any.

Fix: None is needed for inference. To fine-tune, use a template that keeps the last answer whole.
"""

import re
from collections.abc import Iterator

from catalog.checks.analysis.chats import once_per_template, working_chats, writes_answers
from catalog.checks.analysis.excerpts import excerpt_from
from catalog.checks.rule import rule
from catalog.core.chat import Conversation
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probed import ProbedTemplate
from catalog.loaders.templates.probes import ANSWER, QUESTION, REASONING

_CLOSING_TAG = re.compile(r"[<\[◁]/[\w:]{0,20}(?:think|thought|reason)\w{0,20}[>\]▷]", re.I | re.A)
_MOST_TAGS = 3


@rule("info", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in working_chats(model):
        if not (found := _cut_block(chat.probed)) or not writes_answers(model):
            continue
        tag, prompt = found
        has_field = chat.probed.handling("reasoning_content") == "kept"
        yield Diagnostic(
            **chat.place,
            message=(
                f"The {chat.title} removes the {tag.replace('/', '')} block even from the last "
                f"answer: a sample chat is left with {excerpt_from(prompt, QUESTION, ANSWER)}. "
                "Fine-tuning never sees that reasoning."
            ),
            fix="none is needed for inference; to fine-tune, "
            + ("give it as reasoning_content" if has_field else "use a template that keeps it"),
        )
        return


@once_per_template
def _cut_block(probed: ProbedTemplate) -> tuple[str, str] | None:
    """Return the closing tag of a block that is cut, and the prompt that is left."""
    prompts = {"</think>": probed.prompt("reasoning")}
    for tag in list(dict.fromkeys(_CLOSING_TAG.findall(probed.bound.text)))[:_MOST_TAGS]:
        if tag not in prompts:
            answer = f"{tag.replace('/', '')}{REASONING}{tag}{ANSWER}"
            chat = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": answer}]
            prompts[tag] = probed.render(Conversation(chat, generation_prompt=False)).text
    cut = ((tag, p) for tag, p in prompts.items() if p and ANSWER in p and REASONING not in p)
    return next(cut, None)
