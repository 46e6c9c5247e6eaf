"""Reads token ids in the forms in which people paste them, or hold them in Python."""

import operator
import re
from collections.abc import Iterable, Mapping, Set
from typing import Any

from catalog.core.text import first_few
from catalog.core.wording import shown
from catalog.errors import UsageError

_KEY = "input_ids"
_MOST_DIGITS = 18
_MOST_DIMENSIONS = 8
# What torch, NumPy, JAX and TensorFlow print beside the values. Its digits are not ids.
_ABOUT_A_TENSOR = re.compile(
    r"""\b(?:shape|size)=\([\d, ]*\)|\b(?:device|dtype|weak_type)=[\w.:'"]+|<tf\.Tensor:|\bnumpy="""
)
_NAMED = re.compile(r"""['"]?\b([A-Za-z_]\w*)['"]?\s*[:=]""")
_CALL = re.compile(r"(?<![\w.])[A-Za-z_][\w.]*\(")
_SINGLE_VALUE = re.compile(r"\(\s*(-?\d+)[\s,]*\)")
_BRACKET = re.compile(r"[][(){}]|(?<=[)\d\s,])>")
_WORD = re.compile(r"[^\s,;]+")
_ID = re.compile(r"-?[0-9]+")


def ids_in(given: object) -> tuple[int, ...]:
    """Return the one row of ids in a text, a list, an array, a tensor or a tokenizer's output."""
    ids = _in_text(given) if isinstance(given, str) else _in_object(given)
    if any(abs(id_) >= 10**_MOST_DIGITS for id_ in ids):
        raise _too_long()
    return ids


def _in_text(text: str) -> tuple[int, ...]:
    text = _ABOUT_A_TENSOR.sub("", text.replace("\N{MINUS SIGN}", "-"))
    if len(parts := _NAMED.split(text)) > 1:
        names, values = parts[1::2], parts[2::2]
        if re.search(r"(?<![\w.])\d", parts[0]):
            raise _not_an_id(names[0])
        _require_one_row(names.count(_KEY))
        text = _chosen(dict(zip(names, values, strict=True)))
    text = _SINGLE_VALUE.sub(r" \1 ", _CALL.sub("(", text))
    rows = [words for part in _BRACKET.split(text) if (words := _WORD.findall(part))]
    words = [word for row in rows for word in row]
    if "..." in text or "…" in text:
        raise UsageError(
            "Some ids are missing: `...` stands for those that were not printed. "
            "Print `ids.tolist()`, which has them all."
        )
    for word in words:
        if not _ID.fullmatch(word):
            raise _not_an_id(word)
        if len(word.lstrip("-")) > _MOST_DIGITS:
            raise _too_long()
    if not words:
        raise UsageError("No ids were given.")
    _require_one_row(len(rows))
    return tuple(map(int, words))


def _in_object(given: Any) -> tuple[int, ...]:
    if isinstance(given, Mapping):
        given = _chosen(given)
    items = [getattr(given, "ids", given)]
    for _ in range(_MOST_DIMENSIONS):
        items = list(map(_plain, items))
        if not (items and all(map(_is_a_row, items))):
            break
        _require_one_row(len(items))
        items = list(items[0])
    for item in items:
        if isinstance(item, bool) or not hasattr(item, "__index__"):
            raise _not_an_id(repr(item))
    return tuple(map(operator.index, items))


def _plain(value: Any) -> Any:
    """Turn an array or a tensor into lists. Only TensorFlow's has no `tolist`."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return value.numpy().tolist() if hasattr(value, "numpy") else value


def _is_a_row(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)


def _chosen(fields: Mapping[Any, Any]) -> Any:
    if _KEY in fields:
        return fields[_KEY]
    if len(fields) == 1:
        return next(iter(fields.values()))
    keys = first_few([shown(str(key)) for key in fields]) or "none"
    raise UsageError(f"There is no {_KEY} among the keys ({keys}). Give the one list to decode.")


def _require_one_row(rows: int) -> None:
    if rows > 1:
        raise UsageError(
            f"These are {rows:,} rows of ids, and decode takes one. Give one row, such as `ids[0]`."
        )


def _not_an_id(word: str) -> UsageError:
    return UsageError(
        f"{shown(word)} is not a token id. Give whole numbers, such as 15496 995 or [15496, 995]."
    )


def _too_long() -> UsageError:
    return UsageError(f"A number of more than {_MOST_DIGITS} digits is not a token id.")
