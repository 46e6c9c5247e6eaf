"""Files of one entry to a line: vocab.txt, merges.txt and bpe.codes."""

import re
from functools import partial

from catalog.domain.decoding import DecodeCache
from catalog.domain.documents import FileProblem, MergesTxt, VocabTxt
from catalog.domain.vocabulary import Merges, Vocabulary
from catalog.formats.encoding import Repairs, decode_text, refuse_conflict_markers, unify_line_ends
from catalog.formats.guards import check_tokens
from catalog.formats.notes import Found, decode_once
from catalog.formats.shapes import shown

_OPENING_FENCE = re.compile(r"```\w*")
_TABLE_RULE = re.compile(r"\| ?:?-{3,}:? ?\|")
_PADDING = "\0\x1a"
_MERGES_HEADER = "#version"
_MOST_TITLE_LINES = 5


def split_lines(data: bytes, repairs: Repairs) -> list[str]:
    """The file's lines, less their ends. A CR or U+2028 within a line is part of a token."""
    text = decode_text(data, repairs)
    if "\n" not in text:
        text = unify_line_ends(text, repairs)
    elif "\r\n" in text:
        repairs.append("CRLF line ends")
        text = text.replace("\r\n", "\n")
    refuse_conflict_markers(text)
    check_tokens(text.count("\n"), "lines")
    lines = text.split("\n")
    if not lines[-1].strip(_PADDING) and lines.pop():
        repairs.append("trailing NUL or Ctrl-Z")
    return _without_table_pipes(_without_fence(lines, repairs), repairs)


def _without_fence(lines: list[str], repairs: Repairs) -> list[str]:
    if len(lines) > 2 and _OPENING_FENCE.fullmatch(lines[0]) and lines[-1] == "```":
        repairs.append("Markdown fence")
        return lines[1:-1]
    return lines


def _without_table_pipes(lines: list[str], repairs: Repairs) -> list[str]:
    rows = (line for line in lines if line != "|" and not _TABLE_RULE.fullmatch(line))
    cells = []
    for row in rows:
        if not (row.startswith("| ") and row.endswith(" |")):
            return lines
        cells.append(row[2:-2])
    if not cells:
        return lines
    repairs.append("table pipes")
    return cells


def read_vocab_txt(data: bytes, cache: DecodeCache) -> VocabTxt:
    repairs: Repairs = []
    found = decode_once(cache, "vocab.txt", [data], partial(_decode_vocab, data), repairs)
    assert found.vocabulary is not None
    return VocabTxt(lines=found.vocabulary, repairs=tuple(repairs))


def _decode_vocab(data: bytes, repairs: Repairs) -> Found:
    lines = split_lines(data, repairs)
    if not any(lines):
        raise FileProblem("the file is empty")
    return Found(Vocabulary.from_list(lines))


def read_merges(data: bytes, cache: DecodeCache) -> MergesTxt:
    repairs: Repairs = []
    found = decode_once(cache, "merges.txt", [data], partial(_decode_merges, data), repairs)
    assert found.merges is not None
    return MergesTxt(merges=found.merges, repairs=tuple(repairs))


def _decode_merges(data: bytes, repairs: Repairs) -> Found:
    lines = split_lines(data, repairs)
    top = enumerate(lines[:_MOST_TITLE_LINES], 1)
    header_line = next((number for number, line in top if line.startswith(_MERGES_HEADER)), 0)
    if header_line > 1:
        repairs.append("text above the merges")
    rules = [
        line if line.count(" ") == 1 else _rule(line, number, repairs)
        for number, line in enumerate(lines[header_line:], header_line + 1)
        if line.strip(" \t")
    ]
    return Found(merges=Merges.from_rules(rules))


def _rule(line: str, number: int, repairs: Repairs) -> str:
    match [field for field in line.split(" ") if field]:
        case [left, right, count] if count.isdecimal():
            # fastBPE writes how often the pair was seen.
            return f"{left} {right}"
        case [left, right]:
            repairs.append("stray spaces")
            return f"{left} {right}"
        case _:
            raise FileProblem(f"line {number}: expected two tokens, found {shown(line)}")
