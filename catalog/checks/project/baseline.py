"""The findings that a team has accepted.

A finding is identified by its model's path, rule, file, key, value and evidence, and never by its
message or its line. One about a dataset is accepted for as many rows as it had.
"""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from catalog.checks.project.checkout import CheckedModel, checkout_of, path_from
from catalog.core.model import SEVERITIES, Severity
from catalog.core.text import printable, storable
from catalog.errors import UsageError
from catalog.records import Finding
from catalog.sources.real_paths import real_path

NO_IDS = "no ids"
"""The evidence of the finding that a model could not make ids of any dataset."""


class Accepted(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    model: str
    rule: str
    severity: Severity
    file: str | None
    key: str | None
    value: Any = None
    evidence: str | None = None
    """An entry without evidence accepts whichever tokens and ids are at fault in its place."""
    rows: int | None = None


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    accepted: list[Accepted]


class Baseline:
    def __init__(
        self, file: str | os.PathLike[str], datasets: Mapping[str, str], *, must_exist: bool = True
    ) -> None:
        """`datasets` has the path of each file of data that is checked, by its name."""
        self._shown = printable(storable(os.fspath(file)))
        if "\0" in os.fspath(file):
            raise UsageError(f"{self._shown}: a path cannot hold a NUL character.")
        self._file = Path(real_path(os.fspath(file)))
        self._checkout = checkout_of(self._file.parent)
        self._datasets = {name: self._key(path) for name, path in datasets.items()}
        self._by_model: dict[str, list[Accepted]] = defaultdict(list)
        for entry in self._read(must_exist):
            self._by_model[entry.model].append(entry)

    def not_accepted(self, origin: CheckedModel, found: Sequence[Finding]) -> list[Finding]:
        """Return those of a model's findings that the baseline does not accept.

        If a place has more findings than were accepted, any of them may be new, so all are
        returned.
        """
        of_model = self._by_model.get(self._key(origin.path), [])
        accepted = [e for e in of_model if e.value == origin.values.get((e.file, e.key))]
        now = [self._entry("", origin, each) for each in found]

        def is_new(one: Accepted) -> bool:
            alike = (each for each in now if each.evidence == one.evidence)
            entries = (
                entry
                for entry in accepted
                if entry.evidence in (None, one.evidence) and (entry.rows or 0) >= (one.rows or 0)
            )
            return _count_as_severe(one, alike) > _count_as_severe(one, entries)

        return [each for each, entry in zip(found, now, strict=True) if is_new(entry)]

    def accept(
        self,
        checked: Iterable[tuple[CheckedModel, Sequence[Finding]]],
        was_looked_for: Callable[[Accepted], bool],
    ) -> None:
        """Write these findings to the baseline. The entries of what was not checked stay."""
        # A model that was given both by name and by path counts once.
        now = {self._key(origin.path): (origin, found) for origin, found in checked}
        entries = [self._entry(m, origin, f) for m, (origin, found) in now.items() for f in found]
        for model, old in self._by_model.items():
            if model in now:
                entries += (e for e in old if not was_looked_for(e) or self._needs_other_data(e))
            elif not self._is_gone(model):
                entries += old
        lines = ",".join(sorted(f"\n    {json.dumps(msgspec.to_builtins(e))}" for e in entries))
        self._write(f'{{\n  "accepted": [{lines}\n  ]\n}}\n')

    def _needs_other_data(self, entry: Accepted) -> bool:
        """Return whether an entry is about data that was not checked now."""
        if entry.rows:
            return entry.file not in self._datasets.values()
        return entry.evidence == NO_IDS and not self._datasets

    def _entry(self, model: str, origin: CheckedModel, found: Finding) -> Accepted:
        file = self._datasets[found.file] if found.rows and found.file else found.file
        value, evidence = origin.values.get((found.file, found.key)), origin.evidence_of(found)
        facts = found.key, value, evidence, found.row_count
        return Accepted(model, found.rule, found.severity, file, *facts)

    def _key(self, path: str) -> str:
        # What lies outside the checkout does not move with it.
        if self._checkout and not Path(path).is_relative_to(self._checkout):
            return storable(path)
        return path_from(self._file.parent, path)

    def _is_gone(self, model: str) -> bool:
        # An address, an object's name or an escaped path cannot be looked for.
        is_plain_path = not any(mark in model for mark in ("://", "<", "\\x"))
        return is_plain_path and not os.path.lexists(self._file.parent / model)

    def _read(self, must_exist: bool) -> list[Accepted]:
        if os.path.exists(self._file) and not os.path.isfile(self._file):
            raise UsageError(f"{self._shown}: a baseline must be a regular file.")
        try:
            data = self._file.read_bytes()
            return msgspec.convert(json.loads(data), _Document).accepted if data else []
        except FileNotFoundError:
            if not must_exist:
                return []
            cause = "there is no such baseline. --write-baseline makes one"
        except OSError as error:
            cause = str(error.strerror)
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            cause = f"it is not a baseline ({error}). Correct it, or remove it and write a new one"
        raise UsageError(printable(f"{self._shown}: {cause}."))

    def _write(self, text: str) -> None:
        draft = self._file.with_name(f".{self._file.name}.{os.getpid()}")
        try:
            draft.write_bytes(text.encode())
            draft.replace(self._file)
        except OSError as error:
            raise UsageError(f"{self._shown}: it cannot be written: {error.strerror}.") from None
        finally:
            with suppress(OSError):
                draft.unlink()


def _count_as_severe(one: Accepted, others: Iterable[Accepted]) -> int:
    """Count the others that have this finding's rule and place, and are at least as severe."""
    as_severe = SEVERITIES[: SEVERITIES.index(one.severity) + 1]
    place = one.rule, one.file, one.key
    return sum((o.rule, o.file, o.key) == place and o.severity in as_severe for o in others)
