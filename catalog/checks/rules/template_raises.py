"""A chat template parses, but raises an error for ordinary conversations.

Renders each template for a few plain chats. It is an error if no request for an answer gives a
prompt, and a warning if a mistake such as an undefined name spoils only some, for example those
with an earlier answer. A template may refuse a system message or an order of roles with
`raise_exception`. One that needs what the sample conversations lack, such as audio or a variable of
its own, is reported by `not-checked`. The template named `tool_use` is always given tools.

Why it matters: The tokenizer loads, but `apply_chat_template` fails, and with it every chat server.

Fix: Correct the template, or copy it again from its source.
"""

from collections.abc import Iterator

from catalog.checks.analysis.chats import every_chat
from catalog.checks.analysis.refusals import refusal_of
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence, joined, quoted_message
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probes import PROBES


@rule("error", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in every_chat(model):
        if (refusal := refusal_of(model, chat)) is None or refusal.needs_more:
            continue
        line, absent = refusal.failure.line, refusal.absent_tokens
        which = f"a conversation with {PROBES[refusal.probe].description}"
        message = (
            f"The {chat.title} raises an error{f' at line {line}' if line else ''} for "
            f"{'every ordinary request' if refusal.is_total else which}: "
            f"{quoted_message(refusal.failure.cause)}."
        )
        fix = f"correct {f'line {line} of ' if line else ''}the template in {chat.template.source}"
        if absent:
            message += f" It uses {joined(absent)}, which the tokenizer lacks."
            fix = f"set {joined(absent)}, or correct the template"
        yield Diagnostic(
            **chat.place,
            line=None if chat.key else line,
            message=message,
            fix=fix,
            severity="error" if refusal.is_total else "warning",
            evidence=evidence(refusal.probe, refusal.is_total),
            hides="templates" if refusal.is_total else None,
        )
