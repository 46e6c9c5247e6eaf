"""A merge uses or produces a token that is not in the vocabulary.

Looks for both parts of each merge, and their result, in the base vocabulary that they are loaded
with. An added token does not count. A subword prefix is taken off the second part. Classes written
in Python, which load such files without an error, are not checked. It is a warning where only
transformers 4 fails.

Why it matters: The tokenizer does not load. Pruning a vocabulary is the usual cause.

Fix: Put the tokens back, or remove the merges that use or produce them.
"""

from collections.abc import Iterator

from catalog.checks.advice.obstacles import diagnostic_for
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts


@rule("error", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for obstacle in model.loaders.obstacles["merges"]:
        yield diagnostic_for(model, obstacle)
