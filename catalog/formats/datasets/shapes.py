"""Tells the shape of a dataset from the columns of its first rows."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from catalog.core.dataset import Shape
from catalog.core.text import first_few
from catalog.core.wording import as_json, shown
from catalog.errors import UsageError
from catalog.formats.datasets import samples
from catalog.formats.datasets.messages import is_sharegpt
from catalog.formats.datasets.records import Columns


class Layout(NamedTuple):
    shape: Shape
    column: str
    """The lead column, by which `--field` names the shape."""
    samples: Callable[[Columns, str], samples.Samples]
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()

    @property
    def columns(self) -> frozenset[str]:
        return frozenset((self.column, *self.required, *self.optional))


_CHAT = ("tools", "chat_template_kwargs")
_ALPACA = ("input", "system", "history", *_CHAT)
_PROMPTS = ("prompt", "conversations", "messages", "instruction", *_ALPACA)
_BESIDE_IDS = ("labels", "attention_mask", "completion_mask", "assistant_masks")
_CONVERSATION = Layout("conversation", "messages", samples.conversation, (), _CHAT)
_SHAREGPT = Layout("ShareGPT", "conversations", samples.sharegpt, (), ("system", *_CHAT))
_TEXT = Layout("text", "text", samples.text)
_LAYOUTS = (
    _CONVERSATION,
    Layout("prompt and completion", "completion", samples.completion, ("prompt",), _CHAT),
    Layout("preference", "chosen", samples.preference, ("rejected",), _PROMPTS),
    _TEXT,
    Layout("tokenized", "input_ids", samples.tokenized, (), _BESIDE_IDS),
    _SHAREGPT,
    Layout("Alpaca", "instruction", samples.alpaca, ("output",), _ALPACA),
)

KNOWN_COLUMNS = frozenset(name for layout in _LAYOUTS for name in layout.columns)
TEXT_COLUMNS = frozenset(("text", "instruction", "input", "output", "system"))
TEXT_OR_MESSAGES = frozenset(("prompt", "completion", "chosen", "rejected"))
NESTED_COLUMNS = KNOWN_COLUMNS - TEXT_COLUMNS - TEXT_OR_MESSAGES


def fitting(names: Iterable[str]) -> list[Layout]:
    present = set(names)
    return [one for one in _LAYOUTS if present.issuperset((one.column, *one.required))]


class Votes:
    """Counts the rows that fit each shape, so that no odd row decides and none is kept."""

    def __init__(self, field: str | None) -> None:
        self._field = field
        self._names: dict[str, None] = {}
        self._fits: Counter[Layout] = Counter()
        self._alone: Counter[Layout] = Counter()

    def add(self, row: Columns) -> None:
        self._names |= dict.fromkeys(row)
        # In a table every row has every column, and CSV writes a missing value as an empty one.
        self._fits.update(fitting(name for name, value in row.items() if value not in (None, "")))
        if self._field is not None and (alone := _by_type(self._field, row.get(self._field))):
            self._alone[alone] += 1

    def layout(self, name: str) -> Layout:
        most = max(self._fits.values(), default=0)
        found = [one for one in _LAYOUTS if self._fits[one] * 2 > most] or fitting(self._names)
        if self._field is not None:
            return self._chosen(name, self._field)
        if any(one.shape == "preference" for one in found):
            found = [one for one in found if one.shape not in ("ShareGPT", "Alpaca")]
        if len(found) > 1:
            choices = " or ".join(f"--field {one.column} ({one.shape})" for one in found)
            raise UsageError(f"{name}: its rows fit more than one shape. Choose with {choices}.")
        if not found:
            raise UsageError(
                f"{name}: its rows have no known shape. {self._columns()} Name the one that holds "
                "the text, the messages or the ids with --field, or use the columns of a shape: "
                f"{'; '.join(' and '.join((one.column, *one.required)) for one in _LAYOUTS)}."
            )
        return found[0]

    def _chosen(self, name: str, field: str) -> Layout:
        if field not in self._names:
            raise UsageError(f"{name}: it has no column {as_json(field)}. {self._columns()}")
        alone = max(self._alone, key=self._alone.__getitem__, default=None)
        for one in fitting(self._names):
            # A lone column with another type than its name suggests is used as what it is.
            if one.column == field and (one.required or not alone or _agree(one, alone)):
                return one
        if alone is None:
            raise UsageError(
                f"{name}: --field {shown(field)} names a column that holds neither "
                f"text nor messages nor ids. {self._columns()}"
            )
        return alone

    def _columns(self) -> str:
        names = first_few([shown(name) for name in self._names], 20)
        return f"Its columns are: {names}." if names else "It has no columns."


def _agree(named: Layout, by_type: Layout) -> bool:
    return named.shape == by_type.shape or (named, by_type.shape) == (_SHAREGPT, "conversation")


def _by_type(column: str, value: object) -> Layout | None:
    if isinstance(value, str):
        return _TEXT._replace(column=column)
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict):
        return (_SHAREGPT if is_sharegpt(first) else _CONVERSATION)._replace(column=column)
    return Layout("tokenized", column, samples.ids_alone) if type(first) is int else None
