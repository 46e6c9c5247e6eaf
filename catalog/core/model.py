"""A model as it is stored: what its files say, how each was read, and what is wrong with it."""

from collections.abc import Hashable
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import msgspec

from catalog.core.edits import Edit, Fixable
from catalog.core.tokenizer import Tokenizer

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
Gap = Literal["files", "loading", "templates", "rows", "base", "base_ids", "data"]
"""What a rule may be unable to look at: any file that loading needs, how the folder loads, what
the chat templates write, the embedding's size, the model's base, the ids of both models, or a
dataset."""
# The rules that report a file which cannot be read. They stay current when a model is stale.
FILE_RULES = ("unreadable-file", "lfs-pointer")
NOT_CHECKED = "not-checked"


class Cause(NamedTuple):
    """One thing that is wrong with a model, such as a token, an id or a key of a config."""

    kind: Literal["token", "id", "key", "role", "class", "rows", "other tokenizer", "rule"]
    subject: Hashable = None


class Diagnostic(msgspec.Struct, frozen=True, gc=False, kw_only=True):
    """What a rule finds. Callers get it with its model's name, as a Finding."""

    rule: str = ""
    """The rule's name, which is filled in when the rule is run."""
    severity: Severity = "error"
    """It is lowered to the rule's own severity if that is milder."""
    file: str | None
    key: str | None
    message: str
    """The values that clash, and what will go wrong."""
    fix: str
    fixable: Fixable | None = None
    evidence: str | None = None
    """A digest of the tokens and ids at fault, where the value under the key does not show them.
    A baseline uses it to tell the fault that it accepted from another at the same place."""
    hides: Gap | None = None
    """What other rules cannot look at for the same cause."""
    line: int | None = None
    """The line of the file, for a fault that has no key."""
    causes: frozenset[Cause] = frozenset()
    """What the finding accounts for, so that no rule reports a mere symptom of it. Not stored."""
    edits: tuple[Edit, ...] = ()
    """What `fix` says, as data. They are not stored, since a fix reads the files anew."""
    rows: tuple[int, ...] | None = None
    """The first rows of a dataset that have the fault. Such a finding is never stored."""
    row_count: int | None = None
    row_command: str | None = None
    """The command that shows the first of `rows`, which `fix` ends with."""

    def reported(self) -> dict[str, Any]:
        """Return its columns of the `findings` view, which are also the fields of a Finding."""
        return {
            k: getattr(self, k) for k in STORED_FIELDS if k not in ("evidence", "hides", "line")
        }


_NOT_STORED = ("causes", "edits", "rows", "row_count", "row_command")
STORED_FIELDS = tuple(name for name in Diagnostic.__struct_fields__ if name not in _NOT_STORED)
stored_row = attrgetter(*STORED_FIELDS)
"""Return a finding's columns in the catalog. The first is its rule."""


class FileFacts(msgspec.Struct, frozen=True, gc=False):
    name: str
    kind: str
    size: int
    sha256: str | None
    repairs: str | None
    problem: str | None
    spare: bool
    settings: tuple[tuple[str, str], ...]
    """Each key with its value as JSON text."""

    @property
    def is_needed_but_unreadable(self) -> bool:
        return bool(self.problem) and not self.spare


class Model(msgspec.Struct, frozen=True):
    tokenizer: Tokenizer
    files: tuple[FileFacts, ...]
    diagnostics: tuple[Diagnostic, ...]


class NamedModel(msgspec.Struct, frozen=True):
    name: str
    model: Model
    stale: bool = False
