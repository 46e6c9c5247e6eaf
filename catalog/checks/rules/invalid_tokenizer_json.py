"""The tokenizers library refuses tokenizer.json, or cannot apply it.

Has the tokenizers library load the saved pipeline with an empty vocabulary, and names the key that
it refuses: an unknown step, a missing or mistyped setting, a bad regular expression, or version
2.0. Where the installed library is 1.x, which transformers does not use, a table of what 0.x takes
stands in. It also fires for an added token without its flags, a post-processor that adds a token
which it does not list, a `Replace` whose pattern matches the empty start of a text, and a stride
above the truncation's length. It is a warning where only version 4 of transformers fails.

Why it matters: Loading stops with an error that seldom names the key, or encoding panics.

Fix: Correct the key, or save the tokenizer again with the library. Only missing flags and the
stride have edits.
"""

from collections.abc import Iterator
from itertools import chain

from catalog.checks.advice.edits import path_of
from catalog.checks.advice.fixes import Fix, fix_by
from catalog.checks.advice.obstacles import Loaders, Obstacle
from catalog.checks.rule import rule
from catalog.core.documents import TokenizerJson
from catalog.core.edits import SetValue
from catalog.core.json_values import as_list, as_mapping
from catalog.core.model import Diagnostic
from catalog.core.tokenizer import FLAGS
from catalog.core.wording import as_json, joined, shown
from catalog.loaders.classes.builds import build_of
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import NEITHER, V4, V5, Versions
from catalog.loaders.obstacles.library import inserts_at_start, objection_to
from catalog.loaders.pipeline import Pipeline

_SAVE_AGAIN = "save the tokenizer again with tokenizers 0.x"
_KEEP_OFFSETS = ("Replace", "Prepend", "Strip")


