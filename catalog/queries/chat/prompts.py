"""Renders one conversation for many models, once for each distinct template."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from catalog.core.chat import Conversation
from catalog.core.tokenizer import Template
from catalog.core.wording import joined, shown
from catalog.loaders.templates.probed import why_no_prompt, why_unbound
from catalog.loaders.templates.probes import PROBES
from catalog.loaders.templates.prompts import BoundTemplate, bind, template_for
from catalog.loaders.templates.sandbox import Rendered
from catalog.queries.chat.models import ChatModel
from catalog.records import Prompt

NO_TEMPLATE = "it has no chat template"


class Prompted(NamedTuple):
    """A model's answer, with what is needed to find its tokens."""

    model: ChatModel
    prompt: Prompt
    bound: BoundTemplate | None = None
    rendered: Rendered = Rendered()


def prompts(
    models: Sequence[ChatModel], conversation: Conversation, name: str | None, now: datetime
) -> list[Prompted]:
    @cache
    def render(bound: BoundTemplate) -> Rendered:
        # The limits grow with the input, so a short one goes first to stop a runaway sooner.
        return bound.render([PROBES["question"].conversation, conversation], now)[1]

    def prompt_of(model: ChatModel) -> Prompted:
        if (template := _chosen(model.templates, conversation, name)) is None:
            problem = model.problem or _why_none_is_chosen(model.templates, name)
            return Prompted(model, Prompt(model.name, None, problem, stale=model.stale))
        bound = bind(template.text, model.roles)
        unknown = tuple(each for each in bound.unknown if each not in conversation.variables)
        why_unknown = why_unbound(bound._replace(unknown=unknown))
        rendered = Rendered() if why_unknown else render(bound)
        why_none = why_no_prompt(rendered.failure) if rendered.failure else why_unknown
        found = Prompt(
            model.name, rendered.text, why_none, template.name, template.source, model.stale
        )
        return Prompted(model, found, bound, rendered)

    return list(map(prompt_of, models))


def _chosen(
    templates: Sequence[Template], conversation: Conversation, name: str | None
) -> Template | None:
    if name is None:
        return template_for(templates, conversation)
    return next((template for template in templates if template.name == name), None)


def _why_none_is_chosen(templates: Sequence[Template], name: str | None) -> str:
    if not templates:
        return NO_TEMPLATE
    names = joined(shown(template.name) for template in templates)
    if name is None:
        return f"it has no default chat template, so one must be named: {names}"
    return f"it has no chat template named {shown(name)}, only {names}"
