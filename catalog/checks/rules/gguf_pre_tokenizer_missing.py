"""A GGUF file with a BPE vocabulary does not name its pre-tokenizer.

Fires when `tokenizer.ggml.pre` is absent or empty in a kind of vocabulary that obeys it.
SentencePiece, WordPiece and `gemma4` vocabularies do not. It does not fire when the file itself
says `default`.

Why it matters: Numbers, punctuation and spaces are split at other places than in training, and
answers get worse with no error.

Fix: Convert the model again, or write the name of its pre-tokenizer into the file.
"""

from collections.abc import Iterator

from catalog.checks.advice.gguf_commands import copy_with
from catalog.checks.rule import rule
from catalog.core.gguf import PREFIX
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts


@rule("warning")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    loading = model.loaders.llama_cpp
    if loading and loading.pre == "default" and loading.setting("pre") in (None, ""):
        yield Diagnostic(
            file=loading.file,
            key=f"{PREFIX}pre",
            message=(
                f"The BPE vocabulary has no {PREFIX}pre. llama.cpp splits text with its default "
                "regex, which may not be the one that the model was trained with."
            ),
            fix=(
                "convert the model again with a current converter, which names the pre-tokenizer; "
                f"or, if you know that name, {copy_with(loading.file, f'{PREFIX}pre', 'NAME')}"
            ),
        )
