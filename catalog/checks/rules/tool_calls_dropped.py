"""An assistant's tool calls vanish from the prompt without an error.

Renders a call and its result with the template that transformers picks when there are tools, and
looks for the call's arguments. Many plain templates read only a message's `content`, so that is
only `info`. It is a warning if the template shows the model its tools, and so invites the calls
that it then loses. A template that raises an error for a call or a result does not count.

Why it matters: The model sees an empty turn and then a result that it never asked for. Fine-tuning
on such data teaches it to say nothing where it should call a tool.

Fix: Use a template that writes `tool_calls`, or write each call into the message's `content`.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from catalog.checks.analysis.chats import once_per_template, working_chats, writes_answers
from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probed import ProbedTemplate
from catalog.loaders.templates.probes import PROBES, QUESTION, TOOL_ARGUMENT
from catalog.loaders.templates.turns import between


@rule("warning", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in working_chats(model):
        probed = chat.probed
        if not chat.gets_tools or probed.handling("tool_calls") != "dropped":
            continue
        if not writes_answers(model):
            continue
        shows_tools, unless = probed.handling("tools") == "kept", _form_that_is_kept(probed)
        yield Diagnostic(
            **chat.place,
            message=(
                f"The {chat.title} "
                f"{'shows the model its tools, but ' if shows_tools else ''}drops an assistant's "
                f"tool_calls{f' unless {unless}' if unless else ''}. A turn with a tool call is "
                f"rendered as {excerpt(_empty_turn(probed))}."
            ),
            fix=(
                f"{'' if shows_tools else 'none is needed if you do not use tools; otherwise '}use "
                "a template that writes tool_calls, or write each call into the message's content"
            ),
            severity="warning" if shows_tools and not unless else "info",
        )


def _empty_turn(probed: ProbedTemplate) -> str:
    tail = between(probed.prompt("tool call") or probed.prompt("tool result"), QUESTION, None) or ""
    return tail[max(tail.find(probed.assistant_start or ""), 0) :]


@once_per_template
def _form_that_is_kept(probed: ProbedTemplate) -> str | None:
    if probed.needs_string_arguments:
        return "the arguments are a JSON string"
    if "tool_calls" not in probed.bound.text or probed.needs_parts:
        return None
    conversation = PROBES["tool result"].conversation
    messages = [{**each, "content": each["content"] or None} for each in conversation.messages]
    prompt = probed.render(replace(conversation, messages=messages)).text
    return "the message has no content" if TOOL_ARGUMENT in (prompt or "") else None
