"""The chat template writes no token after an answer at which generation could stop.

Renders a question and its answer, and finds only plain text after the answer, or nothing. It does
not fire if the header of the next turn is a stop token, as in GLM, or may be one because the stop
ids are unknown. Embedding and reward models are not reported. A token that is written but is not a
stop id is reported by `stop-token-missing`, and a marker that is not in the vocabulary by
`template-token-unknown`.

Why it matters: A model that is fine-tuned on the template's output never learns to stop.

Fix: Write the eos token after each answer, in the template or in the data.
"""

from collections.abc import Iterator

from catalog.checks.analysis.chats import (
    knows_its_stops,
    stop_texts,
    working_chats,
    writes_answers,
)
from catalog.checks.analysis.excerpts import excerpt_from
from catalog.checks.causes import Report, token_causes, unless_reported
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.wording import shown
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probed import ProbedTemplate
from catalog.loaders.templates.probes import ANSWER


@rule(
    "warning",
    needs=("files", "templates"),
    follows=("template-token-unknown", "template-escapes-html"),
)
def check(model: ModelFacts) -> Iterator[Report]:
    for chat in working_chats(model):
        probed = chat.probed
        if (
            probed.closing is None
            or probed.bound.unknown
            or _may_end(model, probed.closing, probed)
        ):
            continue
        # An empty eos token is a fault of its own.
        if dict(probed.bound.tokens).get("eos_token") == "":
            continue
        end, next_header = probed.after_answer or ("", "")
        closes_others = _may_end(model, end, probed)
        if not writes_answers(model) or (
            not closes_others and _may_stop(model, next_header, probed)
        ):
            continue
        eos = model.role_token("eos")
        found = Diagnostic(
            **chat.place,
            message=(
                f"The {chat.title} writes no stop token after "
                f"{'the last' if closes_others else 'an'} answer: a finished sample chat ends "
                f"with {excerpt_from(probed.prompt('answer') or '', ANSWER)}. A model that is "
                "fine-tuned on such text does not learn to stop."
            ),
            fix=(
                "have the template end the last answer as it ends the others"
                if closes_others
                else f"have the template write {shown(eos) if eos else 'eos'} after each answer"
            ),
        )
        causes = [*token_causes(probed.cutter.ending(probed.closing).markers)]
        causes += [Cause("rule", "template-escapes-html")] * ("&" in probed.closing)
        yield unless_reported(found, *causes)


def _may_end(model: ModelFacts, text: str, probed: ProbedTemplate) -> bool:
    """Return whether a text holds a special token, or a marker that may be a token."""
    markers = probed.cutter.ending(text).markers
    if markers and (model.tokenizer.vocab_size is None or model.custom_code):
        return True
    if any(model.id_of(marker) is not None for marker in markers):
        return True
    return any(token and token in text for token in stop_texts(model) | model.special_tokens)


def _may_stop(model: ModelFacts, header: str, probed: ProbedTemplate) -> bool:
    if any(token in header for token in stop_texts(model)):
        return True
    return not knows_its_stops(model) and _may_end(model, header, probed)
