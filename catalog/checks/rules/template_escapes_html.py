"""The chat template writes HTML entities, such as `&#34;` for a quote, into the prompt.

Renders a few sample conversations, and looks for entities that neither they nor the template's
source hold. The usual cause is a value marked `| safe` that is joined to a string with `+`: Jinja
then escapes the other side. The filter `escape` and `{% autoescape %}` do it too.

Why it matters: The model gets broken JSON or markers, unlike those that it was trained on.

Fix: Take `| safe` out, which does nothing else in a chat template, or join with `~`.
"""

import re
from collections.abc import Iterator

from catalog.checks.analysis.chats import once_per_template, working_chats
from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probed import ProbedTemplate
from catalog.loaders.templates.probes import PROBES

# These are all that Jinja writes.
_ENTITIES = ("&#34;", "&#39;", "&lt;", "&gt;", "&amp;")
_SAFE = re.compile(r"\|\s*safe\b")


@rule("warning", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in working_chats(model):
        for probe, quoted in _escaped(chat.probed):
            if PROBES[probe].conversation.tools and not chat.gets_tools:
                continue
            yield Diagnostic(
                **chat.place,
                message=(
                    f"The {chat.title} escapes text as HTML. For a conversation with "
                    f"{PROBES[probe].description} it writes {quoted}."
                ),
                fix=(
                    "take `| safe` out of the template, since + then escapes what is joined to it"
                    if _SAFE.search(chat.template.text)
                    else (
                        "take the escaping out of the template, unless the model was trained that "
                        "way"
                    )
                ),
                causes=frozenset({Cause("rule", "template-escapes-html")}),
            )
            break


@once_per_template
def _escaped(probed: ProbedTemplate) -> list[tuple[str, str]]:
    """Return each probe whose prompt has an entity, with the text around the first."""
    entities = [entity for entity in _ENTITIES if entity not in probed.bound.text]
    found = []
    for probe, result in probed.results.items():
        text = result.text or ""
        if places := [at for entity in entities if (at := text.find(entity)) >= 0]:
            found.append((probe, excerpt(text, min(places) - 8, min(places) + 36)))
    return found
