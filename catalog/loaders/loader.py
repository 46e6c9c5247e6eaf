"""The record of what each loader makes of a model. Rules, fixes and encoding specs all read it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import msgspec

from catalog.core.documents import Algorithm, File
from catalog.core.edits import Edit
from catalog.core.lazy import cached_property
from catalog.core.tokenizer import Role
from catalog.loaders.classes import TokenizerClass
from catalog.loaders.llama_cpp import LoadedGguf
from catalog.loaders.pipeline import Inserted, Pipeline

Versions = frozenset[int]
"""Some of the major versions of transformers."""
V4, V5, BOTH, NEITHER = frozenset({4}), frozenset({5}), frozenset({4, 5}), frozenset[int]()

Source = Literal["saved model", "saved vocabulary", "own files"]
"""What a loader builds its model from: the one in tokenizer.json, only the vocabulary and merges
there, or the class's own files, such as vocab.txt."""


class Wrapping(NamedTuple):
    """The tokens that encoding puts round a text."""

    before: Sequence[Inserted] = ()
    after: Sequence[Inserted] = ()

    def ids(self) -> list[list[Any]]:
        return [[token.id for token in side if token.id is not None] for side in self]

    def adds(self, role: Role) -> bool | None:
        """Return whether the bos role's token comes before a text, or the eos role's after it."""
        side = self.before if role.role == "bos" else self.after
        if role.token is None:
            return None if side and role.status == "unknown" else False
        return any(
            role.token == each.token or (role.id is not None and role.id == each.id)
            for each in side
        )


class Loader(msgspec.Struct, frozen=True, kw_only=True):
    """One loader's view of a folder. If it refuses the folder, this is what it would have made."""

    name: str
    class_: TokenizerClass
    source: Source
    files: frozenset[str] = frozenset()
    """The names of the files that it opens."""
    converting_key: str | None = None
    """The setting for which it passes over tokenizer.json for the class's own files."""
    pipeline: Pipeline | None
    """Its steps, or those that it starts from. None if it starts from no tokenizer.json."""
    is_exact: bool
    """Whether those are its steps. If not, the class and its settings have to stand for them."""
    wrapping: Wrapping | None
    """None where only the class's code knows."""
    keeps_post_processor: bool = True
    algorithm: Algorithm | None
    """That of the model which it builds. A class of version 5 builds its own from any pieces."""
    normalizer_prepends: bool
    """Whether it finds a normalized added token only after a space, for its Prepend normalizer."""
    drops_unknown_text: bool = False
    """Whether it is known to delete the characters that its vocabulary lacks."""
    cleans_up_spaces: bool = False
    """Whether decoding deletes the space before punctuation and English contractions."""
    gives_token_types: bool | None = None
    """Whether encoding returns `token_type_ids`. None where only the class's code knows."""
    settings: Mapping[str, Any] = {}
    """The keys of tokenizer_config.json whose effect the steps may not show."""

    def adds(self, role: Role) -> bool | None:
        """Return whether it puts the bos token before a text, or the eos token after it."""
        return self.wrapping.adds(role) if self.wrapping else None


ObstacleKind = Literal[
    "file",
    "repair",
    "no vocabulary",
    "vocabulary files",
    "class name",
    "class",
    "scores",
    "setting",
    "side",
    "version 5 form",
    "tokenizer.json",
    "merges",
    "unk",
    "unk lookup",
    "sentencepiece",
]


class Obstacle(NamedTuple):
    """Something in a file that stops some versions of transformers."""

    versions: Versions
    file: str | None
    key: str | None
    reason: str
    advice: str = ""
    prevents: str = "load the folder"
    edits: Sequence[Edit] = ()
    """What would remove the obstacle, besides or in place of the advice."""
    token: str | None = None
    """A token of the vocabulary that the key could name."""


@dataclass(kw_only=True)
class Loaders:
    """Every loader's record of one model."""

    v4: Loader
    v5: Loader
    tokenizers: Loader | None
    """None without a tokenizer.json."""
    llama_cpp: LoadedGguf | None
    """None unless a GGUF file holds a vocabulary."""
    by_version: Mapping[int, Loader]
    """Empty if the files do not show how transformers loads the model: they are not a folder for
    it, the model's own code loads them, or tokenizer_config.json cannot be seen."""
    obstacles: Mapping[ObstacleKind, Sequence[Obstacle]] = field(default_factory=dict)
    """What stops each version. The last stage of `resolve` fills it in."""

    def where(self, test: Callable[[Loader], object]) -> Versions:
        return frozenset(version for version, loader in self.by_version.items() if test(loader))

    def with_class(self, test: Callable[[TokenizerClass], object]) -> Versions:
        return self.where(lambda loader: test(loader.class_))

    def opening(self, file: File) -> Versions:
        """Return the versions of transformers that open this file."""
        by_version = {4: self.v4, 5: self.v5}
        return frozenset(v for v, loader in by_version.items() if file.name in loader.files)

    @cached_property
    def using_tokenizer_json(self) -> Versions:
        return self.where(lambda loader: loader.source != "own files")

    @cached_property
    def using_saved_model(self) -> Versions:
        return self.where(lambda loader: loader.source == "saved model")

    @cached_property
    def using_own_files(self) -> Versions:
        return self.where(lambda loader: loader.source == "own files")

    @cached_property
    def working(self) -> dict[int, Loader]:
        """The versions of transformers that none of the obstacles stops."""
        stopped = NEITHER.union(*(o.versions for found in self.obstacles.values() for o in found))
        return {v: loader for v, loader in self.by_version.items() if v not in stopped}


def named(versions: Iterable[int]) -> str:
    return f"transformers {' and '.join(map(str, sorted(versions)))}"
