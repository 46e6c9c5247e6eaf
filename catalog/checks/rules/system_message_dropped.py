"""A system message vanishes from the prompt without an error.

Renders chats that start with a system message, and looks for its text. A template that raises an
error for it does not count, since the caller then knows. It is only `info` if the message reaches
every prompt and vanishes only from a finished conversation, as in Mistral's templates.

Why it matters: The model never sees its instructions, and nothing says so.

Fix: Have the template write the system message, or refuse it with `raise_exception`. Until then,
put the instructions in the first user message.
"""

from collections.abc import Iterator

from catalog.checks.analysis.chats import Chat, working_chats
from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probes import QUESTION, SYSTEM

_WHEN = {
    "system": "",
    "white space": " once the chat has a second question",
    "system and tools": " when there are tools",
    "system and answer": " from a chat that ends with an answer, as training chats do",
}


@rule("warning", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in working_chats(model):
        if (probe := next((name for name in _WHEN if _drops(chat, name)), None)) is None:
            continue
        prompt = chat.probed.prompt(probe) or ""
        yield Diagnostic(
            **chat.place,
            message=(
                f"The {chat.title} drops the system message{_WHEN[probe]}, without an error. A "
                "sample chat that has one begins with "
                f"{excerpt(prompt, 0, prompt.find(QUESTION) + len(QUESTION))}."
            ),
            fix=(
                "have the template write the system message, or put its text into the first user "
                "message"
            ),
            severity="info" if probe == "system and answer" else "warning",
            evidence=evidence(probe),
        )


def _drops(chat: Chat, probe: str) -> bool:
    if probe == "system and tools" and not chat.gets_tools:
        return False
    prompt = chat.probed.prompt(probe) or ""
    # A template that wants the user's content as parts may want this one as a string.
    either = prompt + (chat.probed.as_written[probe].text or "")
    return QUESTION in prompt and max(SYSTEM.split(), key=len) not in either.lower()
