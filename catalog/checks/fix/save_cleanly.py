"""Rewrites a badly saved file as plain UTF-8 that says the same, and keeps its layout."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from catalog.checks.fix import CannotFix
from catalog.checks.fix.json_edits import edited
from catalog.core.documents import File, FileProblem
from catalog.core.edits import KeyPath, RemoveValue, SetValue
from catalog.core.file_kinds import KINDS
from catalog.core.repairs import Repair
from catalog.core.tokenizer import FLAGS
from catalog.formats.encoding import decode_text, unify_line_ends
from catalog.formats.json.places import value_end
from catalog.formats.json.repair import COMMENT, PYTHON_CONSTANTS, STRING, repair_json
from catalog.formats.json.shapes import expect_flag, whole_number
from catalog.formats.json.wrapping import find_start, remove_table_pipes
from catalog.formats.lines import split_lines, unwrap

# A comment that has a line to itself takes the line with it.
_NOISE = re.compile(
    rf"({STRING})|(?:\n|(?<![ \t]))[ \t]*+(?:{COMMENT})"
    r"|\b(True|False|None)\b|([^\x20-\x7e\t\n])"
)
_TRAILING_COMMA = re.compile(rf"({STRING})|,(?=\s*+[]}}])")
_MERGES_HEADER = "#version"
_Edits = Iterator[SetValue | RemoveValue]
_ADDED = "added_tokens"
_DECODER = "added_tokens_decoder"


def saved_cleanly(file: File, data: bytes) -> bytes:
    repairs = file.document.repairs if file.document else ()
    if not set(repairs) - {Repair.CRLF}:
        return data
    try:
        if file.usual_name.endswith(".json"):
            text = _clean_json(file, decode_text(data, []))
        elif file.kind == "chat_template":
            text = unwrap(unify_line_ends(decode_text(data, []), []), [])[0]
        elif KINDS[file.kind].in_lines:
            text = _clean_lines(file, data)
        else:
            return data
    except FileProblem as problem:
        raise CannotFix(str(problem)) from None
    return (text.replace("\n", "\r\n") if Repair.CRLF in repairs else text).encode()


def _clean_json(file: File, saved: str) -> str:
    unified = unify_line_ends(saved, [])
    text = remove_table_pipes(unified, [])
    if text != unified:
        text = "\n".join(line.rstrip() for line in text.split("\n"))
    start = find_start(text, [])
    end = value_end(text, start)
    last_line_end = "\n" if "\n" in text[end:] else ""
    text = _TRAILING_COMMA.sub(r"\1", _NOISE.sub(_without_noise, text[start:end])) + last_line_end
    said = repair_json(saved, [])
    if repair_json(text, []) != said:
        raise CannotFix("rewriting it would change its content")
    return edited(text, _value_edits(file, said))


def _without_noise(match: re.Match[str]) -> str:
    string, constant, odd_space = match.groups()
    return string or PYTHON_CONSTANTS.get(constant) or (" " if odd_space else "")


def _clean_lines(file: File, data: bytes) -> str:
    lines = split_lines(data, [])
    if file.kind == "merges" and file.document:
        lines = _clean_merges(lines, Repair.TEXT_ABOVE in file.document.repairs)
    return "".join(f"{line}\n" for line in lines)


def _clean_merges(lines: list[str], has_title: bool) -> list[str]:
    if has_title:
        headers = (n for n, line in enumerate(lines) if line.startswith(_MERGES_HEADER))
        lines = lines[next(headers, 0) :]
    return [
        line if line.count(" ") == 1 else " ".join(filter(None, line.split(" ")))
        for line in lines
        if line.strip(" \t")
    ]


def _value_edits(file: File, strict_json: bytes) -> _Edits:
    """Yield the edits that give ids, flags and lists the types which the parser made of them."""
    written = msgspec.json.decode(strict_json)
    if not (file.document and isinstance(written, dict)):
        return
    if file.kind in ("added_tokens", "vocab_json"):
        yield from _ids(file.name, (), written)
    elif file.kind == "tokenizer_json":
        yield from _of_tokenizer_json(file.name, written)
    else:
        yield from _as_read(file.name, (), written, file.document.values)
    if file.kind in ("tokenizer_config", "special_tokens_map"):
        yield from _flags(file.name, (), written)
    if file.kind == "tokenizer_config":
        yield from _whole_entries(file.name, written.get(_DECODER, {}))


def _of_tokenizer_json(file: str, written: dict[str, Any]) -> _Edits:
    if written.get(_ADDED) is None:
        yield SetValue(file, (_ADDED,), [])
    for position, token in enumerate(written.get(_ADDED) or ()):
        yield from _ids(file, (_ADDED, position, "id"), token["id"])
        yield from _flags(file, (_ADDED, position), token)
    yield from _ids(file, ("model", "vocab"), written["model"].get("vocab"))
    if written["model"].get("merges") == {}:
        yield SetValue(file, ("model", "merges"), [])


def _ids(file: str, path: KeyPath, value: object) -> _Edits:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _ids(file, (*path, key), item)
    elif (number := whole_number(value, [])) is not value:
        yield SetValue(file, path, number)


def _as_read(file: str, path: KeyPath, written: object, read: object) -> _Edits:
    """Yield an edit for each value that the parser read as an integer and the file writes
    otherwise.
    """
    if type(read) is int and type(written) is not int:
        yield SetValue(file, path, read)
    read_parts = _parts(read)
    for key, item in _parts(written).items():
        yield from _as_read(file, (*path, key), item, read_parts.get(key))


def _flags(file: str, path: KeyPath, value: object) -> _Edits:
    parts = _parts(value)
    for key, item in parts.items():
        if key in FLAGS and "content" in parts and isinstance(item, str | int):
            yield SetValue(file, (*path, key), expect_flag(item, key, []))
        else:
            yield from _flags(file, (*path, key), item)


def _whole_entries(file: str, entries: dict[str, Any]) -> _Edits:
    for key, entry in entries.items():
        if isinstance(entry, str):
            yield SetValue(file, (_DECODER, key), {"content": entry})
        else:
            yield from (RemoveValue(file, (_DECODER, key, k)) for k in entry if entry[k] is None)


def _parts(value: object) -> Mapping[Any, Any]:
    if isinstance(value, list):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else {}
