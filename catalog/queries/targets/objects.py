"""Lets a tokenizer object stand where a path can, by saving it for the time of a call."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import replace

from catalog.core.argument_types import TokenizerObject
from catalog.core.model import Diagnostic, Model, NamedModel
from catalog.core.text import printable, storable
from catalog.errors import SourceError


@dataclass(frozen=True)
class SavedObject(os.PathLike[str]):
    folder: str
    name: str

    def __fspath__(self) -> str:
        return self.folder


def name_of(path: str | os.PathLike[str]) -> str:
    return path.name if isinstance(path, SavedObject) else storable(os.fspath(path))


def names_of_objects(targets: Iterable[object]) -> dict[str, str]:
    """Return the name of each saved object among the targets, by its folder."""
    return {each.folder: each.name for each in targets if isinstance(each, SavedObject)}


@contextmanager
def objects_saved(*targets: object) -> Iterator[list[Any]]:
    """Yield the targets, with a temporary folder in place of each object."""
    with ExitStack() as stack:
        yield [
            stack.enter_context(_saved(target)) if isinstance(target, TokenizerObject) else target
            for target in targets
        ]


@contextmanager
def _saved(tokenizer: TokenizerObject) -> Iterator[SavedObject]:
    name = _name(tokenizer)
    with TemporaryDirectory(prefix="tokcat-") as temporary:
        folder = os.path.realpath(temporary)
        try:
            tokenizer.save_pretrained(folder)
            _save_split_special_tokens(tokenizer, Path(folder, "tokenizer_config.json"))
        except Exception as error:
            raise SourceError(printable(f"{name}: save_pretrained failed: {error!r}")) from error
        try:
            yield SavedObject(folder, name)
        except SourceError as error:
            if folder not in str(error):
                raise
            raise SourceError(str(error).replace(folder, name)) from None


def _save_split_special_tokens(tokenizer: TokenizerObject, config: Path) -> None:
    """Save this setting as it is now. transformers saves the value that it was loaded with."""
    splits = getattr(tokenizer, "split_special_tokens", None)
    if isinstance(splits, bool) and config.is_file():
        settings = json.loads(config.read_bytes())
        if settings.get("split_special_tokens", False) != splits:
            config.write_text(json.dumps(settings | {"split_special_tokens": splits}))


def _name(tokenizer: TokenizerObject) -> str:
    """Return a name such as `<BertTokenizer org/bert>`, with only the last part of a path."""
    source = str(getattr(tokenizer, "name_or_path", None) or "")
    if os.path.isabs(source) or source.startswith("."):
        source = os.path.basename(os.path.abspath(source))
    return printable(storable(f"<{type(tokenizer).__name__} {source}".rstrip() + ">"))


def diagnostics_of_object(model: Model, against_base: tuple[Diagnostic, ...]) -> list[Diagnostic]:
    """Return an object's findings without those that saving caused, and with nothing fixable."""
    caused_by_saving = ["v5-only-config"]
    if model.tokenizer.vocab_size is not None:
        # The vocabulary is there, if not in the files that another version would look for.
        caused_by_saving.append("vocabulary-missing")
    kept = (
        diagnostic
        for diagnostic in model.diagnostics + against_base
        if diagnostic.rule not in caused_by_saving
    )
    return [replace(diagnostic, fixable=None, edits=()) for diagnostic in kept]


def with_shared_settings(a: NamedModel, b: NamedModel) -> tuple[NamedModel, NamedModel]:
    """Saving spells out defaults and drops old keys, so a key of one side alone is no change.

    Nor is the name of the class. What either does to a text is still compared, as the pipeline.
    """
    shared = (_config_keys(a.model) & _config_keys(b.model)) - {"tokenizer_class"}

    def narrowed(model: Model) -> Model:
        files = (
            replace(file, settings=tuple(pair for pair in file.settings if pair[0] in shared))
            if file.kind == "tokenizer_config"
            else file
            for file in model.files
        )
        return replace(model, files=tuple(files))

    return replace(a, model=narrowed(a.model)), replace(b, model=narrowed(b.model))


def _config_keys(model: Model) -> set[str]:
    configs = (file for file in model.files if file.kind == "tokenizer_config")
    return {key for file in configs for key, _ in file.settings}
