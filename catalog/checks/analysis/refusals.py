"""Tells a template that raises by mistake from one that needs inputs which the probes lack."""

from typing import NamedTuple

from msgspec.structs import replace

from catalog.checks.analysis.chats import (
    ORDINARY_CHATS,
    ORDINARY_PROMPTS,
    Chat,
    once_per_template,
    runaway,
)
from catalog.core.chat import DEFAULT_TEMPLATE, TOOL_TEMPLATE
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probed import ProbedTemplate
from catalog.loaders.templates.probes import PROBES, QUESTION
from catalog.loaders.templates.sandbox import Failure

_STAND_INS = ("text", ["text"], {"name": "text"}, 1)
_SAID_BY_A_USER = ("question", "second question", "answer", "second answer")


class Refusal(NamedTuple):
    probe: str
    failure: Failure
    is_total: bool
    """Whether the template gives no prompt for any ordinary request."""
    needs_more: bool = False
    """Whether it seems to be made for other inputs than a plain chat."""
    absent_tokens: tuple[str, ...] = ()
    """The variables such as `bos_token` that it lacks, if it works once it has them."""


def refusal_of(model: ModelFacts, chat: Chat) -> Refusal | None:
    """Return how a template raises for ordinary chats, unless it only enforces their order."""
    if (found := _refusal(chat.probed)) is None:
        return None
    # Whoever asks for a template by name also gives it what it is for.
    is_special = chat.template.name not in (DEFAULT_TEMPLATE, TOOL_TEMPLATE)
    if is_special and found.is_total and not chat.probed.always_raises:
        return found._replace(needs_more=True)
    sees_tokens = model.is_folder and not model.custom_code
    if found.absent_tokens and (not sees_tokens or model.folder.cannot_see("tokenizer_config")):
        return found._replace(needs_more=True)
    return found


@once_per_template
def _refusal(probed: ProbedTemplate) -> Refusal | None:
    if probed.syntax_error or runaway(probed):
        return None
    failures = {name: probed.results[name].failure for name in ORDINARY_CHATS}
    raised = {name: f for name, f in failures.items() if f and f.kind == "raised"}
    is_total = raised.keys() >= set(ORDINARY_PROMPTS)
    suspects = ["question"] if is_total else [name for name in _SAID_BY_A_USER if name in raised]
    if not suspects:
        return None
    # Most templates raise for none of these, and need not be parsed again.
    from catalog.loaders.templates.demands import Demands

    demands = Demands(probed.bound.text)
    # No chat model refuses every chat that a user begins, unless it wants a system message first.
    refuses_users = len(suspects) == len(_SAID_BY_A_USER)
    if not is_total and (not refuses_users or demands.is_about_system(raised["question"].cause)):
        suspects = [name for name in suspects if not demands.is_deliberate(raised[name].cause)]
    if not suspects:
        return None
    name, failure = suspects[0], raised[suspects[0]]
    tokens = [v for v in demands.token_variables if v not in dict(probed.bound.tokens)]
    if _works_with(probed, name, tokens):
        return Refusal(name, failure, is_total, absent_tokens=tuple(tokens))
    # A reward model may insist on an answer to judge.
    judges = probed.prompt("answer") is not None and demands.is_deliberate(failure.cause)
    needs_more = (
        _works_with(probed, name, [*tokens, *demands.own_variables])
        or any(demands.asks_for_more(raised[n].cause) for n in (name, "parts") if n in raised)
        or (is_total and (judges or QUESTION in (probed.prompt("image") or "")))
    )
    return Refusal(name, failure, is_total, needs_more)


def _works_with(probed: ProbedTemplate, probe: str, variables: list[str]) -> bool:
    conversation = PROBES[probe].conversation
    tries = (replace(conversation, variables=dict.fromkeys(variables, v)) for v in _STAND_INS)
    return bool(variables) and any(QUESTION in (probed.render(each).text or "") for each in tries)


@once_per_template
def loses_every_question(probed: ProbedTemplate) -> bool:
    """Return whether the template gives prompts, but none that holds what the user said."""
    if probed.syntax_error or probed.obstacle or probed.prompt("question") is None:
        return False
    # Single words survive a template that changes the case of a message, or wraps its lines.
    word = max(QUESTION.split(), key=len)
    return not any(word in (result.text or "").lower() for result in probed.results.values())


def reads_messages(probed: ProbedTemplate) -> bool:
    return "messages" in probed.bound.text and "content" in probed.bound.text
