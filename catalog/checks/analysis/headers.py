"""Whether a prompt ends just where an answer begins in the text that a model is trained on."""

import re
from typing import NamedTuple

from catalog.checks.analysis.chats import once_per_template
from catalog.loaders.templates.probed import ProbedTemplate
from catalog.loaders.templates.probes import ANSWER
from catalog.loaders.templates.turns import between, shared_length

is_about_reasoning = re.compile(r"think|thought|reason|analysis|channel", re.IGNORECASE).search


class Parting(NamedTuple):
    """Where a prompt and the same conversation with its answer part."""

    shared: str
    in_prompt: str
    in_training: str
    """Up to the text of the answer."""


@once_per_template
def parting(probed: ProbedTemplate) -> Parting | None:
    for asked, answered in (("question", "answer"), ("system", "system and answer")):
        prompt, lead = probed.prompt(asked), between(probed.prompt(answered), None, ANSWER)
        if prompt is None or lead is None:
            continue
        if lead.startswith(prompt):
            return Parting(prompt, "", lead[len(prompt) :])
        own, trained = probed.cutter.pieces(prompt), probed.cutter.pieces(lead)
        cut = shared_length(own, trained)
        return Parting("".join(own[:cut]), "".join(own[cut:]), "".join(trained[cut:]))
    return None


@once_per_template
def missing_header(probed: ProbedTemplate) -> str | None:
    """Return the header of an answer, if asking for a generation prompt does not add it."""
    asked, bare, parted = probed.prompt("question"), probed.prompt("bare question"), parting(probed)
    if asked is None or bare is None or parted is None or asked.strip() != bare.strip():
        return None
    pieces = probed.cutter.pieces(parted.in_training)
    # The model writes an empty reasoning block itself.
    is_header = any(piece.strip() and not is_about_reasoning(piece) for piece in pieces)
    return parted.in_training if is_header else None
