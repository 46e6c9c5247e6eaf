"""The settings of `check`, from tokcat.toml or from [tool.tokcat] of pyproject.toml."""

import os
import tomllib
from collections.abc import Collection, Container, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, get_args

from catalog.checks.project.checkout import checkout_of
from catalog.core.text import printable, storable
from catalog.errors import UsageError
from catalog.sources.real_paths import real_path

FailOn = Literal["error", "warning", "info", "never"]

_OWN_FILE, _PYPROJECT = "tokcat.toml", "pyproject.toml"
_PER_MODEL = "per-model-ignores"
_KEYS = ("select", "ignore", "fail-on", "base", "baseline", _PER_MODEL)


@dataclass(frozen=True)
class ProjectSettings:
    file: Path | None = None
    select: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    fail_on: FailOn = "error"
    base: str | None = None
    baseline: str | None = None
    per_model_ignores: dict[str, list[str]] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        """The folder that paths in the settings are relative to."""
        return self.file.parent if self.file else Path()

    def base_target(self) -> str | Path | None:
        """Return the base as a path if it looks like one or exists, and else as written."""
        if self.base and (self.base.startswith(".") or os.path.lexists(self.folder / self.base)):
            return self.folder / self.base
        return self.base

    def error(self, key: str, cause: object) -> UsageError:
        in_table = self.file and self.file.name == _PYPROJECT
        return _error(self.file, f"{'tool.tokcat.' if in_table else ''}{key}: {cause}")

    def require_known(self, rules_and_severities: Collection[str]) -> None:
        lists = {"select": self.select, "ignore": self.ignore}
        lists |= {_glob_key(glob): words for glob, words in self.per_model_ignores.items()}
        for key, words in lists.items():
            for word in words:
                if word not in rules_and_severities:
                    cause = f"there is no rule or severity '{word}'. `tokcat rules` lists them."
                    raise self.error(key, cause)


def project_settings(config: str | os.PathLike[str] | bool | None) -> ProjectSettings:
    """Read the settings in a file or, for True, the nearest from the working folder upwards."""
    if isinstance(config, str | os.PathLike):
        folder, name = os.path.split(config)
        file = Path(real_path(folder), name)
        if (table := _table_in(file)) is None:
            raise _error(file, "it has no [tool.tokcat].")
        return _settings(file, table)
    if not config or (nearest := next(_tables_from(Path(real_path(os.curdir))), None)) is None:
        return ProjectSettings()
    file, settings = nearest[0], _settings(*nearest)
    for other, hidden in _tables_from(file.parent, up_to=checkout_of(file.parent)):
        if other != file:
            _refuse_hiding(*nearest, other, hidden)
    return settings


def _tables_from(start: Path, up_to: Path | None = None) -> Iterator[tuple[Path, Any]]:
    """Yield the settings in a folder and in those above it, the nearest first."""
    for folder in (start, *start.parents):
        for file in filter(os.path.lexists, (folder / _OWN_FILE, folder / _PYPROJECT)):
            if not os.path.isfile(file):
                raise _error(file, "it is not a file, or is a broken link.")
            if (table := _table_in(file)) is not None:
                yield file, table
        if folder == up_to:
            return


def _refuse_hiding(file: Path, table: Container[str], other: Path, hidden: object) -> None:
    """Refuse settings that hide others. Files are never merged, so those would be lost silently."""
    keys = list(hidden) if isinstance(hidden, dict) else []
    if other.parent == file.parent:
        advice = "Keep the settings in one of the two"
    else:
        # A project within another has settings of its own. Only the loss of these two keys would
        # make its check less strict.
        keys = [key for key in keys if key in ("fail-on", "base") and key not in table]
        advice = "Repeat those settings here"
    if keys:
        lost = f"it hides {', '.join(keys)} in {storable(str(other))}"
        raise _error(file, f"{lost}. {advice}, or choose a file with --config.")


def _table_in(file: Path) -> object:
    """Return a file's table of settings, or None for a pyproject.toml that has none for tokcat."""
    try:
        data = file.read_bytes()
        # Another project's broken file, in a folder above, is no reason to stop.
        if file.name == _PYPROJECT and b"tokcat" not in data.replace(b"\0", b""):
            return None
        document = tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise _error(file, f"{error.strerror}.") from None
    except UnicodeDecodeError:
        raise _error(file, "it is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise _error(file, f"it is not valid TOML: {error}.") from None
    if file.name != _PYPROJECT:
        return document
    if "tokcat" in document:
        raise _error(file, "write [tool.tokcat] for [tokcat].")
    tools = document.get("tool")
    return tools.get("tokcat") if isinstance(tools, dict) else None


def _settings(file: Path, table: object) -> ProjectSettings:
    if not isinstance(table, dict):
        raise _error(file, "tool.tokcat must be a table.")
    refused = ProjectSettings(file).error

    def checked(key: str, value: Any, fits: bool, wanted: str) -> Any:
        if not fits:
            raise refused(key, f"it must be {wanted}, not {value!r:.60}.")
        return value

    def words(key: str, value: object) -> Any:
        fits = isinstance(value, list) and all(isinstance(word, str) for word in value)
        return checked(key, value, fits, "a list of rules or severities")

    def text(key: str, wanted: str) -> Any:
        value = table.get(key)
        fits = value is None or (isinstance(value, str) and value != "" and "\0" not in value)
        return checked(key, value, fits, wanted)

    for key in table:
        if key not in _KEYS:
            raise refused(key, f"there is no such setting. Choose from {', '.join(_KEYS)}.")
    fail_on, levels = table.get("fail-on", "error"), get_args(FailOn)
    per_model = table.get(_PER_MODEL, {})
    checked(_PER_MODEL, per_model, isinstance(per_model, dict), "a table of globs")
    return ProjectSettings(
        file=file,
        select=words("select", table.get("select", [])),
        ignore=words("ignore", table.get("ignore", [])),
        fail_on=checked("fail-on", fail_on, fail_on in levels, f"one of {', '.join(levels)}"),
        base=text("base", "a model's name, path or address"),
        baseline=text("baseline", "a path"),
        per_model_ignores={glob: words(_glob_key(glob), v) for glob, v in per_model.items()},
    )


def _glob_key(glob: str) -> str:
    return f'{_PER_MODEL}."{glob}"'


def _error(file: Path | None, cause: str) -> UsageError:
    return UsageError(printable(f"{storable(str(file))}: {cause}"))
