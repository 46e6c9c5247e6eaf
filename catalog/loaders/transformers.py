"""The pipeline that each loader ends up with."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from catalog.core.documents import SentencePiece
from catalog.core.json_values import as_mapping
from catalog.core.spelling import UTF8_BYTES, spell_bytes
from catalog.core.tokenizer import TOKENIZERS, TRANSFORMERS_4, TRANSFORMERS_5, Tokenizer
from catalog.core.vocabulary import Vocabulary
from catalog.loaders.classes import GENERIC, TokenizerClass
from catalog.loaders.classes.builds import Build, bert_normalizer, build_of
from catalog.loaders.classes.choice import Choice
from catalog.loaders.encoding.settings import WRAPPING_KEYS, loose_settings
from catalog.loaders.folder import Folder
from catalog.loaders.pipeline import Pipeline

Wrapping = list[list[Any]]
"""The ids before a text, and those after it."""


class Loading(NamedTuple):
    class_: TokenizerClass | None
    pipeline: Pipeline | None
    """Its steps, or those that it starts from. None if it starts from no tokenizer.json."""
    is_exact: bool
    """Whether those are its steps. If not, the class and its settings have to stand for them."""
    wrapping: Wrapping | None
    """None where only the class knows."""
    settings: Mapping[str, Any] = {}
    """The keys of tokenizer_config.json whose effect the steps may not show."""


def loadings_of(folder: Folder, choice: Choice, tokenizer: Tokenizer) -> dict[str, Loading]:
    """By loader. One that would refuse the folder may be here, as if it did not."""
    loaders = _Loaders(folder, tokenizer)
    loadings = {TRANSFORMERS_5: loaders.version_5(choice.current or GENERIC)}
    if choice.named and choice.name != GENERIC.name:
        loadings[TRANSFORMERS_4] = loaders.version_4(choice.named)
    if saved := folder.pipeline:
        loadings[TOKENIZERS] = Loading(None, saved, True, _saved_wrapping(saved))
    return {loader: _less_idle_options(each, tokenizer) for loader, each in loadings.items()}


def _less_idle_options(loading: Loading, tokenizer: Tokenizer) -> Loading:
    """Where every byte has a token, what BPE would do with an unknown one does not matter."""
    pipeline, vocabulary = loading.pipeline, tokenizer.vocabulary
    if not (pipeline and vocabulary) or pipeline.model["type"] != "BPE":
        return loading
    idle: tuple[str, ...] = ()
    is_unmarked = pipeline.model.keys().isdisjoint(
        ("continuing_subword_prefix", "end_of_word_suffix")
    )
    if is_unmarked and pipeline.pre_tokenizer[-1:] == ({"type": "ByteLevel"},):
        idle = ("unk_token", "fuse_unk", "byte_fallback") if _has_all(vocabulary, "letters") else ()
    elif is_unmarked and pipeline.model.get("byte_fallback") and _has_all(vocabulary, "codes"):
        idle = ("unk_token", "fuse_unk")
    model = {key: value for key, value in pipeline.model.items() if key not in idle}
    return loading._replace(pipeline=pipeline._replace(model=model))


@lru_cache(maxsize=8)
def _has_all(vocabulary: Vocabulary, form: Literal["letters", "codes"]) -> bool:
    tokens = (
        spell_bytes(bytes(UTF8_BYTES))
        if form == "letters"
        else map("<0x{:02X}>".format, UTF8_BYTES)
    )
    return all(token in vocabulary for token in tokens)


def converting_key(settings: Mapping[str, Any], class_: TokenizerClass) -> str | None:
    """The setting for which version 4 passes over tokenizer.json for the class's own files."""
    build = build_of(class_)
    if build.converts_in_4 and settings.get("add_prefix_space") is not None:
        return "add_prefix_space"
    if class_.backend == "rust" and settings.get("tokenizer_file", "") is None:
        return "tokenizer_file"
    return "from_slow" if settings.get("from_slow") else None


def _saved_wrapping(saved: Pipeline) -> Wrapping:
    """Whatever a damaged file has in place of an id is kept as text."""
    ids = ((inserted.id for inserted in side) for side in saved.wrapping())
    return [[each if type(each) is int else repr(each) for each in side] for side in ids]


