"""The token that stands for unknown text is not in the base vocabulary.

Looks at the `unk_token` or `unk_id` of the model in tokenizer.json, and at the unk role of a class
that builds a WordPiece model, or seeks it in vocab.json as Wav2Vec2's does. An added token does not
count, since the model does not see it. It does not fire for a BPE model that spells any text in
bytes. It is a warning where only version 4 of transformers fails.

Why it matters: Most texts encode, and the first with an unknown word or character raises.

Fix: Name an entry of the base vocabulary. The edit names `[UNK]` or `<unk>`, if it has one.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_token
from catalog.checks.advice.fixes import Fix, fix_by
from catalog.checks.advice.obstacles import Loaders, Obstacle
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.vocabulary import Vocabulary
from catalog.core.wording import shown
from catalog.loaders.classes.traits import SEEK_UNK_IN_VOCAB_JSON, builds_word_pieces
from catalog.loaders.facts import ModelFacts

_UNKNOWN_TEXT = "encode a text that the vocabulary does not cover"
_USUAL = ("[UNK]", "<unk>")


@rule("error", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    loaders = Loaders(model)
    yield from loaders.diagnostics(_of_saved_model(model, loaders))
    yield from loaders.diagnostics(_of_class(model, loaders))


def _of_saved_model(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    pipeline = model.folder.pipeline
    if model.folder.tokenizer_json is None or pipeline is None:
        return
    (file, saved), versions = model.folder.tokenizer_json, loaders.of_saved_model
    words, token = saved.vocabulary, pipeline.model.get("unk_token")
    if saved.algorithm == "Unigram":
        key, number = "model.unk_id", pipeline.model.get("unk_id")
        fix = f"make {key} the id of the unknown token in {file}"
        if type(number) is int and number >= words.end:
            cause = f"{key} is {number}, but the vocabulary has {words.end:,} entries"
            yield Obstacle(loaders.of_tokenizer_json, file, key, cause, fix)
        elif number is None and not pipeline.is_byte_level:
            yield Obstacle(versions, file, key, f"{key} is not set", fix, _UNKNOWN_TEXT)
    elif isinstance(token, str) and token not in words:
        spells_bytes = pipeline.model.get("byte_fallback") and "<0xE2>" in words
        if saved.algorithm != "BPE" or not (pipeline.is_byte_level or spells_bytes):
            key = "model.unk_token"
            cause = f"{key} is {shown(token)}, which is not in model.vocab"
            yield Obstacle(versions, file, key, cause, _fix(model, words, key, file), _UNKNOWN_TEXT)


def _of_class(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    """A class that builds a WordPiece model gives it the role's token. Others look it up."""
    words, token = model.written.base, model.role_token("unk")
    if words is None or token is None or token in words:
        return
    builds = loaders.where(builds_word_pieces)
    # A token that no file numbers is role-token-missing's to report.
    if token not in model.unnumbered:
        builds |= loaders.where(SEEK_UNK_IN_VOCAB_JSON)
    file, key = model.role_file("unk"), "unk_token"
    cause = f"{key} is {shown(token)}, which is not in {model.tokenizer.vocabulary_source}'s words"
    versions = builds - loaders.of_saved_model
    yield Obstacle(versions, file, key, cause, _fix(model, words, key, file), _UNKNOWN_TEXT)


def _fix(model: ModelFacts, words: Vocabulary, key: str, file: str) -> str | Fix:
    if usual := next((token for token in _USUAL if token in words), None):
        files = model.role_files("unk") if key == "unk_token" else [file]
        return fix_by(model, set_token(model, key, usual, files), "unsafe")
    return f"put the token back in the base vocabulary, or name one of its entries in {file}"
