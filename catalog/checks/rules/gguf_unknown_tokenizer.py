"""A GGUF file names a kind of vocabulary or a pre-tokenizer that llama.cpp lacks.

Fires when `tokenizer.ggml.model`, or the `tokenizer.ggml.pre` of a BPE vocabulary, is not among
llama.cpp's names. It is only information for a name that builds after b9222 are known to have. New
names come every month, so ignore the rule for a file that your build loads.

Why it matters: llama.cpp stops with "unknown tokenizer" or "unknown pre-tokenizer type".

Fix: Use a newer llama.cpp, or convert the model again.
"""

from collections.abc import Iterator

from catalog.checks.rule import rule
from catalog.core.gguf import PREFIX
from catalog.core.model import Diagnostic
from catalog.core.wording import as_json
from catalog.loaders.facts import ModelFacts
from catalog.loaders.llama_cpp import kinds


@rule("error")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not (loading := model.in_llama_cpp) or (kind := loading.kind_name) is None:
        return
    obeys_pre = loading.kind.engine == "BPE" and kind != "gemma4" and loading.written_pre
    if kind not in (*kinds.KINDS, *kinds.NO_VOCABULARY):
        yield _unknown(loading.file, "model", kind)
    elif obeys_pre and loading.written_pre not in kinds.PRE_TOKENIZERS:
        yield _unknown(loading.file, "pre", loading.written_pre)
    elif kind in kinds.RECENT_KINDS:
        yield _recent(loading.file, "model", kind)
    elif obeys_pre and loading.written_pre in kinds.RECENT_PRE_TOKENIZERS:
        yield _recent(loading.file, "pre", loading.written_pre)


def _unknown(file: str, key: str, name: str) -> Diagnostic:
    return Diagnostic(
        file=file,
        key=PREFIX + key,
        message=(
            f"{PREFIX}{key} is {as_json(name)}, which is not a known name. Unless it is newer than "
            "this program, llama.cpp refuses the file."
        ),
        fix="try the newest llama.cpp; if that refuses the file too, convert the model again",
    )


def _recent(file: str, key: str, name: str) -> Diagnostic:
    return Diagnostic(
        file=file,
        key=PREFIX + key,
        message=f"{PREFIX}{key} is {as_json(name)}, which llama.cpp {kinds.OLDEST_BUILD} refuses.",
        fix="use a later build of llama.cpp",
        severity="info",
    )
