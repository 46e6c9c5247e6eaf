"""Text is lowercased for a cased vocabulary, or is not for an uncased one.

Fires when `do_lower_case`, the class's default for it or the saved normalizer lowercases text, and
at least 2% of the vocabulary has capitals. Special tokens and single characters do not count, and
models that borrow a cased vocabulary on purpose, such as SigLIP 2 and TAPEX, are not reported. It
also fires when `do_lower_case` is off over a full-sized WordPiece vocabulary that has no Latin
capital, and when it is on over the lower-case letters of a Wav2Vec2 tokenizer, whose class takes
the key to mean upper-casing.

Why it matters: The model gets other tokens than it was trained on: names lose their capitals, or
become the unk token.

Fix: Set `do_lower_case` as it was in training.
"""

from collections.abc import Iterator
from itertools import compress, filterfalse
from operator import ne
from typing import NamedTuple

from catalog.checks.advice.edits import saved_steps, set_setting
from catalog.checks.advice.fixes import advice, fix_by
from catalog.checks.rule import rule
from catalog.core.edits import Edit, RemoveValue, SetValue
from catalog.core.model import Diagnostic
from catalog.core.text import counted
from catalog.core.vocabulary import Vocabulary
from catalog.core.vocabulary_cache import once_per_vocabulary
from catalog.core.wording import shown_tokens
from catalog.loaders.added_tokens import is_control
from catalog.loaders.classes import traits
from catalog.loaders.configs import model_types
from catalog.loaders.facts import ModelFacts

_KEY = "do_lower_case"
# Uncased vocabularies have far fewer stray capitals than this, and cased ones far more words.
_LEAST_CASED_SHARE = 0.02
_LEAST_CASED = 3
_LEAST_WORDS_TO_TELL = 1_000


class _Casing(NamedTuple):
    cased: int
    """How many words and parts of words have a capital."""
    examples: list[str]
    has_no_capitals: bool


@rule("warning", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    base, class_ = model.tokenizer.vocabulary, model.class_
    if base is None or model.gguf or model.custom_code or _borrows(model):
        return
    has_setting = class_ is not None and class_.lowercases is not None
    pipeline = model.folder.pipeline
    if traits.UPPERCASE_FOR_LOWER_CASE(class_):
        yield from _letters_lost(model, base)
    elif model.tokenizer.lowercases and (has_setting or (pipeline and pipeline.lowercases)):
        casing = _casing(base, model.tokenizer.spelling in ("byte-level", "clip"))
        if casing.cased >= max(_LEAST_CASED, base.size * _LEAST_CASED_SHARE):
            yield _cased_tokens_unused(model, casing, has_setting=has_setting)
    elif has_setting and _needs_lowercasing(model, base):
        edits = [set_setting(model, _KEY, True), *_saved_edits(model, lowercase=True)]
        yield Diagnostic(
            file=model.settings_file,
            key=_KEY,
            message=(
                "Text is not lowercased, but the vocabulary has no capital letter. Every word "
                "that has one becomes the unk token."
            ),
            **fix_by(model, edits, "unsafe", before="unless the model was trained that way, "),
        )


def _letters_lost(model: ModelFacts, base: Vocabulary) -> Iterator[Diagnostic]:
    if not model.settings.get(_KEY):
        return
    letters = [token for token in base.tokens if len(token) == 1 and token != token.upper()]
    lost = [letter for letter in letters if letter.upper() not in base]
    if len(lost) > sum(len(token) == 1 and token.isupper() for token in base.tokens):
        yield Diagnostic(
            file=model.settings_file,
            key=_KEY,
            message=(
                f"{_KEY} is true, which makes this class upper-case a text before it encodes it. "
                f"The vocabulary has {counted(len(lost), 'letter')} ({shown_tokens(lost)}) in "
                "lower case only, and each becomes the unk token."
            ),
            **fix_by(model, [set_setting(model, _KEY, False)], "unsafe"),
        )


def _needs_lowercasing(model: ModelFacts, base: Vocabulary) -> bool:
    keeps_case = model.tokenizer.algorithm == "WordPiece" and model.tokenizer.lowercases is False
    return keeps_case and _casing(base, False).has_no_capitals


def _borrows(model: ModelFacts) -> bool:
    if model.architecture and model.architecture.is_among(model_types.LOWERCASE_ON_PURPOSE):
        return True
    return traits.LOWERCASE_ON_PURPOSE(model.choice.named)


@once_per_vocabulary
def _casing(vocabulary: Vocabulary, is_byte_level: bool) -> _Casing:
    tokens = vocabulary.tokens
    cased = compress(tokens, map(ne, tokens, map(str.lower, tokens)))
    capitals = list(filterfalse(is_control, cased))
    if is_byte_level:
        # The letters that stand for bytes, such as Ġ, are no capitals.
        capitals = [t for t in capitals if (plain := t.encode("ascii", "ignore")) != plain.lower()]
    # An alphabet of single characters may be whole whatever the training text was.
    words = [token for token in capitals if len(token.removesuffix("</w>").lstrip("#▁Ġ")) > 1]
    is_uncased = not any(token.isascii() for token in capitals) and (
        sum(map(str.isalpha, filter(str.isascii, tokens))) >= _LEAST_WORDS_TO_TELL
    )
    return _Casing(len(words), words[:3], is_uncased)


def _cased_tokens_unused(model: ModelFacts, casing: _Casing, *, has_setting: bool) -> Diagnostic:
    saved, pipeline = model.folder.tokenizer_json, model.folder.pipeline
    file, key = model.settings_file, _KEY
    edits: list[Edit] = []
    if has_setting:
        is_written = model.settings.get(_KEY) is True
        cause = (
            f"{_KEY} is true"
            if is_written
            else (f"{_KEY} is not set, so the tokenizer class lowercases by default")
        )
        edits.append(set_setting(model, _KEY, False))
    if saved and pipeline and pipeline.lowercases:
        edits += _saved_edits(model, lowercase=False)
        if not has_setting:
            file, key, cause = saved.name, "normalizer", "The normalizer lowercases text"
    unless = "unless the model was trained on lowercased text, "
    return Diagnostic(
        file=file,
        key=key,
        message=(
            f"{cause}, but the vocabulary is cased. {counted(casing.cased, 'token')} with "
            f"capitals ({shown_tokens(casing.examples, casing.cased)}) are never used."
        ),
        **(
            fix_by(model, edits, "unsafe", before=unless)
            if edits
            else advice(f"{unless}take the lowercasing out of the normalizer in {file}")
        ),
    )


def _saved_edits(model: ModelFacts, *, lowercase: bool) -> Iterator[Edit]:
    if not (saved := model.folder.tokenizer_json):
        return
    # From the end, so that taking a step out moves none that is still to be edited.
    for path, step in reversed(list(saved_steps(model, "normalizer"))):
        if step.get("type") == "BertNormalizer" and step.get("lowercase") is not lowercase:
            yield SetValue(saved.name, (*path, "lowercase"), lowercase)
        elif step.get("type") == "Lowercase" and not lowercase:
            yield RemoveValue(saved.name, path) if path[1:] else SetValue(saved.name, path, None)
