"""The token that stops an answer lies outside the template's `{% generation %}` block.

For a template with such blocks, renders finished chats and looks at the stop tokens between each
answer and the next message. It fires if none of them is inside a block. That happens when the block
closes too early, and when the stop token is the header of the next turn.

Why it matters: With `assistant_only_loss` or `return_assistant_tokens_mask`, only what the blocks
hold is trained, so the model does not learn to stop.

Fix: Write the stop token before `{% endgeneration %}`.
"""

import re
from collections.abc import Iterator

from catalog.checks.analysis.chats import Chat, knows_its_stops, stop_texts, working_chats
from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence, shown
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probes import ANSWER, SECOND_QUESTION, TOOL_ARGUMENT
from catalog.loaders.templates.sandbox import Rendered

# Each probe, with the assistant's text in it and the text of the message after that.
_TURNS = (
    ("answer", ANSWER, None),
    ("second answer", ANSWER, SECOND_QUESTION),
    ("tool call", TOOL_ARGUMENT, None),
)


@rule("warning", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for chat in working_chats(model):
        if found := next(_untrained_stops(model, chat), None):
            token, quoted = found
            yield Diagnostic(
                **chat.place,
                message=(
                    f"The {chat.title} writes the stop token {shown(token)} outside its "
                    f"{{% generation %}} block: a sample chat has {quoted}. Training on the "
                    "assistant's tokens alone never teaches the model to stop."
                ),
                fix=f"write {shown(token)} before {{% endgeneration %}}",
                evidence=evidence(token),
            )


def _untrained_stops(model: ModelFacts, chat: Chat) -> Iterator[tuple[str, str]]:
    for probe, own, following in _TURNS:
        result = chat.probed.results[probe]
        if not (result.generated and result.text and own in result.text):
            continue
        if probe == "tool call" and not chat.gets_tools:
            continue
        start = result.text.rfind(own) + len(own)
        end = result.text.find(following, start) if following else len(result.text)
        stops = _places(stop_texts(model), result.text, start, end)
        # If the stop ids are unknown, any marker that is trained may be one.
        others = (
            [] if knows_its_stops(model) else chat.probed.cutter.ending(result.text[start:end])[0]
        )
        possible = stops + _places(set(others), result.text, start, end)
        if stops and not any(_is_trained(result, place) for place in possible):
            yield stops[0][0], excerpt(result.text, start - len(own.split()[-1]), stops[0].end())


def _places(tokens: set[str], text: str, start: int, end: int) -> list[re.Match[str]]:
    pattern = "|".join(map(re.escape, sorted(tokens, key=len, reverse=True)))
    return list(re.compile(pattern).finditer(text, start, end)) if tokens else []


def _is_trained(result: Rendered, token: re.Match[str]) -> bool:
    return any(start < token.end() and token.start() < end for start, end in result.generated)
