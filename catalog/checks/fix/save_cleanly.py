"""Writes what a badly saved file says, as UTF-8, in the layout that it has."""

import re

from catalog.checks.fix import CannotFix
from catalog.checks.fix.clean_values import value_edits
from catalog.checks.fix.json_edits import edited
from catalog.core.documents import File, FileProblem
from catalog.core.file_kinds import KINDS
from catalog.core.repairs import Repair
from catalog.formats.encoding import decode_text, unify_line_ends
from catalog.formats.json.places import value_end
from catalog.formats.json.repair import COMMENT, PYTHON_CONSTANTS, STRING, repair_json
from catalog.formats.json.wrapping import find_start, remove_table_pipes
from catalog.formats.lines import split_lines, unwrap

# A comment that has a line to itself takes the line with it.
_NOISE = re.compile(
    rf"({STRING})|(?:\n|(?<![ \t]))[ \t]*+(?:{COMMENT})"
    r"|\b(True|False|None)\b|([^\x20-\x7e\t\n])"
)
_TRAILING_COMMA = re.compile(rf"({STRING})|,(?=\s*+[]}}])")
_MERGES_HEADER = "#version"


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
        raise CannotFix("it would not say the same once it was saved cleanly")
    return edited(text, value_edits(file, said))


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
