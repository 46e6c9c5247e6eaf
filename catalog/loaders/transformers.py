"""Builds each loader's record: its class, its files, its steps and what it puts round a text."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from catalog.core.documents import SentencePiece
from catalog.core.tokenizer import TOKENIZERS, TRANSFORMERS_4, TRANSFORMERS_5, Tokenizer
from catalog.loaders.classes import GENERIC, TokenizerClass
from catalog.loaders.classes.builds import build_of
from catalog.loaders.classes.choice import Choice
from catalog.loaders.classes.traits import CONVERT_WITH_PREPEND_IN_4, GIVE_TOKEN_TYPES
from catalog.loaders.encoding.settings import WRAPPING_KEYS, loose_settings
from catalog.loaders.encoding.steps import (
    adjusted_pipeline,
    drops_unknown_text,
    rebuilt_pipeline,
    without_idle_options,
)
from catalog.loaders.files import FileUse, is_opened
from catalog.loaders.folder import Folder
from catalog.loaders.llama_cpp import LoadedGguf
from catalog.loaders.loader import Loader, Loaders, Source, Wrapping
from catalog.loaders.pipeline import Inserted, Pipeline

_FORCE_CLEAN_UP = "clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output"


def build_loaders(
    folder: Folder,
    choice: Choice,
    tokenizer: Tokenizer,
    uses: Mapping[str, FileUse],
    llama_cpp: LoadedGguf | None = None,
) -> Loaders:
    is_known = folder.is_for_transformers and not (
        choice.own_code or folder.cannot_see("tokenizer_config")
    )
    builder = _Builder(folder, tokenizer, uses, is_known=is_known)
    # Where a version has no class for the folder, the fix is to name the generic one.
    v4, v5 = builder.version_4(choice.v4 or GENERIC), builder.version_5(choice.v5 or GENERIC)
    return Loaders(
        v4=v4,
        v5=v5,
        tokenizers=builder.library(),
        llama_cpp=llama_cpp,
        by_version={4: v4, 5: v5} if is_known else {},
    )


class _Builder:
    def __init__(
        self, folder: Folder, tokenizer: Tokenizer, uses: Mapping[str, FileUse], *, is_known: bool
    ) -> None:
        self._folder = folder
        self._tokenizer = tokenizer
        self._uses = uses
        self._is_known = is_known
        # Loading goes for a tokenizer.json even if it is broken.
        self._has_tokenizer_json = any(
            file.kind == "tokenizer_json" and uses[file.name] != "ignored"
            for file in folder.files.files
        )

    def library(self) -> Loader | None:
        if not (saved := self._folder.pipeline):
            return None
        return Loader(
            name=TOKENIZERS,
            class_=GENERIC,
            source="saved model",
            pipeline=without_idle_options(saved, self._tokenizer.vocabulary),
            is_exact=True,
            algorithm=saved.model["type"],
            normalizer_prepends=saved.prepends,
            drops_unknown_text=self._drops(saved),
            wrapping=_saved_wrapping(saved),
        )

    def version_5(self, class_: TokenizerClass) -> Loader:
        build, is_generic = build_of(class_), class_.backend == "generic"
        source: Source = "own files"
        if self._has_tokenizer_json and class_.backend != "python":
            source = "saved model" if is_generic else "saved vocabulary"
        saved = None if source == "own files" else self._folder.pipeline
        keeps = is_generic or build.wraps_in_5 == "saved"
        if saved and keeps:
            wrapping: Wrapping | None = _saved_wrapping(saved)
        elif build.wraps_in_5 == "roles":
            wrapping = self._by_roles(class_)
        else:
            # Beside a tokenizer.json, this version drops the two settings.
            wrapping = self._by_flags({} if saved else self._folder.settings, build.adds_bos_in_5)
        steps = saved if is_generic else None
        if build.stages:
            steps = rebuilt_pipeline(self._folder, self._tokenizer, class_, build)
        # A SentencePiece model adds its own normalization to the class's steps.
        exact = steps if saved or class_.reads != "sentencepiece" else None
        loader = self._record(5, class_, source, exact, saved, wrapping)
        return replace(loader, keeps_post_processor=keeps, drops_unknown_text=self._drops(steps))

    def version_4(self, class_: TokenizerClass) -> Loader:
        folder, build = self._folder, build_of(class_)
        prefers_json = self._has_tokenizer_json and class_.backend != "python"
        key = _converting_key(folder.settings, class_) if prefers_json else None
        source: Source = "saved model" if prefers_json and not key else "own files"
        # With nothing to convert it fails, and the fix is to remove the key.
        converts = key and (class_.reads != "sentencepiece" or folder.find(SentencePiece))
        saved = folder.pipeline if prefers_json and not converts else None
        if build.wraps_in_4 == "flags":
            wrapping: Wrapping | None = self._by_flags(
                folder.settings, class_.wraps != (None, None)
            )
        elif saved and (class_.wraps or build.stages or class_.backend == "generic"):
            wrapping = _saved_wrapping(saved)
        elif class_.wraps == (None, None) and folder.settings.get("add_bos_token"):
            wrapping = None
        else:
            wrapping = self._by_roles(class_)
        exact = None
        if saved and (build.stages or class_ is GENERIC):
            exact = adjusted_pipeline(folder, build)
        elif build.stages and class_.reads != "sentencepiece":
            exact = rebuilt_pipeline(folder, self._tokenizer, class_, build)
        loader = self._record(4, class_, source, exact, saved, wrapping)
        return replace(
            loader,
            converting_key=key,
            keeps_post_processor=build.wraps_in_4 != "flags",
            drops_unknown_text=self._drops(exact),
        )

    def _record(
        self,
        version: int,
        class_: TokenizerClass,
        source: Source,
        exact: Pipeline | None,
        saved: Pipeline | None,
        wrapping: Wrapping | None,
    ) -> Loader:
        pipeline = exact or saved
        return Loader(
            name=TRANSFORMERS_4 if version == 4 else TRANSFORMERS_5,
            class_=class_,
            source=source,
            files=self._opened(version, class_, source),
            pipeline=pipeline and without_idle_options(pipeline, self._tokenizer.vocabulary),
            is_exact=exact is not None,
            wrapping=wrapping,
            algorithm=(class_.algorithm if version == 5 and class_.backend == "rust" else None)
            or self._tokenizer.algorithm,
            normalizer_prepends=self._prepends(version, class_, source, exact or saved),
            cleans_up_spaces=self._cleans_up_spaces(version, class_),
            gives_token_types=self._gives_token_types(version, class_),
            settings=self._settings(class_, wrapping, is_exact=exact is not None),
        )

    def _opened(self, version: int, class_: TokenizerClass, source: Source) -> frozenset[str]:
        folder = self._folder
        return frozenset(
            file.name
            for file in folder.files.files
            if (file.kind == "tokenizer_config" and folder.is_for_transformers)
            or (
                self._is_known
                and is_opened(file, self._uses[file.name], folder, version, class_, source)
            )
        )

    def _settings(
        self, class_: TokenizerClass, wrapping: Wrapping | None, *, is_exact: bool
    ) -> dict[str, Any]:
        keys = () if wrapping else WRAPPING_KEYS
        flags = {key: value for key, value in self._folder.settings.items() if key in keys}
        written = loose_settings(self._folder, all_placed=is_exact) | flags
        # A default that is written out says nothing new. The versions differ on `legacy`.
        usual = [item for item in build_of(class_).defaults.items() if item[0] != "legacy"]
        return written if is_exact else dict(item for item in written.items() if item not in usual)

    def _drops(self, steps: Pipeline | None) -> bool:
        return steps is not None and drops_unknown_text(steps, self._tokenizer.vocabulary)

    def _prepends(
        self, version: int, class_: TokenizerClass, source: Source, steps: Pipeline | None
    ) -> bool:
        if version == 5 and class_.backend != "generic":
            return False
        if steps:
            return steps.prepends
        settings = self._folder.settings
        is_off = False in (settings.get("legacy"), settings.get("add_prefix_space"))
        return source == "own files" and CONVERT_WITH_PREPEND_IN_4(class_) and not is_off

    def _cleans_up_spaces(self, version: int, class_: TokenizerClass) -> bool:
        written = self._folder.settings
        is_bpe = class_.backend != "python" and self._tokenizer.algorithm == "BPE"
        is_ignored = version == 5 and is_bpe and not written.get(_FORCE_CLEAN_UP)
        return bool(written.get("clean_up_tokenization_spaces")) and not is_ignored

    def _gives_token_types(self, version: int, class_: TokenizerClass) -> bool | None:
        if isinstance(names := self._folder.settings.get("model_input_names"), list):
            return "token_type_ids" in names
        return version == 4 if class_ is GENERIC else GIVE_TOKEN_TYPES(class_) or None

    def _tokens_of(self, name: str | None) -> list[Inserted]:
        role = self._tokenizer.role(name) if name else None
        return [Inserted(role.token, role.id)] if role and role.status != "none" else []

    def _by_roles(self, class_: TokenizerClass) -> Wrapping | None:
        return Wrapping(*map(self._tokens_of, class_.wraps)) if class_.wraps else None

    def _by_flags(self, written: Mapping[str, Any], adds_bos: bool) -> Wrapping:
        return Wrapping(
            self._tokens_of("bos") if written.get("add_bos_token", adds_bos) else (),
            self._tokens_of("eos") if written.get("add_eos_token") else (),
        )


def _converting_key(settings: Mapping[str, Any], class_: TokenizerClass) -> str | None:
    """Return the setting for which version 4 passes over tokenizer.json."""
    if build_of(class_).converts_in_4 and settings.get("add_prefix_space") is not None:
        return "add_prefix_space"
    if class_.backend == "rust" and settings.get("tokenizer_file", "") is None:
        return "tokenizer_file"
    return "from_slow" if settings.get("from_slow") else None


def _saved_wrapping(saved: Pipeline) -> Wrapping:
    # Whatever a damaged file has in place of an id is kept as text.
    sides = (
        [each if type(each.id) is int else each._replace(id=repr(each.id)) for each in side]
        for side in saved.wrapping()
    )
    return Wrapping(*sides)
