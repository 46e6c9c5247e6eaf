"""The tokenizer class implies another pipeline than tokenizer.json holds.

Fires when the class stands for one family of tokenizers and tokenizer.json holds another: a Llama
class over byte-level BPE, say, or a RoBERTa or GPT-2 class over WordPiece. The generic classes and
custom code imply nothing, and a folder without tokenizer.json has nothing to disagree with. It is
an error for a Unigram class, with which transformers 5 cannot load the file, and otherwise a
warning.

Why it matters: In transformers 5 a named class keeps only the vocabulary and merges, and builds the
rest its own way, which loses spaces or whole words. AutoTokenizer 5.27 avoids this for Llama, but
`LlamaTokenizer.from_pretrained` does not.

Fix: Set `tokenizer_class` to `PreTrainedTokenizerFast`, which loads tokenizer.json as it is.
"""

from collections.abc import Iterator

from catalog.checks.advice.generic_class import use_fitting_class
from catalog.checks.analysis.class_fit import family_clash, naming_of_class
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.wording import shown
from catalog.loaders.facts import ModelFacts


@rule("error", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    saved, clash = model.folder.tokenizer_json, family_clash(model)
    if not (saved and clash) or model.custom_code:
        return
    file, name = naming_of_class(model)
    if is_refused := bool(model.loaders.obstacles["scores"]):
        harm = "transformers 5 cannot load the folder."
    else:
        harm = (
            "In transformers 5 the class's own pipeline can take its place, and then fails, or "
            "loses spaces or whole words."
        )
    yield Diagnostic(
        file=file,
        key="tokenizer_class",
        message=(
            f"{shown(name or '')} stands for {clash[0]}, but {saved.name} holds {clash[1]}. {harm}"
        ),
        causes=frozenset({Cause("class")}),
        severity="error" if is_refused else "warning",
        **use_fitting_class(model),
    )
