"""A GGUF file names a kind of vocabulary or a pre-tokenizer that llama.cpp lacks.

Fires when `tokenizer.ggml.model`, or the `tokenizer.ggml.pre` of a BPE vocabulary, is not among
llama.cpp's names. It is only `info` for a name that builds after b9222 are known to have. New names
come every month, so ignore the rule for a file that your build loads.

Why it matters: llama.cpp stops with "unknown tokenizer" or "unknown pre-tokenizer type".

Fix: Use a newer llama.cpp, or convert the model again.
"""

from collections.abc import Iterator

from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import as_json
from catalog.loaders.facts import ModelFacts
from catalog.loaders.llama_cpp import kinds


@rule("error")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if (loading := model.loaders.llama_cpp) and (found := loading.unsupported_name):
        describe = _recent if found.is_recent else _unknown
        yield describe(loading.file, found.key, found.name)


def _unknown(file: str, key: str, name: str) -> Diagnostic:
    return Diagnostic(
        file=file,
        key=key,
        message=(
            f"{key} is {as_json(name)}, which is not a name that llama.cpp is known to accept. "
            "llama.cpp refuses the file, unless it gained that name after this release of tokcat."
        ),
        fix="try the newest llama.cpp; if that refuses the file too, convert the model again",
    )


def _recent(file: str, key: str, name: str) -> Diagnostic:
    return Diagnostic(
        file=file,
        key=key,
        message=f"{key} is {as_json(name)}, which llama.cpp {kinds.OLDEST_BUILD} refuses.",
        fix="use a later build of llama.cpp",
        severity="info",
    )
