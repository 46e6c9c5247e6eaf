"""The trees and catalogs of one run, each made when first needed."""

import sqlite3
import sys
import tarfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.agreement import Disagreement, agree
from benchmarks.programs import Program, tokcat
from benchmarks.timing import FEWEST_ROUNDS, CommandFailed, Run, Timing, interleave
from benchmarks.trees import plans
from benchmarks.trees.writing import Tree

_SHARED = Path(__file__).resolve().parents[2] / "shared"
_REAL_ARCHIVE = _SHARED / "models.tar.xz"
_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_PLAIN_MODEL = "openai-community/gpt2"
_TOKENIZER_FILES = [
    "tokenizer*",
    "*config.json",
    "special_tokens_map.json",
    "vocab.json",
    "merges.txt",
]

Work = Callable[[Program], Run]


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
    program: Program = tokcat

    @classmethod
    def of(cls, program: Program, path: Path) -> "CatalogFile":
        """Give an earlier commit a file of its own, since its schema may be another."""
        own = path if program == tokcat else path.with_stem(f"{path.stem}-{program.name}")
        return cls(own, program)

    def ingest(self, root: Path | str, *options: str, worst_status: int = 0) -> Run:
        arguments = "ingest", root, *options, "--db", self.path, "--format", "json"
        return self.program(*arguments, worst_status=worst_status)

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
    plain_model_folder: Path | None = None
    earlier: Program | None = None
    _current: set[Path] = field(default_factory=set)
    _checked: set[Path] = field(default_factory=set)

    def in_turns(
        self, ours: list[Work], *peers: Callable[[], Run], fewest: int = FEWEST_ROUNDS
    ) -> list[Timing]:
        """Time our work and its peers. An earlier commit takes its turns too, if it can."""
        contenders: list[Callable[[], Run]] = [*(partial(work, tokcat) for work in ours), *peers]
        if not (earlier := self.earlier) or not all(_can_do(earlier, work) for work in ours):
            return interleave(self.repeat, *contenders, fewest=fewest)
        timings = interleave(
            self.repeat, *contenders, *(partial(work, earlier) for work in ours), fewest=fewest
        )
        for at, theirs in enumerate(timings[len(contenders) :]):
            timings[at] = replace(timings[at], earlier=theirs)
        return timings[: len(contenders)]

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
                archive.extractall(unfinished := self.folder / "real.partial", filter="data")
            unfinished.rename(unpacked)
        return unpacked / "models"

    @cached_property
    def datasets(self) -> Path:
        folder = self.datasets_folder or _SHARED / "datasets"
        if not any(folder.glob("*.json")):
            raise Skipped("no folder of real datasets was given with `--datasets`")
        return folder

    @cached_property
    def chat_model(self) -> Path:
        return self.chat_model_folder or self._downloaded(_CHAT_MODEL, "--chat-model")

    @cached_property
    def plain_model(self) -> Path:
        return self.plain_model_folder or self._downloaded(_PLAIN_MODEL, "--plain-model")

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
    def configs_for_commits(self) -> Tree:
        return self._tree("configs-for-commits", plans.config_only(self._many * 3 // 10))

    @cached_property
    def store(self) -> Tree:
        return self._tree("store", plans.with_vocabularies(self._many, self.scale))

    @cached_property
    def bucket(self) -> Tree:
        models = max(round(1_000 * self.scale), 20)
        return self._tree("bucket", plans.with_vocabularies(models, min(self.scale, 0.1)))

    def generate(self) -> list[Tree]:
        stores = self.configs_tenth, self.configs_for_commits, self.configs, self.store, self.bucket
        return [self.fine_tunes, *stores, self.checkpoints, self.chat_models]

    def catalog(self, tree: Tree, program: Program = tokcat) -> CatalogFile:
        return CatalogFile.of(program, tree.home / "catalog.db")

    def first_ingest(self, tree: Tree, program: Program = tokcat) -> Run:
        catalog = self.catalog(tree, program)
        run = catalog.first_ingest(tree.root)
        self._current.add(catalog.path)
        return run

    def filled_catalog(self, tree: Tree, program: Program = tokcat) -> CatalogFile:
        """Return a tree's catalog, ingested once in this run, since older ones may be outdated."""
        catalog = self.catalog(tree, program)
        if catalog.path not in self._current:
            say(f"Ingesting {tree.root} with {program.name}")
            run = (catalog.ingest if self.reuse_catalogs else catalog.first_ingest)(tree.root)
            say(f"That took {run.seconds:.1f} s")
            self._current.add(catalog.path)
        if catalog.path not in self._checked:
            catalog.check_against(tree)
            self._checked.add(catalog.path)
        return catalog

    def _downloaded(self, model: str, option: str) -> Path:
        folder = self.folder / Path(model).name
        if not folder.exists():
            require("huggingface_hub")
            from huggingface_hub import snapshot_download

            say(f"Downloading the tokenizer of {model}")
            unfinished = self.folder / f"{folder.name}.partial"
            try:
                snapshot_download(
                    model,
                    allow_patterns=_TOKENIZER_FILES,
                    ignore_patterns="*/*",
                    local_dir=unfinished,
                )
            except Exception as error:
                cause = f"{model} cannot be downloaded ({type(error).__name__})"
                raise Skipped(f"{cause}, and no copy was given with `{option}`") from error
            unfinished.rename(folder)
        return folder

    @property
    def _many(self) -> int:
        return max(round(100_000 * self.scale), 100)

    def _tree(self, name: str, models: list[plans.Model], linked: bool = True) -> Tree:
        tree = Tree(self.folder / f"scale-{self.scale:g}" / name, models, linked)
        if not tree.is_written:
            say(f"Writing {len(models):,} models to {tree.root}")
            tree.write()
        return tree


def _can_do(earlier: Program, work: Work) -> bool:
    try:
        work(earlier)
    except (CommandFailed, Disagreement) as failure:
        say(f"{earlier.name} is left out of this part: {failure}")
        return False
    return True
