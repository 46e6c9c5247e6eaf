"""The two versions of transformers: what each opens of a folder, and how to say which one fails."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from catalog.checks.advice.fixes import Fix, advice
from catalog.core.documents import File
from catalog.core.file_kinds import VOCABULARY_KINDS
from catalog.core.model import Diagnostic, Severity
from catalog.loaders.classes import GENERIC, TokenizerClass
from catalog.loaders.classes.traits import DROPPED_IN_5
from catalog.loaders.configs import model_types
from catalog.loaders.encoding import converting_key
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import BOTH, NEITHER, V4, V5, Versions

# Without a tokenizer.json, version 5 converts one of these in place of the class's own file.
_CONVERTED_BY_5 = ("tokenizer.model", "tiktoken.model", "tekken.json")


def named(versions: Versions) -> str:
    return f"transformers {' and '.join(map(str, sorted(versions)))}"


def severity_for(versions: Versions) -> Severity:
    """How grave it is that these versions fail. Version 5 is the referee."""
    return "error" if versions >= V5 else "warning"


class Obstacle(NamedTuple):
    """Something in a file that stops some versions."""

    versions: Versions
    file: str | None
    key: str | None
    cause: str
    fix: str | Fix
    """Text is advice."""
    prevents: str = "load the folder"


class Loaders:
    def __init__(self, model: ModelFacts) -> None:
        self.model = model
        self._has_tokenizer_json = any(
            file.kind == "tokenizer_json" and model.uses[file.name] != "ignored"
            for file in model.files.files
        )
        self.classes: dict[int, TokenizerClass] = {}
        """By version. Empty if the model's own code loads it, or its config cannot be seen."""
        if model.is_folder and not model.custom_code and not model.cannot_see("tokenizer_config"):
            former, current = model.choice.named or GENERIC, model.choice.current or GENERIC
            self.classes = {4: former, 5: GENERIC if DROPPED_IN_5(current) else current}

    def where(self, is_so: Callable[[TokenizerClass], object]) -> Versions:
        return frozenset(version for version, class_ in self.classes.items() if is_so(class_))

    @property
    def converting_key(self) -> str | None:
        """The setting for which version 4 passes over tokenizer.json for the class's own files."""
        settings, class_ = self.model.settings, self.classes.get(4)
        if class_ is None or class_.backend == "python" or not self._has_tokenizer_json:
            return None
        return converting_key(settings, class_)

    @property
    def of_tokenizer_json(self) -> Versions:
        """Those that hand the pipeline of tokenizer.json to the tokenizers library."""
        if not self._has_tokenizer_json:
            return NEITHER
        versions = self.where(lambda class_: class_.backend != "python")
        return versions - V4 if self.converting_key else versions

    @property
    def of_saved_model(self) -> Versions:
        """Those that take its model as it is. A class of version 5 builds its own."""
        return self.of_tokenizer_json & (V4 | self.where(lambda c: c.backend == "generic"))

    @property
    def of_own_files(self) -> Versions:
        """Those that read the class's own vocabulary files."""
        return frozenset(self.classes) - self.of_tokenizer_json

    def converts(self, file: File) -> bool:
        """Whether version 5 builds its vocabulary from this file, whatever its class would read."""
        in_rust = self.where(lambda class_: class_.backend != "python")
        return file.usual_name in _CONVERTED_BY_5 and 5 in in_rust & self.of_own_files

    @property
    def leaves_generic_class_nothing(self) -> bool:
        """Whether version 5 falls back on the generic class, and has no file that this reads."""
        model = self.model
        if 5 not in self.of_own_files or self.classes[5].backend != "generic":
            return False
        is_elsewhere = model.is_adapter or model.files.not_downloaded.intersection(
            ("tokenizer.json", *_CONVERTED_BY_5)
        )
        return not (is_elsewhere or any(map(self.converts, model.files.files)))

    @property
    def of_model_config(self) -> Versions:
        """Version 4 opens config.json only to learn the class."""
        every = frozenset(self.classes)
        return every - V4 if self.model.settings.get("tokenizer_class") else every

    def of_file(self, file: File) -> Versions:
        """Those that open a file."""
        model, every = self.model, frozenset(self.classes)
        if file.kind == "tokenizer_config" and model.is_folder:
            return BOTH
        if file.kind in VOCABULARY_KINDS or file.kind == "merges":
            wanted = self.where(lambda c: file.kind == "merges" or c.own_file == file.usual_name)
            readers = self.of_own_files & (every if model.uses[file.name] == "loaded" else wanted)
            return readers | V5 if self.converts(file) else readers
        if model.uses[file.name] != "loaded":
            return NEITHER
        if file.usual_name == "config.json":
            return self.of_model_config
        if file.kind == "tokenizer_json" and not model.folder.legacy:
            return self.of_tokenizer_json
        return NEITHER if file.kind in ("generation_config", "adapter_config") else every

    def is_needed(self, file: File) -> bool:
        """Whether transformers 5, or llama.cpp, cannot do without a file."""
        return self.model.uses[file.name] == "loaded" or self.converts(file)

    def who_needs(self, file: File) -> str:
        """A sentence to follow what is wrong with a file, with a space before it."""
        versions = self.of_file(file)
        if versions == V4 and self.converting_key:
            return f" Since {self.converting_key} is set, transformers 4 needs {file.name}."
        return f" Loading needs {file.name} in {named(versions)}." if versions else ""

    def diagnostics(self, obstacles: Iterable[Obstacle]) -> Iterator[Diagnostic]:
        network = self.model.architecture
        needs_5 = network is not None and network.is_among(model_types.NEED_VERSION_5)
        for versions, file, key, cause, fix, prevents in obstacles:
            if not versions:
                continue
            message = f"{cause}, so {named(versions)} cannot {prevents}."
            is_moot = versions == V4 and needs_5
            yield Diagnostic(
                file=file,
                key=key,
                message=f"{message} The model needs version 5 anyway." if is_moot else message,
                severity="info" if is_moot else severity_for(versions),
                **(advice(fix) if isinstance(fix, str) else fix),
            )
