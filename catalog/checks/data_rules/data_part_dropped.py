"""The chat template leaves out a part of a row.

Looks in each rendered row for its system message, its tools, its tool calls and their results, its
reasoning, and the text of each other message. A text that the template only rewrites is not
reported: it counts as dropped only if a different text in its place is left out too. Reasoning
inside a row's `prompt` does not count, since it is dropped at inference too. Each kind of part has
its own finding.

Why it matters: The model is never trained on that part. Where a tool call is dropped, it learns to
say nothing and then to use a result that it never asked for.

Fix: Train with a template that writes the part, or move it into a text that the template keeps.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow

_OTHER_TEMPLATE = "train with a template that writes"
_WHAT_AND_FIX = {
    "system": (
        "a system message",
        f"move it to the start of the first user message, or {_OTHER_TEMPLATE} it",
    ),
    "tools": (
        "the list of tools",
        f"{_OTHER_TEMPLATE} tools, or describe them in the first user message and remove `tools`",
    ),
    "tool_calls": (
        "the assistant's tool calls",
        f"{_OTHER_TEMPLATE} tool_calls, or move each call into its message's content",
    ),
    "tool_results": (
        "a tool's result",
        f"{_OTHER_TEMPLATE} tool messages, or give each result as a user message",
    ),
    "reasoning": (
        "the assistant's reasoning",
        f"{_OTHER_TEMPLATE} it. If the template drops only the reasoning of earlier turns, make "
        "one row for each answer, with the turns before it as its prompt",
    ),
    "text": (
        "the text of a message",
        f"{_OTHER_TEMPLATE} it. Some templates drop the content of a message that has a tool "
        "call, and some read content only as a list of parts",
    ),
}


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    for part, text in row.dropped.items():
        yield Fault(partial(_example, part, text), part)


def _example(part: str, text: str) -> str:
    lead = {"tools": "the tool ", "tool_calls": "the call of "}.get(part, "")
    return f"{lead}{excerpt(text)} is not in the rendered text"


@data_rule("warning", find, follows=("data-unknown-role",))
def check(fault: FileFault) -> Iterator[Diagnostic]:
    what, fix = _WHAT_AND_FIX[fault.kind]
    yield fault.diagnostic(f"the chat template drops {what}", fix)
