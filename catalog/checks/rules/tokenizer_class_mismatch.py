"""The tokenizer class is for a different kind of tokenizer than the files contain.

Fires when the class is for one kind of tokenizer and tokenizer.json contains another: a Llama class
over byte-level BPE, say, or a RoBERTa or GPT-2 class over WordPiece. Without a tokenizer.json it
fires for a BPE SentencePiece model under a Unigram class, or the reverse. The generic classes and
custom code imply nothing. It is an error for a Unigram class over a tokenizer.json, which
transformers 5 cannot load, and otherwise a warning.

Why it matters: In transformers 5 a model-specific class keeps only the vocabulary and merges, and
builds the rest its own way, which loses spaces or whole words. AutoTokenizer 5.27 avoids this for
Llama, but `LlamaTokenizer.from_pretrained` does not.

Fix: Set `tokenizer_class` to `PreTrainedTokenizerFast`, which loads tokenizer.json as it is.
"""

from collections.abc import Iterator

from catalog.checks.advice.generic_class import convert_with_version_4, use_fitting_class
from catalog.checks.analysis.class_fit import family_clash, naming_of_class
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.wording import shown
from catalog.loaders.classes.traits import DROPPED_IN_5
from catalog.loaders.facts import ModelFacts


@rule("error", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    saved, clash = model.folder.tokenizer_json, family_clash(model)
    yield from _other_algorithm(model)
    if not (saved and clash) or model.custom_code:
        return
    file, name = naming_of_class(model)
    if is_refused := bool(model.loaders.obstacles["scores"]):
        harm = "transformers 5 cannot load the folder."
    elif DROPPED_IN_5(model.choice.v4):
        harm = (
            "transformers 5 does not have this class, and transformers 4 applies the class's "
            "defaults."
        )
    else:
        harm = (
            "In transformers 5 the class can replace the saved pipeline with its own, which then "
            "fails, or loses spaces or whole words."
        )
    yield Diagnostic(
        file=file,
        key="tokenizer_class",
        message=(
            f"{shown(name or '')} is a class for {clash[0]}, but {saved.name} contains "
            f"{clash[1]}. {harm}"
        ),
        causes=frozenset({Cause("class")}),
        severity="error" if is_refused else "warning",
        **use_fitting_class(model),
    )


def _other_algorithm(model: ModelFacts) -> Iterator[Diagnostic]:
    """Report a SentencePiece model that version 5 converts to its class's other algorithm."""
    v5, held = model.loaders.by_version.get(5), model.tokenizer.algorithm
    if not v5 or v5.source != "own files" or model.written.base_kind != "sentencepiece":
        return
    built = v5.algorithm
    if {built, held} == {"BPE", "Unigram"}:
        source = model.tokenizer.vocabulary_source
        yield Diagnostic(
            file=naming_of_class(model)[0],
            key="tokenizer_class",
            message=(
                f"{v5.class_.name} is a class for {built}, but {source} contains {held}. "
                f"transformers 5 builds a {built} model from its pieces, so it splits words "
                "differently than SentencePiece and transformers 4 do."
            ),
            causes=frozenset({Cause("class")}),
            severity="warning",
            **convert_with_version_4(),
        )
