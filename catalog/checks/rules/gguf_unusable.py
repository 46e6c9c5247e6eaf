"""llama.cpp cannot load a GGUF file's vocabulary, or cannot encode with it.

Fires for a key that is missing, repeated or of the wrong type; fewer scores or token types than
tokens; the same bytes at two ids; a BPE vocabulary with no merges; a bos or eos that is to be added
and has no id; a default id past the end of the vocabulary; a type BYTE that llama.cpp cannot read;
a character map that is cut short; and a name that says Phi-3 on a vocabulary without Phi-3's
tokens. Tokens that only decode alike do not count as repeated, nor are empty ones. The
architecture's own keys and the tensors are not checked.

Why it matters: llama.cpp, and every program that is built on it, stops with an error or aborts.

Fix: Convert the model again with a current converter, or correct the key that is named.
"""

from collections.abc import Iterator

from catalog.checks.advice.gguf_commands import copy_with
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.text import counted
from catalog.core.wording import shown
from catalog.loaders.facts import ModelFacts

_MOST_REPORTED = 10


@rule("error")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not (loading := model.loaders.llama_cpp):
        return
    # An id that is out of range has a rule of its own.
    found = [refusal for refusal in loading.refusals if not refusal.is_id_out_of_range]
    for number, refusal in enumerate(found[:_MOST_REPORTED], 1):
        unlisted = len(found) - number if number == _MOST_REPORTED else 0
        more = f" The file has {counted(unlisted, 'more such fault')}." if unlisted else ""
        # llama.cpp's own tools cannot read a file that repeats a key.
        has_tool = refusal.key.endswith("_token_id") and not loading.gguf.repeated_keys
        command = has_tool and copy_with(loading.file, refusal.key, "ID")
        yield Diagnostic(
            file=loading.file,
            key=shown(refusal.key),
            message=f"{shown(refusal.key)} {refusal.cause}, so {refusal.effect}.{more}",
            fix=f"{refusal.fix}: {command}" if command else refusal.fix,
        )
