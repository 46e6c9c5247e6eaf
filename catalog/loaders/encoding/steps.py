"""Works out the steps by which each version of transformers turns a text into ids."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Literal

from catalog.core.json_values import as_mapping
from catalog.core.spelling import UTF8_BYTES, spell_bytes
from catalog.core.tokenizer import Tokenizer
from catalog.core.vocabulary import Vocabulary
from catalog.loaders.classes import TokenizerClass
from catalog.loaders.classes.builds import Build, Options, Stages, bert_normalizer
from catalog.loaders.folder import Folder
from catalog.loaders.pipeline import Pipeline


def rebuilt_pipeline(
    folder: Folder, tokenizer: Tokenizer, class_: TokenizerClass, build: Build
) -> Pipeline:
    """Return the steps that a class builds for itself, from its settings."""
    assert build.stages
    normalizer = folder.pipeline.normalizer if folder.pipeline else ()
    unk = tokenizer.role("unk")
    options = _options(folder, build) | {
        "unk": unk and unk.token,
        "precompiled": next((s for s in normalizer if s.get("type") == "Precompiled"), None),
    }
    is_plain = all(value is None or type(value) in (bool, str) for value in options.values())
    make = _built if is_plain else _built.__wrapped__
    return make(build.stages, class_.algorithm, **options)


@lru_cache(maxsize=256)
def _built(stages: Callable[[Options], Stages], algorithm: str | None, **options: Any) -> Pipeline:
    """Build the steps once for all the models that have the same class and settings."""
    return Pipeline.of(stages(options), algorithm)


def adjusted_pipeline(folder: Folder, build: Build) -> Pipeline:
    """Return the saved steps, with the few settings that version 4 writes into the outer ones."""
    assert folder.tokenizer_json
    saved = folder.tokenizer_json.document
    values, options = dict(saved.values), _options(folder, build)
    cutting, normalizer = (as_mapping(values.get(k)) for k in ("pre_tokenizer", "normalizer"))
    prefix = folder.settings.get("add_prefix_space", False)
    if isinstance(prefix, bool) and cutting.get("type") == "ByteLevel":
        values["pre_tokenizer"] = {**cutting, "add_prefix_space": prefix}
    elif isinstance(prefix, bool) and values.get("version") == "2.0":
        values["piece_normalizer"] = _with_prefix(values, prefix)
    if "tokenize_chinese_chars" in options and normalizer.get("type") == "BertNormalizer":
        values["normalizer"] = {**normalizer, **bert_normalizer(options)}
    return Pipeline.of(values, saved.algorithm)


def without_idle_options(pipeline: Pipeline, vocabulary: Vocabulary | None) -> Pipeline:
    """Drop BPE's options for unknown text if every byte has a token, since none is unknown."""
    marks = ("continuing_subword_prefix", "end_of_word_suffix")
    if pipeline.model.keys() & marks or not _spells_every_byte(pipeline, vocabulary):
        return pipeline
    idle = ("unk_token", "fuse_unk", *["byte_fallback"] * _ends_in_bytes(pipeline))
    return pipeline._replace(model={k: v for k, v in pipeline.model.items() if k not in idle})


def drops_unknown_text(pipeline: Pipeline, vocabulary: Vocabulary | None) -> bool:
    """Return whether a BPE model has neither an unk token nor bytes for what it does not know."""
    lacks_unk = pipeline.model["type"] == "BPE" and "unk_token" not in pipeline.model
    return lacks_unk and vocabulary is not None and not _spells_every_byte(pipeline, vocabulary)


def _spells_every_byte(pipeline: Pipeline, vocabulary: Vocabulary | None) -> bool:
    if not vocabulary or pipeline.model["type"] != "BPE":
        return False
    if _ends_in_bytes(pipeline):
        return _has_all(vocabulary, "letters")
    return bool(pipeline.model.get("byte_fallback")) and _has_all(vocabulary, "codes")


def _ends_in_bytes(pipeline: Pipeline) -> bool:
    return pipeline.pre_tokenizer[-1:] == ({"type": "ByteLevel"},)


def _options(folder: Folder, build: Build) -> dict[str, Any]:
    return {key: folder.settings.get(key, default) for key, default in build.defaults.items()}


@lru_cache(maxsize=8)
def _has_all(vocabulary: Vocabulary, form: Literal["letters", "codes"]) -> bool:
    tokens = (
        spell_bytes(bytes(UTF8_BYTES))
        if form == "letters"
        else map("<0x{:02X}>".format, UTF8_BYTES)
    )
    return vocabulary.has_alphabet(tokens)


def _with_prefix(values: Mapping[str, Any], prefix: bool) -> object:
    """Return a version 2.0 file's piece normalizer, as if it were part of a ByteLevel step."""
    is_alone = as_mapping(values.get("pre_tokenizer")).get("type") != "Sequence"
    if is_alone and as_mapping(values.get("model")).get("byte_level"):
        return {"type": "PrefixSpace"} if prefix else None
    return values.get("piece_normalizer")
