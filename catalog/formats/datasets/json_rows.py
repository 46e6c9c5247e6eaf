"""Reads JSON Lines, a JSON list, and indented objects that follow each other."""

import json
import re
from collections.abc import Collection, Iterator
from typing import TextIO

import msgspec

from catalog.core.limits import JSON_DEPTH, ROW_BYTES
from catalog.formats.datasets import records
from catalog.formats.datasets.json_scanner import Scanner
from catalog.formats.datasets.records import REST_NOT_READ, Columns, Record
from catalog.formats.json.shapes import describe

_NOT_JSON = "it is not valid JSON"
_decode = msgspec.json.Decoder().decode
# Python writes NaN for a missing value, and msgspec refuses it.
_decode_as_python = json.JSONDecoder(parse_constant=lambda _: None).decode


def json_records(text: TextIO, head: str, wanted: Collection[str]) -> Iterator[Record]:
    """Tell the layout from the first two lines, since names such as `.json` are used for all."""
    lines = (line.rstrip() for line in re.split(r"[\r\n]", head.strip()) if line.strip())
    first, second = next(lines, ""), next(lines, "")
    if first.startswith("[") and (first.endswith(("[", ",", "}")) or second[:1] not in ("{", "[")):
        return _list(Scanner(text), wanted)
    goes_on = second.startswith((" ", "\t", '"')) and not first.endswith("}")
    if first.startswith("{") and (goes_on or (second and first.endswith("},"))):
        return _objects(Scanner(text), wanted)
    return _lines(text, wanted)


def decoded(text: str, wanted: Collection[str]) -> Columns | str:
    """Return a row's columns, or the reason why it is broken."""
    if records.is_too_large(text):
        return records.TOO_LARGE
    try:
        try:
            row, is_strict = _decode(text), True
        except msgspec.DecodeError:
            row, is_strict = _decode_as_python(text), False
        if not isinstance(row, dict):
            return f"it is {describe(row)}, and not an object"
        if not is_strict or text.count("{") + text.count("[") > JSON_DEPTH:
            used = [row[name] for name in wanted if name in row]
            if records.is_too_deep(used):
                return records.TOO_DEEP
            if not is_strict and records.has_surrogate(used):
                return records.LONE_SURROGATE
    except UnicodeEncodeError:
        return records.BAD_ENCODING
    except RecursionError:
        return records.TOO_DEEP
    except json.JSONDecodeError as error:
        cause = re.sub(r"( starting)? at$", "", error.msg)
        return f"{_NOT_JSON} ({cause[0].lower()}{cause[1:]})"
    except ValueError:
        return _NOT_JSON
    return row


def _lines(text: TextIO, wanted: Collection[str]) -> Iterator[Record]:
    number = 0
    while line := text.readline(ROW_BYTES + 2):
        number += 1
        if len(line) > ROW_BYTES + 1 and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = text.readline(2**20)
            yield number, records.TOO_LARGE
        # Files that were joined with `cat` have a byte order mark at each seam.
        elif line := line.lstrip("\ufeff").strip():
            yield number, decoded(line, wanted)


def _objects(scanner: Scanner, wanted: Collection[str]) -> Iterator[Record]:
    while scanner.peek():
        line, row = _value(scanner, wanted)
        scanner.take(",")
        if _is_invalid(row) and scanner.peek() != "{":
            yield line, f"{row}{REST_NOT_READ}"
            return
        yield line, row


def _list(scanner: Scanner, wanted: Collection[str]) -> Iterator[Record]:
    scanner.take("[")
    while not scanner.take("]"):
        if not scanner.peek():
            yield scanner.line, "the file is cut off before the end of its list"
            return
        line, row = _value(scanner, wanted)
        has_comma = scanner.take(",")
        # After a syntax error, only the start of another row shows that the brackets still match.
        if _is_invalid(row) and scanner.peek() != ("{" if has_comma else "]"):
            yield line, f"{row}{REST_NOT_READ}"
            return
        yield line, row
        if not has_comma and scanner.peek() not in ("]", ""):
            yield scanner.line, "no comma comes before it" + REST_NOT_READ
            return
    if scanner.peek():
        yield scanner.line, "it comes after the end of the list" + REST_NOT_READ


def _value(scanner: Scanner, wanted: Collection[str]) -> Record:
    line, text = scanner.line, scanner.value()
    if text is None:
        return line, records.TOO_LARGE
    return line, decoded(text, wanted) if text else _NOT_JSON


def _is_invalid(row: Columns | str) -> bool:
    return isinstance(row, str) and row.startswith(_NOT_JSON)
