"""The trees and catalogs of one run, each made when first needed."""

import sqlite3
import sys
import tarfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.agreement import agree
from benchmarks.timing import Run, tokcat
from benchmarks.trees import plans
from benchmarks.trees.writing import Tree

_SHARED = Path(__file__).resolve().parents[2] / "shared"
_REAL_ARCHIVE = _SHARED / "models.tar.xz"
_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_TOKENIZER_FILES = [
    "tokenizer*",
    "*config.json",
    "special_tokens_map.json",
    "vocab.json",
    "merges.txt",
]


class Skipped(Exception):
    """Something that a benchmark needs is not on this machine."""


def require(package: str) -> None:
    if find_spec(package) is None:
        raise Skipped(f"{package} is not installed")


def say(message: object) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class CatalogFile:
    path: Path

    def ingest(self, root: Path | str, *options: str, worst_status: int = 0) -> Run:
        arguments = "ingest", root, *options, "--db", self.path, "--format", "json"
        return tokcat(*arguments, worst_status=worst_status)

    def first_ingest(self, root: Path | str, *options: str, worst_status: int = 0) -> Run:
        for file in self._files():
            file.unlink()
        return self.ingest(root, *options, worst_status=worst_status)

    def size(self) -> int:
        return sum(file.stat().st_size for file in self._files())

    def rows(self, query: str) -> list[Any]:
        with closing(sqlite3.connect(self.path)) as connection:
            return connection.execute(query).fetchall()

    def check_against(self, tree: Tree) -> None:
        stored = self.rows("select name, pad_id, vocab_size from models")
        agree(
            "pad ids and vocabulary sizes against the generator",
            {name: (pad_id, size) for name, pad_id, size in stored},
            {model.name: (model.tokenizer.pad_id, model.vocab_size) for model in tree.models},
        )

    def _files(self) -> list[Path]:
        return list(self.path.parent.glob(f"{self.path.name}*"))


@dataclass
class Workspace:
    folder: Path
    scale: float
    repeat: int
    real_folder: Path | None = None
    reuse_catalogs: bool = False
    datasets_folder: Path | None = None
    chat_model_folder: Path | None = None
    _current: set[Path] = field(default_factory=set)

    @cached_property
    def real(self) -> Path:
        if self.real_folder:
            return self.real_folder
        unpacked = self.folder / "real"
        if not unpacked.exists():
            if not _REAL_ARCHIVE.exists():
                raise Skipped("no folder of real models was given with `--real`")
            say(f"Unpacking {_REAL_ARCHIVE}")
            with tarfile.open(_REAL_ARCHIVE) as archive:
                archive.extractall(partial := self.folder / "real.partial", filter="data")
            partial.rename(unpacked)
        return unpacked / "models"

    @cached_property
    def datasets(self) -> Path:
        folder = self.datasets_folder or _SHARED / "datasets"
        if not any(folder.glob("*.json")):
            raise Skipped("no folder of real datasets was given with `--datasets`")
        return folder

    @cached_property
    def chat_model(self) -> Path:
        if self.chat_model_folder:
            return self.chat_model_folder
        folder = self.folder / Path(_CHAT_MODEL).name
        if not folder.exists():
            require("huggingface_hub")
            from huggingface_hub import snapshot_download

            say(f"Downloading the tokenizer of {_CHAT_MODEL}")
            partial = self.folder / "chat-model.partial"
            try:
                snapshot_download(
                    _CHAT_MODEL,
                    allow_patterns=_TOKENIZER_FILES,
                    ignore_patterns="*/*",
                    local_dir=partial,
                )
            except Exception as error:
                cause = f"{_CHAT_MODEL} cannot be downloaded ({type(error).__name__})"
                raise Skipped(f"{cause}, and no copy was given with `--chat-model`") from error
            partial.rename(folder)
        return folder

    @cached_property
    def fine_tunes(self) -> Tree:
        return self._tree("fine-tunes", plans.fine_tunes(self.scale), linked=False)

    @cached_property
    def checkpoints(self) -> Tree:
        return self._tree("checkpoints", plans.checkpoints(self.scale), linked=False)

    @cached_property
    def chat_models(self) -> Tree:
        return self._tree("chat-models", plans.chat_models(self.scale), linked=False)

    @cached_property
    def configs(self) -> Tree:
        return self._tree("configs", plans.config_only(self._many))

    @cached_property
    def configs_tenth(self) -> Tree:
        return self._tree("configs-tenth", plans.config_only(self._many // 10))

    @cached_property
    def store(self) -> Tree:
        return self._tree("store", plans.with_vocabularies(self._many, self.scale))

    @cached_property
    def bucket(self) -> Tree:
        models = max(round(1_000 * self.scale), 20)
        return self._tree("bucket", plans.with_vocabularies(models, min(self.scale, 0.1)))

    def generate(self) -> list[Tree]:
        stores = self.configs_tenth, self.configs, self.store, self.bucket
        return [self.fine_tunes, *stores, self.checkpoints, self.chat_models]

    def catalog(self, tree: Tree) -> CatalogFile:
        return CatalogFile(tree.home / "catalog.db")

    def first_ingest(self, tree: Tree) -> Callable[[], Run]:
        def ingest() -> Run:
            run = self.catalog(tree).first_ingest(tree.root)
            self._current.add(tree.home)
            return run

        return ingest

    def filled_catalog(self, tree: Tree) -> CatalogFile:
        """Return a tree's catalog, ingested once in this run, since older ones may be outdated."""
        catalog = self.catalog(tree)
        if tree.home not in self._current:
            say(f"Ingesting {tree.root}")
            run = (catalog.ingest if self.reuse_catalogs else catalog.first_ingest)(tree.root)
            say(f"That took {run.seconds:.1f} s")
            catalog.check_against(tree)
            self._current.add(tree.home)
        return catalog

    @property
    def _many(self) -> int:
        return max(round(100_000 * self.scale), 100)

    def _tree(self, name: str, models: list[plans.Model], linked: bool = True) -> Tree:
        tree = Tree(self.folder / f"scale-{self.scale:g}" / name, models, linked)
        if not tree.is_written:
            say(f"Writing {len(models):,} models to {tree.root}")
            tree.write()
        return tree
