"""A GGUF vocabulary lacks byte tokens that llama.cpp relies on.

llama.cpp never falls back on the unk token of a SentencePiece vocabulary: it looks up a token such
as `<0xE2>` for each byte of an unknown character. An RWKV vocabulary needs every byte too. Bytes
that UTF-8 never holds do not count. It is only `info` for a vocabulary of fewer than 256 tokens
that has a line break, since that can only be meant for a small alphabet.

Why it matters: One rare character in a prompt, such as an emoji, ends the program.

Fix: Convert from a tokenizer that has byte fallback, or filter the prompts.
"""

from collections.abc import Iterator

from catalog.checks.rule import rule
from catalog.core.gguf import TOKENS
from catalog.core.model import Diagnostic
from catalog.core.text import counted, first_few
from catalog.core.wording import evidence
from catalog.loaders.facts import ModelFacts


@rule("error")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not (loading := model.loaders.llama_cpp) or not (missing := loading.missing_bytes):
        return
    if loading.kind.engine == "SPM":
        effect = (
            "llama.cpp aborts on a character that is not in the vocabulary and contains such a byte"
        )
    else:
        effect = "llama.cpp gives wrong ids for a text that contains such a byte, or hangs"
    names = first_few([f"0x{byte:02X}" for byte in missing[:3]], total=len(missing))
    count = counted(len(missing), "byte")
    yield Diagnostic(
        file=loading.file,
        key=TOKENS,
        message=f"The vocabulary has no token for {count} ({names}), so {effect}.",
        fix=(
            "convert the model again if its own tokenizer has these tokens; otherwise keep such "
            "characters out of its prompts"
        ),
        evidence=evidence(list(missing)),
        severity="info" if model.has_small_alphabet else "error",
    )
