"""The chat template ignores `add_generation_prompt`, although its answers have a header.

Renders a question with and without `add_generation_prompt`. It is a warning if both lack the header
that comes before an answer. It is only `info` if the header is always written, even after the last
answer, as in the first templates of Llama 3. Formats such as `[INST] … [/INST]`, whose answers have
no header of their own, are not reported, and so are embedding and reward models.

Why it matters: Without the header the model may go on with the user's turn, or write the header
itself. With one too many, each training text ends in an empty turn.

Fix: End the template with the assistant's header, inside `{% if add_generation_prompt %}`.
"""

from collections.abc import Iterator

from catalog.checks.analysis.chats import working_chats, writes_answers
from catalog.checks.analysis.excerpts import excerpt, excerpt_from
from catalog.checks.analysis.headers import missing_header
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probes import ANSWER, QUESTION


@rule("warning", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in working_chats(model):
        if (header := missing_header(chat.probed)) and writes_answers(model):
            ending = excerpt_from(chat.probed.prompt("question") or "", QUESTION)
            yield Diagnostic(
                **chat.place,
                message=(
                    f"The {chat.title} ignores add_generation_prompt. The prompt for a sample "
                    f"chat ends with {ending}, without the {excerpt(header)} that comes before "
                    "every answer."
                ),
                fix=f"have the template end with {excerpt(header)} if add_generation_prompt is set",
                evidence=evidence(header),
            )
        elif (header := chat.probed.forced_header) and writes_answers(model):
            ending = excerpt_from(chat.probed.prompt("answer") or "", ANSWER)
            yield Diagnostic(
                **chat.place,
                message=(
                    f"The {chat.title} starts another answer even if add_generation_prompt is "
                    f"false, so a sample chat rendered for training ends with {ending}."
                ),
                fix=f"write {excerpt(header)} at the end only if add_generation_prompt is set",
                severity="info",
                evidence=evidence(header, "always"),
            )
