"""What the readers of all forms give: rows as JSON objects, before their shape is known."""

from collections.abc import Collection
from typing import Any

import msgspec

from catalog.core.limits import JSON_DEPTH, MEGABYTE, ROW_BYTES

Columns = dict[str, Any]
Record = tuple[int | None, Columns | str]
"""The line on which a row starts, and its columns or else the reason why it is broken."""

TOO_LARGE = f"it is over the limit of {ROW_BYTES // MEGABYTE} MB for a row"
TOO_DEEP = f"it is nested more than {JSON_DEPTH} levels deep"
BAD_ENCODING = "it has bytes that are not valid UTF-8"
LONE_SURROGATE = "it has half of a surrogate pair, which is not valid Unicode"
REST_NOT_READ = ", so the rest of the file was not read"


def is_too_large(text: str) -> bool:
    return len(text) * 4 > ROW_BYTES and len(text.encode(errors="replace")) > ROW_BYTES


def has_surrogate(value: object) -> bool:
    try:
        msgspec.json.encode(value)
    except UnicodeEncodeError:
        return True
    return False


def is_too_deep(values: Collection[Any]) -> bool:
    for _ in range(JSON_DEPTH):
        nested = [v.values() if type(v) is dict else v for v in values if type(v) in (dict, list)]
        if not nested:
            return False
        values = [item for container in nested for item in container]
    return True
