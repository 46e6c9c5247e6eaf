"""merges.txt and bpe.codes: a pair of tokens on each line, in order of rank."""

from functools import partial

from catalog.core.documents import MergesTxt
from catalog.core.repairs import Repair, Repairs
from catalog.core.vocabulary import TOKEN_END, Merges, are_pairs
from catalog.formats.decode_cache import Parsed, decode_once
from catalog.formats.encoding import problem_on_line
from catalog.formats.json.shapes import excerpt
from catalog.formats.lines import ended_lines
from catalog.formats.registry import OpenFile, parser

_HEADER = b"#version"
_ONLY_A_SPACE = TOKEN_END + b" " + TOKEN_END
_MOST_TITLE_LINES = 5


@parser("merges")
def read_merges(file: OpenFile) -> MergesTxt:
    repairs: Repairs = []
    found = decode_once(file.cache, "merges.txt", [file.data], partial(_decode, file.data), repairs)
    assert found.merges is not None
    return MergesTxt(merges=found.merges, unframed=tuple(found.facts), repairs=tuple(repairs))


def _decode(data: bytes, repairs: Repairs) -> Parsed:
    first_number, text = ended_lines(data, repairs)
    lines = text.encode().replace(b"\n", TOKEN_END)
    top = enumerate(lines.split(TOKEN_END, _MOST_TITLE_LINES)[:-1], 1)
    header_line = next((number for number, line in top if line.startswith(_HEADER)), 0)
    if header_line > 1:
        repairs.append(Repair.TEXT_ABOVE)
    rules = lines.split(TOKEN_END, header_line)[-1]
    if are_pairs(rules) and _ONLY_A_SPACE not in TOKEN_END + rules:
        merges = Merges.from_text(rules)
    else:
        merges = _tidied(text.split("\n")[header_line:-1], first_number + header_line, repairs)
    last_line = lines[:-1].rpartition(TOKEN_END)[2]
    is_unended = bool(merges.count and last_line) and data.endswith(last_line)
    return Parsed(merges=merges, facts=[header_line == 0, is_unended])


def _tidied(lines: list[str], first_number: int, repairs: Repairs) -> Merges:
    if not all(line.strip(" \t") for line in lines):
        repairs.append(Repair.BLANK_LINES)
    numbered = enumerate(lines, first_number)
    return Merges.from_rules(_rule(line, n, repairs) for n, line in numbered if line.strip(" \t"))


def _rule(line: str, number: int, repairs: Repairs) -> str:
    if line.count(" ") == 1:
        return line
    match [field for field in line.split(" ") if field]:
        case [left, right, count] if count.isdecimal():
            # fastBPE writes how often the pair was seen.
            return f"{left} {right}"
        case [left, right]:
            repairs.append(Repair.STRAY_SPACES)
            return f"{left} {right}"
        case _:
            raise problem_on_line(number, f"expected two tokens, found {excerpt(line)}")
