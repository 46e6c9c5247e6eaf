"""The chat templates that the rules about prompts can judge, and what those rules share."""

import re
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from catalog.core.chat import DEFAULT_TEMPLATE, TOOL_TEMPLATE
from catalog.core.tokenizer import Template
from catalog.core.wording import shown
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probed import ProbedTemplate
from catalog.loaders.templates.probes import PROBES, QUESTION
from catalog.loaders.templates.prompts import template_for
from catalog.loaders.templates.sandbox import Failure

Fact = TypeVar("Fact")

ORDINARY_PROMPTS = ("question", "system", "second question", "white space", "parts")
"""The probes that are like a plain request to a chat model."""
ORDINARY_CHATS = (*ORDINARY_PROMPTS, "answer", "system and answer", "second answer")

_SCORES_OR_EMBEDS = re.compile(r"embed|retriev|rerank|reward", re.IGNORECASE).search


class Chat(NamedTuple):
    """One template, with what it writes for the conversations that it is meant for."""

    template: Template
    probed: ProbedTemplate
    key: str | None
    gets_tools: bool
    """Whether transformers picks it for a conversation with tools."""

    @property
    def title(self) -> str:
        """What a message calls it, after "the"."""
        name = "" if self.template.name == DEFAULT_TEMPLATE else f" {shown(self.template.name)}"
        return f"chat template{name} in {self.template.source}"

    @property
    def place(self) -> dict[str, Any]:
        """The file and the key of a finding about it."""
        return {"file": self.template.source, "key": self.key}


def once_per_template(find: Callable[[ProbedTemplate], Fact]) -> Callable[[ProbedTemplate], Fact]:
    """Keep a function's answer for as long as the probes are kept, since models share templates."""
    known: WeakKeyDictionary[ProbedTemplate, Fact] = WeakKeyDictionary()

    @wraps(find)
    def cached(probed: ProbedTemplate) -> Fact:
        if probed not in known:
            known[probed] = find(probed)
        return known[probed]

    return cached


def every_chat(model: ModelFacts) -> Iterator[Chat]:
    """Yield each template, the default first. One text under several names comes once."""
    if not model.templates:
        return
    picked = template_for(model.tokenizer.templates, PROBES["tools"].conversation)
    for_tools = picked and picked.text
    seen = set()
    for template, probed in model.templates:
        if template.text in seen:
            continue
        seen.add(template.text)
        if template.name == TOOL_TEMPLATE and not (probed.syntax_error or runaway(probed)):
            probed = probed.with_tools
        yield Chat(template, probed, model.template_key(template), template.text == for_tools)


def working_chats(model: ModelFacts) -> Iterator[Chat]:
    """Yield the templates that format a chat. Of the others, one finding says all there is."""
    return (chat for chat in every_chat(model) if _formats_chats(chat.probed))


@once_per_template
def _formats_chats(probed: ProbedTemplate) -> bool:
    if probed.syntax_error or runaway(probed):
        return False
    return any(QUESTION in (probed.prompt(name) or "") for name in ORDINARY_PROMPTS)


@once_per_template
def runaway(probed: ProbedTemplate) -> tuple[str, Failure] | None:
    """Return the first probe on which the template passes a limit of the sandbox, and how."""
    for name, result in (*probed.as_written.items(), *probed.results.items()):
        if result.failure and result.failure.kind == "ran away":
            return name, result.failure
    return None


def writes_answers(model: ModelFacts) -> bool:
    """Return false for a model that only reads chats, such as an embedding or a reward model."""
    return model.may_generate and not any(map(_SCORES_OR_EMBEDS, model.names))


def stop_texts(model: ModelFacts) -> set[str]:
    """Return the tokens at which some runtime stops."""
    listed = map(model.token_at, model.stop_ids.ids if model.stop_ids else ())
    in_runtimes = (stop.token for stop in model.tokenizer.stop_tokens)
    return set(filter(None, (*listed, *in_runtimes, model.role_token("eos"))))


def knows_its_stops(model: ModelFacts) -> bool:
    """Return whether the files list the stop ids, and each is a known token."""
    if model.gguf:
        return True
    stop = model.stop_ids
    return bool(stop and not model.custom_code and all(map(model.token_at, stop.ids)))
