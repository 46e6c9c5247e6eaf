"""The generation prompt differs from the header that the template puts before an answer.

Renders a question with `add_generation_prompt`, and again with its answer. The first text should be
the start of the second. Official reasoning models open a `<think>` block that a finished turn
lacks, so that is only `info`, as is a difference in white space. It is a warning if the two have
different headers, unless a finished turn's header only repeats the role of its message.

Why it matters: The model is asked in a form that it was not trained on. A trainer that finds the
answer by cutting off the prompt masks the wrong tokens.

Fix: Write the same header in both places. For a reasoning model, train on answers that have their
reasoning, with a template that keeps it.
"""

from collections.abc import Iterator

from catalog.checks.analysis.chats import working_chats, writes_answers
from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.analysis.headers import is_about_reasoning, missing_header, parting
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probes import ANSWER, QUESTION


@rule("warning", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in working_chats(model):
        parted = parting(chat.probed)
        if not (parted and parted.in_prompt and writes_answers(model)):
            continue
        if missing_header(chat.probed):
            continue
        shared, asked, trained = parted
        is_at_the_end = QUESTION in shared
        lead = shared.rpartition(QUESTION)[2] if is_at_the_end else ""
        reasons = is_about_reasoning(asked + trained)
        both_have_words = asked.strip() and trained.strip() and asked.split() != trained.split()
        # Data that calls the role as the generation prompt does, such as `model`, then agrees.
        repeats_role = (
            "assistant" in trained.lower() and "assistant" not in chat.template.text.lower()
        )
        is_other_header = is_at_the_end and both_have_words and not (reasons or repeats_role)
        yield Diagnostic(
            **chat.place,
            message=(
                f"With the {chat.title}, the prompt for a sample chat ends with "
                f"{excerpt(lead + asked)}, but the same chat with its answer has "
                f"{excerpt(lead + trained + ANSWER.split()[0])} there. So the model is prompted "
                "with a different text than it would be trained on."
            ),
            fix=(
                "none is needed for inference; to fine-tune, use a template whose answers start "
                "as the prompt ends"
                if reasons
                else "make the generation prompt the same as the start of a finished answer"
            ),
            severity="warning" if is_other_header else "info",
            evidence=evidence(asked, trained),
        )
