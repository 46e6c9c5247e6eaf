"""A fine-tune has lost or changed a chat template of its base.

Compares each chat template of the base, named ones too, and renders both for a few sample
conversations to say whether a changed text changes any prompt. A lost template is a warning. So is
one that marks the turns of a plain chat differently from a base which is a chat model itself, while
the eos token stays. Any other change is often meant, and only info. A template that only the
fine-tune has is not reported.

Why it matters: Without a template `apply_chat_template` raises an error, and servers guess at the
format. With other markers the model is asked in a format that its base never learnt.

Fix: Copy the base's template, unless the model was trained without it.
"""

from collections.abc import Iterator

from catalog.checks.analysis.excerpts import excerpt_around
from catalog.checks.analysis.headers import is_about_reasoning
from catalog.checks.causes import Report, unless_reported
from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import rule
from catalog.core.chat import DEFAULT_TEMPLATE
from catalog.core.model import Cause, Diagnostic
from catalog.core.wording import evidence, quoted_message, shown
from catalog.loaders.templates.difference import Difference, first_difference, why_not_compared
from catalog.loaders.templates.probed import ProbedTemplate, probe
from catalog.loaders.templates.probes import PROBES
from catalog.loaders.templates.prompts import bind
from catalog.loaders.templates.sandbox import Rendered
from catalog.loaders.templates.turns import shared_length


@rule("warning", needs=("files", "base"))
def check(pair: FineTune) -> Iterator[Report]:
    if not pair.are_templates_known:
        return
    own = {template.name: template for template in pair.tuned.tokenizer.templates}
    for old in pair.base.tokenizer.templates:
        which = "chat template" + ("" if old.name == DEFAULT_TEMPLATE else f" {shown(old.name)}")
        if (new := own.get(old.name)) is None:
            lost = Diagnostic(
                file=pair.tuned.file_of("gguf", "tokenizer_config"),
                key=None,
                message=(
                    f"This model lacks the {which} that {pair.the_base} has in {old.source}. "
                    "Formatting a chat fails, or falls back on another format."
                ),
                fix=f"{pair.unless_trained_so}copy the template from the base's {old.source}",
                evidence=evidence(old.name),
            )
            is_told = old.name == DEFAULT_TEMPLATE or not own
            yield unless_reported(lost, Cause("rule", "chat-template-missing")) if is_told else lost
        elif new.text.replace("\r\n", "\n") != old.text.replace("\r\n", "\n"):
            before = probe(bind(old.text, pair.base.tokenizer.roles))
            after = probe(bind(new.text, pair.tuned.tokenizer.roles))
            is_grave = old.name == DEFAULT_TEMPLATE and _leaves_its_format(pair, before, after)
            yield Diagnostic(
                file=new.source,
                key=None,
                message=(
                    f"The {which} in {new.source} differs from that of "
                    f"{pair.the_base}{', and marks turns differently' if is_grave else ''}. "
                    f"{_effect(before, after)}"
                ),
                fix=(
                    f"{pair.unless_trained_so}copy the template from the base's {old.source}"
                    if is_grave
                    else (
                        "see the change with `tokcat diff`; none is needed if the model was "
                        "trained that way"
                    )
                ),
                severity="warning" if is_grave else "info",
                evidence=evidence(new.text),
            )


def _effect(before: ProbedTemplate, after: ProbedTemplate) -> str:
    if difference := first_difference(before, after):
        return _described(difference)
    if why := why_not_compared(before, after):
        return f"Whether any prompt changes is unknown, since {why.rstrip('.')}."
    return (
        f"No prompt changes on the {len(PROBES)} sample conversations, though the prompt for "
        "another conversation may change."
    )


def _described(difference: Difference) -> str:
    old, new = difference.a, difference.b
    at = shared_length(old.text or "", new.text or "")
    return (
        f"For a conversation with {difference.description}, it {_outcome(new, at)} where the "
        f"base's template {_outcome(old, at)}."
    )


def _outcome(result: Rendered, at: int) -> str:
    if result.failure:
        return f"raises an error ({quoted_message(result.failure.cause)})"
    return f"writes {excerpt_around(result.text or '', at)}"


def _leaves_its_format(pair: FineTune, before: ProbedTemplate, after: ProbedTemplate) -> bool:
    """Return whether a chat model's fine-tune has other turn markers, and no sign of retraining."""
    old, new, eos = _turn_markers(before), _turn_markers(after), pair.base.role_token("eos")
    if old is None or new is None or old == new or pair.tuned.role_token("eos") != eos:
        return False
    # Base models often carry a template too, but do not stop where its turns end.
    stops = [eos, *map(pair.base.token_at, pair.base.stop_ids.ids if pair.base.stop_ids else ())]
    is_chat_model = any(token and token in (before.closing or "") for token in stops)
    return is_chat_model and not pair.changes.gone


def _turn_markers(probed: ProbedTemplate) -> list[str] | None:
    """Return what lies between the messages of a plain chat, less white space and reasoning."""
    if probed.bound.unknown or probed.after_answer is None or probed.assistant_start is None:
        return None
    pieces = probed.cutter.pieces("".join((probed.assistant_start, *probed.after_answer)))
    return [piece for piece in pieces if piece.strip() and not is_about_reasoning(piece)]
