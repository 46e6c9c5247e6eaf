"""A GGUF file does not give its byte tokens the type BYTE.

Fires when a vocabulary that falls back on bytes has tokens such as `<0x0A>` with another type, or
has no token types at all. Converters that gave every token the type NORMAL left such files.

Why it matters: llama.cpp prints `<0x0A>` for a line break, and the like for each rare character.

Fix: Convert the model again with a current converter.
"""

from collections.abc import Iterator

from catalog.checks.rule import rule
from catalog.core.gguf import TOKEN_TYPES
from catalog.core.model import Diagnostic
from catalog.core.text import counted, first_few
from catalog.core.wording import evidence
from catalog.loaders.facts import ModelFacts


@rule("warning")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if (loaded := model.loaders.llama_cpp) and (tokens := loaded.mistyped_bytes):
        yield Diagnostic(
            file=loaded.file,
            key=TOKEN_TYPES,
            message=(
                f"The file does not give {counted(len(tokens), 'byte token')} "
                f"({first_few(tokens)}) the type BYTE. llama.cpp does not decode such a token to "
                "its byte, so it prints the token's name, or nothing."
            ),
            fix="convert the model again with a current converter",
            evidence=evidence(tokens),
        )
