"""A chat template gives a prompt, but leaves out what the user said.

Fires when no sample conversation's question reaches the prompt, as a string or as a list of parts,
and the template never reads `messages` or their `content`. The name of a format, such as `chatml`,
in place of a template does this, and so does a template for ShareGPT's `from` and `value`. One that
reads the content only of other roles or of other kinds of part is reported by `not-checked`.

Why it matters: Every request gives the same prompt, and no error is raised.

Fix: Write the model's real template there, or have it read each message's `content`.
"""

from collections.abc import Iterator

from catalog.checks.analysis.chats import every_chat
from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.analysis.refusals import loses_every_question, reads_messages
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts


@rule("warning", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in every_chat(model):
        if loses_every_question(chat.probed) and not reads_messages(chat.probed):
            yield Diagnostic(
                **chat.place,
                message=(
                    f"The {chat.title} leaves out the user's message. The whole prompt for a "
                    f"question is {excerpt(chat.probed.prompt('question') or '')}."
                ),
                fix=f"have the template in {chat.template.source} write each message's content",
            )
