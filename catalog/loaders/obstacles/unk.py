"""Finds an unk token that the model needs in its base vocabulary, and that is not there."""

from collections.abc import Iterator

from catalog.core.vocabulary import Vocabulary
from catalog.core.wording import shown
from catalog.loaders.classes import traits
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import Loaders, Obstacle, Versions

_UNKNOWN_TEXT = "encode a text that the vocabulary does not cover"


_USUAL = ("[UNK]", "<unk>")


def missing_from_model(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    yield from _of_saved_model(model, loaders)
    # A class that builds a WordPiece model gives it the role's token.
    yield from _of_role(model, loaders, loaders.with_class(traits.builds_word_pieces))


def missing_from_lookup(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    return _of_role(model, loaders, loaders.with_class(traits.SEEK_UNK_IN_VOCAB_JSON))


def _of_saved_model(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    pipeline = model.folder.pipeline
    if model.folder.tokenizer_json is None or pipeline is None:
        return
    (file, saved), versions = model.folder.tokenizer_json, loaders.using_saved_model
    words, token = saved.vocabulary, pipeline.model.get("unk_token")
    if saved.algorithm == "Unigram":
        key, number = "model.unk_id", pipeline.model.get("unk_id")
        advice = f"make {key} the id of the unknown token in {file}"
        if type(number) is int and number >= words.end:
            reason = f"{key} is {number}, but the vocabulary has {words.end:,} entries"
            yield Obstacle(loaders.using_tokenizer_json, file, key, reason, advice)
        elif number is None and not pipeline.is_byte_level:
            yield Obstacle(versions, file, key, f"{key} is not set", advice, _UNKNOWN_TEXT)
    elif isinstance(token, str) and token not in words:
        spells_bytes = pipeline.model.get("byte_fallback") and "<0xE2>" in words
        if saved.algorithm != "BPE" or not (pipeline.is_byte_level or spells_bytes):
            key = "model.unk_token"
            reason = f"{key} is {shown(token)}, which is not in model.vocab"
            yield _obstacle(versions, file, key, reason, words)


def _of_role(model: ModelFacts, loaders: Loaders, versions: Versions) -> Iterator[Obstacle]:
    words, token = model.written.base, model.role_token("unk")
    if words is not None and token is not None and token not in words:
        file, source = model.role_file("unk"), model.tokenizer.vocabulary_source
        reason = f"unk_token is {shown(token)}, which is not in the vocabulary of {source}"
        yield _obstacle(versions - loaders.using_saved_model, file, "unk_token", reason, words)


def _obstacle(versions: Versions, file: str, key: str, reason: str, words: Vocabulary) -> Obstacle:
    advice = (
        "put the token back in the vocabulary (not as an added token), or use a token of the "
        f"vocabulary as unk in {file}"
    )
    usual = next((token for token in _USUAL if token in words), None)
    return Obstacle(versions, file, key, reason, advice, _UNKNOWN_TEXT, token=usual)
