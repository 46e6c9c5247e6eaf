"""Decoding deletes spaces that a text-generation model has written.

Fires when `clean_up_tokenization_spaces` is on for a chat model, or another text-generation model,
and the vocabulary encodes spaces itself. transformers 5 ignores the key for BPE. WordPiece
vocabularies, which the clean-up was made for, are not reported. Llama 3 was released like this, so
it is only `info`.

Why it matters: `x != y` is decoded as `x!= y`, and `cd ..` as `cd..`, which breaks code.

Fix: Set `clean_up_tokenization_spaces` to false.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_setting
from catalog.checks.advice.fixes import fix_by
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import named

_KEY = "clean_up_tokenization_spaces"


@rule("info", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    is_for_chats = bool(model.templates) and not model.never_generates
    spells_spaces = model.tokenizer.spelling in ("byte-level", "sentencepiece")
    if not (spells_spaces and (model.continues_text or is_for_chats)):
        return
    if versions := [v for v, loader in model.loaders.working.items() if loader.cleans_up_spaces]:
        yield Diagnostic(
            file=model.settings_file,
            key=_KEY,
            message=(
                f"{_KEY} is true, so decoding in {named(versions)} deletes the space before "
                'punctuation: "x != y" becomes "x!= y".'
            ),
            **fix_by(model, [set_setting(model, _KEY, False)], "unsafe"),
        )
