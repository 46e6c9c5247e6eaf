"""A model folder lacks the vocabulary or the merges that its class needs.

Fires when the tokenizer's class is known and the folder has no vocabulary, or has a vocab.json
without the merges.txt that the class reads. It is a warning where only version 4 of transformers
lacks a file. It does not fire for loose files, custom code, an adapter, a class that needs no file,
such as ByT5's, or a file that is only not downloaded. A vocabulary that is there but broken is left
to `lfs-pointer` and `unreadable-file`.

Why it matters: Version 4 of transformers cannot load the folder. Version 5 fails too, or silently
builds a tokenizer that has only the special tokens.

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
            "Loading fails in transformers 4, "
            "and in version 5 it fails or gives an empty tokenizer."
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