@rule("error", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    loaders, pipeline = Loaders(model), model.folder.pipeline
    if model.folder.tokenizer_json is None or pipeline is None or not loaders.of_tokenizer_json:
        return
    file, saved = model.folder.tokenizer_json
    # Loading stops at the first obstacle, and the later ones often come of it.
    stopped = NEITHER
    for obstacle in chain(
        _obstacles(model, loaders, file, saved),
        _stride(model, loaders, file, saved, pipeline),
        _insertions(loaders, file, pipeline),
    ):
        if obstacle.versions - stopped:
            stopped |= obstacle.versions
            yield from loaders.diagnostics([obstacle])


def _obstacles(
    model: ModelFacts, loaders: Loaders, file: str, saved: TokenizerJson
) -> Iterator[Obstacle]:
    versions = loaders.of_tokenizer_json
    if (version := saved.values.get("version")) == "2.0":
        cause = f"The file is of version {version}, which only tokenizers 1.x reads"
        yield Obstacle(versions, file, "version", cause, f"for transformers, {_SAVE_AGAIN}")
    elif isinstance(objection := objection_to(saved), str):
        cause = f"The tokenizers library refuses the file ({objection})"
        yield Obstacle(versions, file, None, cause, _SAVE_AGAIN)
    elif objection:
        yield Obstacle(versions, file, objection.key, str(objection), objection.fix(file))
    yield from _lists(model, loaders, file, saved)
    yield from _templates(versions & _keep_the_post_processor(loaders), file, saved)
    normalizer = saved.values.get("normalizer")
    if any(
        type(s) is list for s in (normalizer, *as_list(as_mapping(normalizer).get("normalizers")))
    ):
        cause, fix = "A step of the normalizer is a list", f"make it an object in {file}"
        yield Obstacle(versions - loaders.of_saved_model, file, "normalizer", cause, fix)


def _keep_the_post_processor(loaders: Loaders) -> Versions:
    former, current = (build_of(loaders.classes[v]) for v in (4, 5))
    keeps_in_5 = current.wraps_in_5 == "saved" or loaders.classes[5].backend == "generic"
    return (NEITHER if former.wraps_in_4 == "flags" else V4) | (V5 if keeps_in_5 else NEITHER)


def _of_whole_file(loaders: Loaders, saved: TokenizerJson) -> Versions:
    """A class of version 5 empties the lists before the library sees them, if it knows how."""
    is_emptied = saved.values["model"].get("type") not in (None, "Unigram")
    return loaders.of_saved_model if is_emptied else loaders.of_tokenizer_json


def _lists(
    model: ModelFacts, loaders: Loaders, file: str, saved: TokenizerJson
) -> Iterator[Obstacle]:
    versions = _of_whole_file(loaders, saved)
    for token in saved.added_tokens:
        if None in (token.special, token.lstrip, token.rstrip, token.normalized, token.single_word):
            lacking = joined(as_json(flag) for flag in FLAGS if getattr(token, flag) is None)
            cause = f"The added token {shown(token.content)} has no value for {lacking}"
            fix = _give_flags(model, file, saved)
            # Without an added_tokens_decoder, transformers makes its own tokens from this list.
            reads_list = V5 if saved.has_null_flags and model.folder.legacy else NEITHER
            yield Obstacle(versions | reads_list, file, "added_tokens", cause, fix)
            break
    if saved.algorithm == "BPE" and saved.merges is None:
        versions |= loaders.of_tokenizer_json & loaders.where(lambda c: c.algorithm == "BPE")
        cause = "The BPE model has no merges"
        yield Obstacle(versions, file, "model.merges", cause, _SAVE_AGAIN, "form any word")
    elif saved.vocabulary.size and (saved.algorithm == "Unigram") != (saved.scores is not None):
        cause = f"model.vocab is not in the form that a {saved.algorithm} model has"
        yield Obstacle(versions, file, "model.vocab", cause, f"correct model.type in {file}")


def _give_flags(model: ModelFacts, file: str, saved: TokenizerJson) -> Fix:
    """Each gets what `added_tokens_decoder` says of the token, or else the library's default."""
    config = model.folder.config
    declared = {t.content: t for t in (config.document.added_tokens if config else None) or ()}
    roles = {role.token for role in model.tokenizer.roles}
    edits = []
    tokens: dict[str, None] = {}
    for index, token in enumerate(saved.added_tokens):
        said = (token, declared.get(token.content, token))
        known = {f: getattr(t, f) for t in said[::-1] for f in FLAGS if getattr(t, f) is not None}
        special = known.get("special", token.content in roles)
        flags = {"special": special, "normalized": not special} | known
        for flag in FLAGS:
            if getattr(token, flag) is None:
                edits.append(SetValue(file, ("added_tokens", index, flag), flags.get(flag, False)))
                tokens[token.content] = None
    return fix_by(model, edits, "unsafe", tokens=list(tokens))


def _templates(versions: Versions, file: str, saved: TokenizerJson) -> Iterator[Obstacle]:
    """The library loads these, and panics when it applies them."""
    key, prevents = "post_processor", "encode a text"
    outer = as_mapping(saved.values.get(key))
    for step in (outer, *map(as_mapping, as_list(outer.get("processors")))):
        for piece in map(as_mapping, as_list(step.get("single"))):
            name = as_mapping(piece.get("SpecialToken")).get("id")
            if isinstance(name, str) and name not in as_mapping(step.get("special_tokens")):
                cause = f"The post-processor adds {shown(name)}, which its special_tokens lack"
                fix = f"list {shown(name)} in the post-processor's special_tokens in {file}"
                yield Obstacle(versions, file, key, cause, fix, prevents)
            elif as_mapping(piece.get("Sequence")).get("id") == "B":
                cause = "The post-processor's template for one text asks for a second, B"
                fix = f'write "A" for "B" in the post-processor\'s single template in {file}'
                yield Obstacle(versions, file, key, cause, fix, prevents)


def _stride(
    model: ModelFacts, loaders: Loaders, file: str, saved: TokenizerJson, pipeline: Pipeline
) -> Iterator[Obstacle]:
    """The library loads any, but transformers sets the truncation again, and then it looks."""
    truncation = as_mapping(saved.values.get("truncation"))
    stride, length = truncation.get("stride"), truncation.get("max_length")
    if type(stride) is int and type(length) is int:
        room, key = length - sum(map(len, pipeline.wrapping())), "truncation.stride"
        if 0 <= room < stride:
            cause = f"{key} is {stride:,}, but max_length leaves room for {room:,} tokens of text"
            fix = fix_by(model, [SetValue(file, path_of(key), 0)], "unsafe")
            yield Obstacle(loaders.of_tokenizer_json, file, key, cause, fix)


def _insertions(loaders: Loaders, file: str, pipeline: Pipeline) -> Iterator[Obstacle]:
    """What is put in for an empty match at the start has no offset, so rewriting it panics."""
    is_rewritten = {"type": "ByteLevel"} in pipeline.pre_tokenizer
    for step in reversed(pipeline.normalizer):
        if step.get("type") == "Replace" and is_rewritten and inserts_at_start(step):
            pattern = as_json(step["pattern"])
            cause = f"The normalizer replaces {pattern}, which can match no characters at all"
            fix = f"make that pattern need a character, or use a Prepend step, in {file}"
            yield Obstacle(loaders.of_saved_model, file, "normalizer", cause, fix, "encode a text")
        is_rewritten |= step.get("type") not in _KEEP_OFFSETS
