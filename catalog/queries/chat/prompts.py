"""Renders one conversation for many models, once for each distinct template."""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from catalog.core.chat import ChatFormat, Conversation, Message
from catalog.core.json_values import as_mapping
from catalog.core.repairs import Repair
from catalog.core.tokenizer import Template
from catalog.core.wording import joined, shown
from catalog.loaders.templates.probed import why_no_prompt, why_unbound
from catalog.loaders.templates.probes import PROBES
from catalog.loaders.templates.prompts import BoundTemplate, bind, template_for
from catalog.loaders.templates.sandbox import Rendered
from catalog.queries.chat.models import ChatModel
from catalog.records import Prompt

_HAS_MARK = "the template's file starts with a byte order mark, which transformers keeps"
_CUT_OFF_ON_READING = (Repair.MARKDOWN_FENCE, Repair.TEXT_ABOVE, Repair.TRAILING_NUL)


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

    @cache
    def unmet_need(format: ChatFormat) -> str | None:
        return _unmet_need(format, conversation.messages)

    def prompt_of(model: ChatModel) -> Prompted:
        if (template := _chosen(model.templates, conversation, name)) is None:
            problem = model.problem or _why_none_is_chosen(model.templates, name)
            return Prompted(model, Prompt(model.name, None, problem, stale=model.stale))
        bound, why_none = _as_saved(model, template, conversation)
        has_mark = len(bound.text) > len(template.text)
        rendered = Rendered() if why_none else render(bound)
        found = Prompt(
            model.name,
            rendered.text,
            why_no_prompt(rendered.failure) if rendered.failure else why_none,
            template.name,
            template.source,
            model.stale,
            _HAS_MARK if has_mark else unmet_need(template.format),
        )
        return Prompted(model, found, bound, rendered)

    return list(map(prompt_of, models))


def template_or_why_none(
    model: ChatModel, conversation: Conversation, name: str | None
) -> BoundTemplate | str:
    if (template := _chosen(model.templates, conversation, name)) is None:
        return model.problem or _why_none_is_chosen(model.templates, name)
    bound, why_none = _as_saved(model, template, conversation)
    return why_none or bound


def _as_saved(
    model: ChatModel, template: Template, conversation: Conversation
) -> tuple[BoundTemplate, str | None]:
    """Return a template as transformers reads it, and why it gives no prompt if it gives none."""
    repairs = model.repairs.get(template.source, "") if template.source.endswith(".jinja") else ""
    # transformers reads a Jinja file as plain UTF-8, and so keeps its byte order mark.
    has_mark = Repair.BYTE_ORDER_MARK in repairs and "UTF" not in repairs
    bound = bind("\ufeff" * has_mark + template.text, model.roles)
    unknown = tuple(each for each in bound.unknown if each not in conversation.variables)
    why_unset = why_unbound(bound._replace(unknown=unknown))
    return bound, _why_not_as_saved(template, repairs) or why_unset


def _chosen(
    templates: Sequence[Template], conversation: Conversation, name: str | None
) -> Template | None:
    if name is None:
        return template_for(templates, conversation)
    return next((template for template in templates if template.name == name), None)


def _why_not_as_saved(template: Template, repairs: str) -> str | None:
    if not (cut := [repair for repair in _CUT_OFF_ON_READING if repair in repairs]):
        return None
    return (
        f"{shown(template.source)} has more than the template in it ({joined(cut)}), and "
        "transformers would put that into the prompt. `tokcat check` says how to repair it"
    )


def _unmet_need(format: ChatFormat, messages: Sequence[Message]) -> str | None:
    if format.needs_parts and any(isinstance(each.get("content"), str) for each in messages):
        return 'the template reads content only as parts: [{"type": "text", "text": "…"}]'
    lists = (each["tool_calls"] for each in messages if isinstance(each.get("tool_calls"), list))
    functions = (as_mapping(as_mapping(call).get("function")) for calls in lists for call in calls)
    if format.needs_string_arguments and any(
        isinstance(function.get("arguments"), dict) for function in functions
    ):
        return "the template takes a tool call's arguments only as a JSON string"
    return None


def _why_none_is_chosen(templates: Sequence[Template], name: str | None) -> str:
    if not templates:
        return "it has no chat template"
    names = joined(shown(template.name) for template in templates)
    if name is None:
        return f"it has no default chat template, so pick one with --template: {names}"
    return f"it has no chat template named {shown(name)}, only {names}"
