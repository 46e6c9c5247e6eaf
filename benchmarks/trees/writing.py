"""Puts a plan on disk, once."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from benchmarks.trees.configs import config_files
from benchmarks.trees.plans import Model, Tokenizer
from benchmarks.trees.vocabularies import Vocabulary
from benchmarks.trees.vocabulary_files import plain_files, tokenizer_json

# Raise it with any change to what is generated, so that older trees are written again.
_VERSION = 2


@dataclass(frozen=True)
class Tree:
    home: Path
    models: list[Model]
    linked: bool = True
    """Whether models link to shared vocabulary files, or each has a `tokenizer.json`."""

    @property
    def root(self) -> Path:
        """The folder to ingest."""
        return self.home / "models"

    @property
    def is_written(self) -> bool:
        return self._stamp.exists()

    @property
    def _stamp(self) -> Path:
        return self.home / f"written-by-version-{_VERSION}"

    def write(self) -> None:
        if self.home.exists():
            shutil.rmtree(self.home)
        shared: dict[Vocabulary, list[Path]] = {}
        saved: dict[Tokenizer, Path] = {}
        for model in self.models:
            folder, base = self.root / model.name, model.tokenizer.vocabulary
            _write_folder(folder, config_files(model))
            if model.has_vocabulary and self.linked:
                if base not in shared:
                    own_folder = self.home / "vocabularies" / base.name
                    shared[base] = _write_folder(own_folder, plain_files(base))
                for file in shared[base]:
                    (folder / file.name).hardlink_to(file)
            elif model.tokenizer in saved:
                (folder / "tokenizer.json").hardlink_to(saved[model.tokenizer])
            elif model.has_vocabulary:
                saved[model.tokenizer] = folder / "tokenizer.json"
                saved[model.tokenizer].write_bytes(tokenizer_json(model.tokenizer))
        self._stamp.touch()


def _write_folder(folder: Path, files: dict[str, bytes]) -> list[Path]:
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in files]
