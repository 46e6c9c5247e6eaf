"""A chat template takes too much time or memory to render a short conversation.

Templates are rendered with limits on their steps, depth, time, memory and output, which no template
in use comes near. This one was stopped at such a limit, so its prompts are unknown and the other
rules about prompts leave it alone.

Why it matters: transformers sets no such limits, so formatting a chat may hang the program or use
up its memory.

Fix: Do not use the template before you have read it. Look for a loop or a macro that never ends.
"""

from collections.abc import Iterator

from catalog.checks.analysis.chats import every_chat, runaway
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import quoted_message
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probes import PROBES


@rule("warning")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in every_chat(model):
        if chat.probed.syntax_error or (found := runaway(chat.probed)) is None:
            continue
        probe, failure = found
        yield Diagnostic(
            **chat.place,
            line=None if chat.key else failure.line,
            message=(
                f"The {chat.title} hit a limit of tokcat's sandbox on a conversation with "
                f"{PROBES[probe].description}: {quoted_message(failure.cause)}. transformers has "
                "no such limit, and may hang or run out of memory."
            ),
            fix=f"read the template in {chat.template.source} before anything renders it",
            hides="templates",
        )