class _Loaders:
    def __init__(self, folder: Folder, tokenizer: Tokenizer) -> None:
        self._folder = folder
        self._tokenizer = tokenizer
        self._saved = folder.pipeline

    def version_5(self, class_: TokenizerClass) -> Loading:
        saved, build = self._saved, build_of(class_)
        if saved and class_.backend == "generic":
            return self._exact(class_, saved, _saved_wrapping(saved))
        if build.wraps_in_5 == "roles":
            wrapping = self._by_roles(class_)
        elif saved and build.wraps_in_5 == "saved":
            wrapping = _saved_wrapping(saved)
        else:
            # Beside a tokenizer.json, this version drops the two settings.
            wrapping = [[], []] if saved else self._by_flags(adds_bos=False)
        if build.stages and (saved or class_.reads != "sentencepiece"):
            return self._exact(class_, self._rebuilt(class_, build), wrapping)
        return self._opaque(class_, saved, wrapping)

    def version_4(self, class_: TokenizerClass) -> Loading:
        settings, build = self._folder.settings, build_of(class_)
        key = converting_key(settings, class_)
        converts = key and (class_.reads != "sentencepiece" or self._folder.find(SentencePiece))
        saved = None if converts else self._saved
        if build.wraps_in_4 == "flags":
            wrapping: Wrapping | None = self._by_flags(class_.wraps != (None, None))
        elif saved and (class_.wraps or build.stages or class_.backend == "generic"):
            wrapping = _saved_wrapping(saved)
        elif class_.wraps == (None, None) and settings.get("add_bos_token"):
            wrapping = None
        else:
            wrapping = self._by_roles(class_)
        if saved and (build.stages or class_ is GENERIC):
            return self._exact(class_, self._adjusted(build), wrapping)
        if build.stages and class_.reads != "sentencepiece":
            return self._exact(class_, self._rebuilt(class_, build), wrapping)
        return self._opaque(class_, saved, wrapping)

    def _exact(
        self, class_: TokenizerClass, pipeline: Pipeline, wrapping: Wrapping | None
    ) -> Loading:
        settings = self._settings(wrapping, all_placed=True)
        return Loading(class_, pipeline, True, wrapping, settings)

    def _opaque(
        self, class_: TokenizerClass, saved: Pipeline | None, wrapping: Wrapping | None
    ) -> Loading:
        # A default that is written out says nothing new. The versions differ on `legacy`.
        defaults = build_of(class_).defaults.items()
        usual = [item for item in defaults if item[0] != "legacy"]
        written = self._settings(wrapping, all_placed=False).items()
        settings = dict(item for item in written if item not in usual)
        return Loading(
            class_, None if class_.backend == "python" else saved, False, wrapping, settings
        )

    def _settings(self, wrapping: Wrapping | None, *, all_placed: bool) -> dict[str, Any]:
        keys = () if wrapping else WRAPPING_KEYS
        flags = {key: value for key, value in self._folder.settings.items() if key in keys}
        return loose_settings(self._folder, all_placed=all_placed) | flags

    def _options(self, build: Build) -> dict[str, Any]:
        written = self._folder.settings
        return {key: written.get(key, default) for key, default in build.defaults.items()}

    def _rebuilt(self, class_: TokenizerClass, build: Build) -> Pipeline:
        assert build.stages
        normalizer = self._saved.normalizer if self._saved else ()
        unk = self._tokenizer.role("unk")
        options = self._options(build) | {
            "unk": unk and unk.token,
            "precompiled": next((s for s in normalizer if s.get("type") == "Precompiled"), None),
        }
        return Pipeline.of(build.stages(options), class_.algorithm)

    def _adjusted(self, build: Build) -> Pipeline:
        """Version 4 loads tokenizer.json whole, and writes a few settings into its outer steps."""
        assert self._folder.tokenizer_json
        saved = self._folder.tokenizer_json.document
        values, options = dict(saved.values), self._options(build)
        cutting, normalizer = (as_mapping(values.get(k)) for k in ("pre_tokenizer", "normalizer"))
        prefix = self._folder.settings.get("add_prefix_space", False)
        if isinstance(prefix, bool) and cutting.get("type") == "ByteLevel":
            values["pre_tokenizer"] = {**cutting, "add_prefix_space": prefix}
        elif isinstance(prefix, bool) and values.get("version") == "2.0":
            values["piece_normalizer"] = _with_prefix(values, prefix)
        if "tokenize_chinese_chars" in options and normalizer.get("type") == "BertNormalizer":
            values["normalizer"] = {**normalizer, **bert_normalizer(options)}
        return Pipeline.of(values, saved.algorithm)

    def _id_of(self, role: str | None) -> list[int]:
        found = self._tokenizer.role(role) if role else None
        return [found.id] if found and found.id is not None else []

    def _by_roles(self, class_: TokenizerClass) -> Wrapping | None:
        return [self._id_of(role) for role in class_.wraps] if class_.wraps else None

    def _by_flags(self, adds_bos: bool) -> Wrapping:
        written = self._folder.settings
        wanted = {
            "bos": written.get("add_bos_token", adds_bos),
            "eos": written.get("add_eos_token"),
        }
        return [self._id_of(role) if on else [] for role, on in wanted.items()]


def _with_prefix(values: Mapping[str, Any], prefix: bool) -> object:
    """The piece normalizer of a version 2.0 file, as if it were still part of a ByteLevel step."""
    is_alone = as_mapping(values.get("pre_tokenizer")).get("type") != "Sequence"
    if is_alone and as_mapping(values.get("model")).get("byte_level"):
        return {"type": "PrefixSpace"} if prefix else None
    return values.get("piece_normalizer")
