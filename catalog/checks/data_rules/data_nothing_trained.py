"""A row has no token to train on.

Fires where a row is truncated before the first token to train on, where every label is masked, and
where a row has no answer or only empty ones. It is an error if that is so in every row of a file.

Why it matters: The row teaches nothing, or only to stop at once. TRL silently drops a row that is
wholly masked, and other trainers get a loss of zero or NaN from it.

Fix: Raise the maximum length, shorten the prompts, or remove the rows.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.advice.lengths import length_advice
from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.dataset import Chat, Sample, Text
from catalog.core.model import Diagnostic
from catalog.core.training import Fed, FedRow


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    for fed in row.sequences:
        if _is_empty(fed.sample):
            yield Fault(partial(_why_empty, fed), "empty")
        elif fed.trained is not None and not fed.trained:
            yield Fault(partial(_all_masked, fed), "masked", fed.trained_by)
        elif fed.trained and not training.is_kept(fed.trained[0][0]):
            yield Fault(partial(_late_start, fed.trained[0][0]), "cut")


def _is_empty(sample: Sample) -> bool:
    if isinstance(sample, Text):
        return not sample.text[sample.prompt_length :].strip()
    if not isinstance(sample, Chat):
        return not sample.ids
    # A template may know the assistant by another name, such as `model`.
    answers = (
        message
        for message in sample.conversation.messages[sample.prompt_messages :]
        if message["role"] not in ("system", "developer", "user", "tool")
    )
    return not any(map(_says_something, answers))


def _says_something(value: object) -> bool:
    """Return whether a message, or a part of one, holds a text or a tool call."""
    if isinstance(value, str):
        return bool(value) and not value.isspace()
    if not isinstance(value, dict):
        return isinstance(value, list) and any(map(_says_something, value))
    if value.get("tool_calls") or value.get("type") not in (None, "text"):
        return True
    return any(_says_something(value[key]) for key in value if key not in ("role", "name", "type"))


def _why_empty(fed: Fed) -> str:
    if isinstance(fed.sample, Chat):
        return "it has no assistant message with a text or a tool call"
    return "its completion is empty" if fed.trained_by == "completion" else "it is empty"


def _all_masked(fed: Fed) -> str:
    return f"none of its {len(fed.ids)} tokens is trained on, according to the {fed.trained_by}"


def _late_start(start: int) -> str:
    return f"{start} tokens come before the first token to train on"


@data_rule(
    "error",
    find,
    follows=("data-unknown-role", "data-response-template-missing", "data-pair-equal"),
)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    severity = fault.error_if_in_every_row
    if fault.kind == "cut":
        what = f"nothing is trained on, because {fault.truncation} comes before the answer"
        yield fault.diagnostic(what, length_advice(fault), severity)
    elif fault.kind == "empty":
        yield fault.diagnostic(
            "there is no text to train on", "fill in or remove these rows", severity
        )
    else:
        fix = "remove these rows"
        if fault.found.subject == "labels":
            fix = "rebuild the labels so that only the prompt's are -100, or " + fix
        elif fault.found.subject == "generation blocks":
            fix = "train with a template whose generation blocks hold these answers, or " + fix
        yield fault.diagnostic("every token is masked, so nothing is trained on", fix, severity)
