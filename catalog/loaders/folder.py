"""A model's files by the part that each plays, and why a part is not there."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from catalog.core.candidate import ELSEWHERE
from catalog.core.documents import (
    AddedTokens,
    Document,
    File,
    ModelConfig,
    ModelFiles,
    RoleDocument,
    SpecialTokensMap,
    TokenizerConfig,
    TokenizerJson,
    WrittenToken,
)
from catalog.core.file_kinds import FileKind, usual_name_of
from catalog.core.json_values import as_list, as_text
from catalog.core.lazy import cached_property
from catalog.core.tokenizer import ListedToken
from catalog.loaders.pipeline import Pipeline
from catalog.loaders.programs import OLLAMA, made_for

D = TypeVar("D", bound=Document, covariant=True)
# A file for a later version than transformers 5 is not loaded yet.
_VERSIONED = re.compile(r"tokenizer\.[0-5](\.\d+)*\.json")


class Found(NamedTuple, Generic[D]):
    name: str
    document: D


def how_broken(file: File) -> str:
    return "a Git LFS pointer" if file.problem_kind == "lfs-pointer" else "unreadable"


def listed_token(token: WrittenToken, token_id: int, source: str) -> ListedToken:
    """Return an added token with the flags that loading gives where the file has none."""
    special = bool(token.special)
    return ListedToken(
        token_id,
        token.content,
        added=True,
        special=special,
        lstrip=bool(token.lstrip),
        rstrip=bool(token.rstrip),
        normalized=not special if token.normalized is None else token.normalized,
        single_word=bool(token.single_word),
        source=source,
    )


def _listed(tokens: Iterable[WrittenToken], source: str) -> list[ListedToken]:
    return [listed_token(t, t.id, source) for t in tokens if t.content and t.id is not None]


class Folder:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        self._broken = [file for file in files.files if file.document is None]
        self.made_for = made_for(files)
        """The program whose own layout this is. None for a folder that transformers is to load."""
        self.is_gguf = any(file.kind == "gguf" for file in files.files)
        self.is_for_transformers = not (files.loose or self.is_gguf or self.made_for)
        """Whether transformers would be pointed at these files."""
        self.config = self.find(TokenizerConfig)
        self.model_config = self.find(ModelConfig)
        """The model's config, which may be in another folder, or be a params.json."""
        beside = self.find(ModelConfig, "config.json")
        self.config_beside = None if beside and beside.name.startswith(ELSEWHERE) else beside
        """The config.json that AutoTokenizer opens: only one in the tokenizer's own folder."""
        self.settings: Mapping[str, Any] = self.config.document.values if self.config else {}
        self.tokenizer_json_names = self._tokenizer_json_names()
        """The names of tokenizer.json that some loader reads, with AutoTokenizer's first."""
        readable = (self.find(TokenizerJson, name) for name in self.tokenizer_json_names)
        self.tokenizer_json = next(filter(None, readable), None)
        self.is_native = self.made_for not in (None, OLLAMA) and not (
            self.config or self.tokenizer_json
        )
        """Whether that program's own files are all there is, so that none is missing."""
        saved = self.tokenizer_json.document if self.tokenizer_json else None
        self.pipeline = Pipeline.of(saved.values, saved.algorithm) if saved else None
        self.model_settings: Mapping[str, Any] = (
            self.model_config.document.values if self.model_config else {}
        )
        # With `added_tokens_decoder`, even an empty one, loading opens neither older file.
        self.legacy = self.config is None or self.config.document.added_tokens is None
        self.special_tokens_map = self.find(SpecialTokensMap) if self.legacy else None
        self.added_tokens = self.find(AddedTokens) if self.legacy else None

    def find(self, kind: type[D], usual_name: str | None = None) -> Found[D] | None:
        for file in self.files.files:
            if isinstance(file.document, kind) and usual_name in (None, file.usual_name):
                return Found(file.name, file.document)
        return None

    def _tokenizer_json_names(self) -> list[str]:
        """Return the names to try. A file for one version counts only if the config lists it."""
        listed = filter(None, map(as_text, as_list(self.settings.get("fast_tokenizer_files"))))
        present = {file.usual_name for file in self.files.files}.intersection(listed)
        return [*sorted(filter(_VERSIONED.fullmatch, present), reverse=True), "tokenizer.json"]

    @cached_property
    def saved_tokens(self) -> list[ListedToken]:
        """The added tokens of tokenizer.json, in its order."""
        saved = self.tokenizer_json
        return _listed(saved.document.added_tokens, saved.name) if saved else []

    @cached_property
    def decoder_tokens(self) -> list[ListedToken]:
        """The tokens of `added_tokens_decoder`, in its order."""
        config = self.config
        return _listed(config.document.added_tokens or (), config.name) if config else []

    def role_files(self) -> list[Found[RoleDocument]]:
        """Return the files that name roles. A later one overrides an earlier one."""
        return [found for found in (self.config, self.special_tokens_map) if found]

    def why_roles_are_hidden(self) -> str | None:
        """Return why a file that we cannot see may name any role."""
        if self.config is None and (cause := self.why_unread("tokenizer_config.json")):
            return cause
        return self.why_unread("special_tokens_map.json") if self.legacy else None

    def cannot_see(self, kind: FileKind) -> bool:
        """Return whether the model has a file of this kind that is broken or not downloaded."""
        is_broken = any(file.kind == kind for file in self._broken)
        return is_broken or usual_name_of(kind) in self.files.not_downloaded

    def why_unread(self, *usual_names: str) -> str | None:
        """Return why the first of these files that the model has, or may have, tells us nothing."""
        if self.is_native or not self.files.not_downloaded:
            return self.why_broken(*usual_names)
        absent = (f"{n} is not downloaded" for n in usual_names if n in self.files.not_downloaded)
        return self.why_broken(*usual_names) or next(absent, None)

    def why_broken(self, *usual_names: str) -> str | None:
        for file in self._broken:
            if file.usual_name in usual_names and not file.name.startswith(ELSEWHERE):
                return f"{file.usual_name} is {how_broken(file)}"
        return None
