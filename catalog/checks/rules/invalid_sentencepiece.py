"""The sentencepiece library refuses a model that loading needs.

Fires for an empty or repeated piece, no unknown piece or several, byte pieces that do not fit
`byte_fallback`, a piece that is not UTF-8, and normalization rules that are cut short. Scripts that
extend a vocabulary leave such files. A model beside a tokenizer.json that is loaded in its place is
left out. It is a warning where only transformers 4 fails. A NUL in a piece, and damage within the
normalization rules, are not looked for.

Why it matters: Loading fails, in version 4 with a message about tiktoken.

Fix: Fetch the model again, or correct the script that edited it.
"""

from collections.abc import Iterator

from catalog.checks.advice.obstacles import diagnostic_for
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts


@rule("error", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for obstacle in model.loaders.obstacles["sentencepiece"]:
        yield diagnostic_for(model, obstacle)
