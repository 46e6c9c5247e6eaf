"""vocab.txt: a token on each line, numbered from 0."""

import re
from functools import partial

from catalog.core.documents import FileProblem, VocabTxt
from catalog.core.repairs import Repair, Repairs
from catalog.core.vocabulary import Vocabulary
from catalog.formats.decode_cache import Parsed, decode_once
from catalog.formats.lines import split_lines
from catalog.formats.registry import OpenFile, parser

_WORDPIECE_LINE = re.compile(r"\[(?:PAD|UNK|CLS|SEP|MASK|unused\d+)\]|##\w+")
_SINGLE_WORD_SHARE = 0.95


def looks_like_wordpiece(text: str) -> bool:
    if "[UNK]" not in text:
        return False
    lines = [line.strip("| ") for line in text.splitlines() if line.strip("| ")]
    marked = {line for line in lines if _WORDPIECE_LINE.fullmatch(line)}
    single_words = sum(len(line.split()) == 1 for line in lines)
    return "[UNK]" in marked and len(marked) > 2 and single_words >= _SINGLE_WORD_SHARE * len(lines)


@parser("vocab_txt")
def read_vocab_txt(file: OpenFile) -> VocabTxt:
    repairs: Repairs = []
    found = decode_once(file.cache, "vocab.txt", [file.data], partial(_decode, file.data), repairs)
    assert found.vocabulary is not None
    return VocabTxt(lines=found.vocabulary, repairs=tuple(repairs))


def _decode(data: bytes, repairs: Repairs) -> Parsed:
    lines = split_lines(data, repairs)
    if not any(lines):
        raise FileProblem("the file is empty")
    if not lines[-1].strip(" \t"):
        # An editor may have added the blank line, but loading gives it an id, so it is kept.
        repairs.append(Repair.BLANK_LAST_LINE)
    return Parsed(Vocabulary.from_list(lines))
