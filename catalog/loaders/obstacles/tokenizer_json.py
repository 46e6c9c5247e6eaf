"""Finds what keeps the tokenizers library from loading or applying a tokenizer.json."""

from collections.abc import Iterator
from itertools import chain

from catalog.core.documents import TokenizerJson
from catalog.core.edits import SetValue
from catalog.core.json_values import as_list, as_mapping
from catalog.core.tokenizer import FLAGS
from catalog.core.wording import as_json, joined, shown
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import NEITHER, V5, Loaders, Obstacle, Versions
from catalog.loaders.obstacles.patterns import matches_empty_start
from catalog.loaders.obstacles.shapes.steps import misfit_in
from catalog.loaders.pipeline import Pipeline, Step

_SAVE_AGAIN = "save the tokenizer again with tokenizers 0.x"


_KEEP_OFFSETS = ("Replace", "Prepend", "Strip")


def refused_parts(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    found, pipeline = model.folder.tokenizer_json, model.folder.pipeline
    if found is None or pipeline is None or not loaders.using_tokenizer_json:
        return
    file, saved = found
    # Loading stops at the first obstacle, and the later ones often come of it.
    stopped = NEITHER
    for obstacle in chain(
        _wrong_forms(model, loaders, file, saved),
        _stride(loaders, file, saved, pipeline),
        _insertions(loaders, file, pipeline),
    ):
        if obstacle.versions - stopped:
            stopped |= obstacle.versions
            yield obstacle


def _wrong_forms(
    model: ModelFacts, loaders: Loaders, file: str, saved: TokenizerJson
) -> Iterator[Obstacle]:
    versions = loaders.using_tokenizer_json
    if (version := saved.values.get("version")) == "2.0":
        reason = f"The file is of version {version}, which only tokenizers 1.x reads"
        yield Obstacle(versions, file, "version", reason, f"for transformers, {_SAVE_AGAIN}")
    elif misfit := misfit_in(saved.values, saved.algorithm):
        yield Obstacle(versions, file, misfit.key, str(misfit), misfit.fix(file))
    yield from _lists(model, loaders, file, saved)
    yield from _templates(
        versions & loaders.where(lambda loader: loader.keeps_post_processor), file, saved
    )
    normalizer = saved.values.get("normalizer")
    if any(
        type(s) is list for s in (normalizer, *as_list(as_mapping(normalizer).get("normalizers")))
    ):
        reason, advice = "A step of the normalizer is a list", f"make it an object in {file}"
        yield Obstacle(versions - loaders.using_saved_model, file, "normalizer", reason, advice)


def _of_whole_file(loaders: Loaders, saved: TokenizerJson) -> Versions:
    """Return the versions that give the library the vocabulary and added tokens as saved."""
    is_emptied = saved.values["model"].get("type") not in (None, "Unigram")
    return loaders.using_saved_model if is_emptied else loaders.using_tokenizer_json


def _lists(
    model: ModelFacts, loaders: Loaders, file: str, saved: TokenizerJson
) -> Iterator[Obstacle]:
    versions = _of_whole_file(loaders, saved)
    for token in saved.added_tokens:
        if None in (token.special, token.lstrip, token.rstrip, token.normalized, token.single_word):
            lacking = joined(as_json(flag) for flag in FLAGS if getattr(token, flag) is None)
            reason = f"The added token {shown(token.content)} has no value for {lacking}"
            # Without an added_tokens_decoder, transformers makes its own tokens from this list.
            reads_list = V5 if saved.has_null_flags and model.folder.legacy else NEITHER
            yield Obstacle(versions | reads_list, file, "added_tokens", reason)
            break
    if saved.algorithm == "BPE" and saved.merges is None:
        versions |= loaders.using_tokenizer_json & loaders.with_class(
            lambda c: c.algorithm == "BPE"
        )
        reason = "The BPE model has no merges"
        yield Obstacle(versions, file, "model.merges", reason, _SAVE_AGAIN, "form any word")
    elif saved.vocabulary.size and (saved.algorithm == "Unigram") != (saved.scores is not None):
        reason = f"model.vocab is not in the form that a {saved.algorithm} model has"
        yield Obstacle(versions, file, "model.vocab", reason, f"correct model.type in {file}")


def _templates(versions: Versions, file: str, saved: TokenizerJson) -> Iterator[Obstacle]:
    """Yield the faults of a post-processor on which the library panics when it encodes."""
    key, prevents = "post_processor", "encode a text"
    outer = as_mapping(saved.values.get(key))
    for step in (outer, *map(as_mapping, as_list(outer.get("processors")))):
        for piece in map(as_mapping, as_list(step.get("single"))):
            name = as_mapping(piece.get("SpecialToken")).get("id")
            if isinstance(name, str) and name not in as_mapping(step.get("special_tokens")):
                reason = f"The post-processor adds {shown(name)}, which its special_tokens lack"
                advice = f"list {shown(name)} in the post-processor's special_tokens in {file}"
                yield Obstacle(versions, file, key, reason, advice, prevents)
            elif as_mapping(piece.get("Sequence")).get("id") == "B":
                reason = "The post-processor's template for one text refers to a second text, B"
                advice = f'write "A" for "B" in the post-processor\'s single template in {file}'
                yield Obstacle(versions, file, key, reason, advice, prevents)


def _stride(
    loaders: Loaders, file: str, saved: TokenizerJson, pipeline: Pipeline
) -> Iterator[Obstacle]:
    """Yield the obstacle of a stride that transformers refuses when it sets it again."""
    truncation = as_mapping(saved.values.get("truncation"))
    stride, length = truncation.get("stride"), truncation.get("max_length")
    if type(stride) is int and type(length) is int:
        room, key = length - sum(map(len, pipeline.wrapping())), "truncation.stride"
        if 0 <= room < stride:
            reason = f"{key} is {stride:,}, but max_length leaves room for {room:,} tokens of text"
            edits = [SetValue(file, ("truncation", "stride"), 0)]
            yield Obstacle(loaders.using_tokenizer_json, file, key, reason, edits=edits)


def _insertions(loaders: Loaders, file: str, pipeline: Pipeline) -> Iterator[Obstacle]:
    """Yield the Replace steps that insert text without an offset, on which a later step panics."""
    is_rewritten = {"type": "ByteLevel"} in pipeline.pre_tokenizer
    for step in reversed(pipeline.normalizer):
        if step.get("type") == "Replace" and is_rewritten and _inserts_at_start(step):
            pattern = as_json(step["pattern"])
            reason = f"The normalizer replaces {pattern}, which can match no characters at all"
            advice = f"make that pattern need a character, or use a Prepend step, in {file}"
            yield Obstacle(
                loaders.using_saved_model, file, "normalizer", reason, advice, "encode a text"
            )
        is_rewritten |= step.get("type") not in _KEEP_OFFSETS


def _inserts_at_start(replace: Step) -> bool:
    """Return whether a Replace step puts something before a text, and takes nothing away there."""
    match replace:
        case {"pattern": {"String": ""} | {"Regex": ""}, "content": str(content)}:
            return bool(content)
        case {"pattern": {"Regex": str(text)}, "content": str(content)} if content:
            return matches_empty_start(text)
    return False
