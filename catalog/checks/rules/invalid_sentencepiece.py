"""The sentencepiece library refuses a model that loading needs.

Fires for an empty or repeated piece, no unknown piece or several, byte pieces that do not fit
`byte_fallback`, and damaged normalization rules. Scripts that extend a vocabulary leave such files.
A model beside a tokenizer.json that is loaded in its place is left out. It is a warning where only
version 4 of transformers fails.

Why it matters: Loading fails, in version 4 with a message about tiktoken.

Fix: Fetch the model again, or correct the script that edited it.
"""

from collections.abc import Iterator

from catalog.checks.advice.obstacles import Loaders, Obstacle
from catalog.checks.rule import rule
from catalog.core.documents import Flaw, SentencePiece
from catalog.core.model import Diagnostic
from catalog.loaders.classes.traits import files_of
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import V4


@rule("error", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    loaders = Loaders(model)
    yield from loaders.diagnostics(_obstacles(model, loaders))


def _obstacles(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    in_python = loaders.where(lambda class_: class_.backend == "python")
    for file, pieces in model.files.each(SentencePiece):
        versions = frozenset(
            v for v in loaders.of_own_files if file.usual_name in files_of(loaders.classes[v])
        )
        fix = f"fetch {file.name} again, or correct the script that edited it"
        if pieces.flaw:
            # A Rust-backed class of version 5 takes the pieces without asking the library.
            normalizing = loaders.where(lambda class_: class_.algorithm == "Unigram")
            in_rust = normalizing if pieces.flaw is Flaw.DAMAGED_NORMALIZATION else V4
            stopped = versions & (V4 | in_python | in_rust)
            yield Obstacle(stopped, file.name, None, f"The model has {pieces.flaw}", fix)
        elif pieces.algorithm == "Unigram" and "unk" not in pieces.role_ids:
            cause = "The model's unk_id is not the id of a piece"
            yield Obstacle(versions & V4 - in_python, file.name, None, cause, fix)
        elif pieces.algorithm == "WordLevel":
            cause = "The model is neither Unigram nor BPE, and cannot be converted"
            yield Obstacle(versions & V4 - in_python, file.name, None, cause, fix)
