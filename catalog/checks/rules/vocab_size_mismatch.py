"""The stated size of the vocabulary is not the number of rows in the weights.

Compares `vocab_size` in config.json with the rows of the embedding and the output layer in the
safetensors headers, and the number of tokens in a GGUF file with the rows of its embedding. It is a
warning for a model with custom code. Unused rows on which config and weights agree are normal. It
does not fire when another size in the config, such as `padded_vocab_size`, gives the rows, for an
adapter's weights, or for models that add rows to `vocab_size`, such as Llama 3.2 Vision. Where
tokens lack rows as well, `id-out-of-range` reports both.

Why it matters: Loading fails on the shape of the embedding.

Fix: Set `vocab_size` to the number of rows. `--fix` does not do it for a model with custom code.
Convert a GGUF file again.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import path_of
from catalog.checks.advice.fixes import Fix, advice, fix_by, safe_if
from catalog.checks.analysis.rows import SizeClash, size_clash
from catalog.checks.causes import Report, unless_reported
from catalog.checks.rule import rule
from catalog.core.edits import SetValue
from catalog.core.model import Cause, Diagnostic
from catalog.core.wording import evidence, shown
from catalog.loaders.facts import ModelFacts


@rule("error", fixable="safe", follows=("id-out-of-range",))
def check(model: ModelFacts) -> Iterator[Report]:
    clash = size_clash(model)
    if clash is None:
        return
    has_own_code = model.architecture is not None and "auto_map" in model.architecture.values
    if model.gguf:
        stated, harm = f"The file lists {clash.size} tokens", "llama.cpp refuses the model."
    else:
        stated, harm = f"{shown(clash.key)} is {clash.size}", "The model does not load."
    if has_own_code:
        harm = "Unless the model's own code allows for that, it does not load."
    found = Diagnostic(
        file=clash.file,
        key=clash.key,
        message=(
            f"{stated}, but the {clash.table} has {clash.rows} rows ({clash.weights}). {harm}"
        ),
        evidence=evidence(clash.rows),
        severity="warning" if has_own_code else "error",
        **_fix(model, clash, has_own_code),
    )
    yield unless_reported(found, Cause("rows"))


def _fix(model: ModelFacts, clash: SizeClash, has_own_code: bool) -> Fix:
    if model.gguf:
        return advice(
            "convert the model again, from a folder whose tokens and vocab_size fit its weights"
        )
    if clash.table != "embedding":
        return advice(f"resize the {clash.table} to {clash.size} rows, and save the model again")
    edit = SetValue(clash.file, path_of(clash.key), clash.rows)
    # transformers loads no other safetensors file, so another may be a different network's.
    is_loaded = clash.weights.rpartition("/")[2].startswith(("model.", "model-"))
    return fix_by(model, [edit], None if has_own_code else safe_if(is_loaded))
