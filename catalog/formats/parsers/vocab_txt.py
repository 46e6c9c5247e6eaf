"""vocab.txt: a token on each line, numbered from 0."""

from functools import partial

from catalog.core.decoding import DecodeCache
from catalog.core.documents import FileProblem, VocabTxt
from catalog.core.repairs import Repair, Repairs
from catalog.core.vocabulary import Vocabulary
from catalog.formats.lines import split_lines
from catalog.formats.notes import Parsed, decode_once


def read_vocab_txt(data: bytes, cache: DecodeCache) -> VocabTxt:
    repairs: Repairs = []
    found = decode_once(cache, "vocab.txt", [data], partial(_decode, data), repairs)
    assert found.vocabulary is not None
    return VocabTxt(lines=found.vocabulary, repairs=tuple(repairs))


def _decode(data: bytes, repairs: Repairs) -> Parsed:
    lines = split_lines(data, repairs).lines
    if not any(lines):
        raise FileProblem("the file is empty")
    if not lines[-1].strip(" \t"):
        # An editor may have left it, but dropping it would give other ids than loading does.
        repairs.append(Repair.BLANK_LAST_LINE)
    return Parsed(Vocabulary.from_list(lines))
