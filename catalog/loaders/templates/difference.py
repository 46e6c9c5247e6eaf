"""Finds the first probe for which two templates give different prompts."""

from typing import NamedTuple

from catalog.core.chat import Conversation
from catalog.loaders.templates.probed import ProbedTemplate, why_no_prompt, why_unbound
from catalog.loaders.templates.probes import PROBES, in_parts
from catalog.loaders.templates.sandbox import Rendered


class Difference(NamedTuple):
    description: str
    """What the conversation holds, to follow "a conversation with"."""
    conversation: Conversation
    a: Rendered
    b: Rendered


def first_difference(a: ProbedTemplate, b: ProbedTemplate) -> Difference | None:
    """Return the simplest probe that is proved to differ. If none is, ask `why_not_compared`."""
    if a.bound.unknown != b.bound.unknown:
        return None
    for name, (description, conversation) in PROBES.items():
        results = a.as_written[name], b.as_written[name]
        if a.needs_parts and b.needs_parts:
            results, conversation = (a.results[name], b.results[name]), in_parts(conversation)
        are_known = all(not r.failure or r.failure.kind == "raised" for r in results)
        if are_known and results[0].text != results[1].text:
            return Difference(description, conversation, *results)
    return None


def why_not_compared(a: ProbedTemplate, b: ProbedTemplate) -> str | None:
    """Return why two templates without a first difference may still differ on a probe."""
    if obstacle := a.obstacle or b.obstacle:
        return why_no_prompt(obstacle)
    return why_unbound(a.bound) or why_unbound(b.bound)
