"""A model folder lacks the vocabulary or the merges that its class needs.

Fires when the tokenizer's class is known and the folder has no vocabulary, or has a vocab.json
without the merges.txt that the class reads. It is a warning where only transformers 4 lacks a file.
It does not fire for files outside a model folder, custom code, an adapter, a class that needs no
file, such as ByT5's, or a file that is only not downloaded. A vocabulary that is there but broken
is reported by `lfs-pointer` and `unreadable-file`.

Why it matters: transformers 4 cannot load the folder. Version 5 fails too, or silently builds a
tokenizer that has only the special tokens.

Fix: Copy the missing files from the base model, or save the tokenizer again.
"""

from collections.abc import Iterator

from catalog.checks.advice.obstacles import diagnostic_for
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts


@rule("error", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for obstacle in model.loaders.obstacles["no vocabulary"]:
        harm = (
            "transformers 4 cannot load the tokenizer, and transformers 5 either fails or "
            "silently builds an empty one."
        )
        yield Diagnostic(
            file=obstacle.file,
            key=None,
            message=f"{obstacle.reason}. {harm}",
            fix=obstacle.advice,
            hides="files",
        )
    for obstacle in model.loaders.obstacles["vocabulary files"]:
        yield diagnostic_for(model, obstacle)
