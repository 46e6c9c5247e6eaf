"""Layouts that keep a tokenizer in one folder, and its model's config and weights in another."""

import re
from collections.abc import Callable, Collection, Iterator

from catalog.core.file_kinds import WEIGHT_KINDS, kind_of

_COMPONENT = re.compile(r"(\w+_)?tokenizer(_\w+)?")
_PIPELINE_INDEXES = ("model_index.json", "modular_model_index.json")
_MLFLOW_INDEX = "MLmodel"
# MLflow wrote `pipeline` at first. A PEFT model may have only its adapter.
_MLFLOW_MODELS = ("model", "pipeline", "peft")
CONFIGS = ("config.json", "adapter_config.json")

FilesIn = Callable[[str], Collection[str]]
"""Lists the files of a folder, given its path from the tokenizer's folder, such as `../model`."""


def sibling_files(folder_name: str, own: Collection[str | None], files_in: FilesIn) -> list[str]:
    """Return the relative paths of the config and weights, if they are outside this folder.

    `own` holds the usual names of the folder's own files, among which is none of `CONFIGS`.
    """
    for sibling in _siblings(folder_name, files_in):
        names = [name for name in sorted(files_in(sibling)) if _describes_model(name)]
        if names:
            return [f"{sibling}/{name}" for name in names if name not in own]
    return []


def _siblings(name: str, files_in: FilesIn) -> Iterator[str]:
    component = _COMPONENT.fullmatch(name)
    if component and any(index in files_in("..") for index in _PIPELINE_INDEXES):
        yield f"../{component[1] or ''}text_encoder{component[2] or ''}"
    elif name in ("tokenizer", "processor") and (
        _MLFLOW_INDEX in files_in("..") or _MLFLOW_INDEX in files_in("../..")
    ):
        # Azure ML puts both folders in `data`, one level below the index.
        yield from (f"{up}/{model}" for up in ("..", "../..") for model in _MLFLOW_MODELS)


def _describes_model(name: str) -> bool:
    if name.startswith("."):
        return False
    return name in (*CONFIGS, "generation_config.json") or kind_of(name) in WEIGHT_KINDS
