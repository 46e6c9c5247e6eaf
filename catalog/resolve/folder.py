"""A model's files by the part that each plays, and why a part is not there."""

from collections.abc import Mapping
from typing import Any, Generic, NamedTuple, TypeVar

from catalog.domain.documents import (
    AddedTokens,
    Document,
    File,
    ModelConfig,
    ModelFiles,
    RoleDocument,
    SpecialTokensMap,
    TokenizerConfig,
    TokenizerJson,
)

D = TypeVar("D", bound=Document, covariant=True)


class Found(NamedTuple, Generic[D]):
    name: str
    document: D


def problem_of(file: File) -> str:
    return "a Git LFS pointer" if file.problem_kind == "lfs-pointer" else "unreadable"


class Folder:
    def __init__(self, files: ModelFiles) -> None:
        self.files = files
        self.config = self.find(TokenizerConfig)
        self.tokenizer_json = self.find(TokenizerJson)
        self.model_config = self.find(ModelConfig)
        self.settings: Mapping[str, Any] = self.config.document.values if self.config else {}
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

    def role_files(self) -> list[Found[RoleDocument]]:
        """The files that name roles. A later one overrides an earlier one."""
        return [found for found in (self.config, self.special_tokens_map) if found]

    def why_roles_are_hidden(self) -> str | None:
        """Why a file that we cannot see may name any role."""
        if self.config is None and (cause := self.why_unread("tokenizer_config.json")):
            return cause
        return self.why_unread("special_tokens_map.json") if self.legacy else None

    def why_unread(self, *usual_names: str) -> str | None:
        """Why the first of these files that the model has, or may have, tells us nothing."""
        for file in self.files.files:
            if file.document is None and file.usual_name in usual_names:
                return f"{file.usual_name} is {problem_of(file)}"
        absent = (name for name in usual_names if name in self.files.not_downloaded)
        return next((f"{name} is not downloaded" for name in absent), None)
