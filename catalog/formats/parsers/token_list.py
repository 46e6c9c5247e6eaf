"""CTranslate2's vocabulary: the tokens in order of id, as a JSON list or one to a line."""

from functools import partial

from catalog.core.decoding import DecodeCache
from catalog.core.documents import FileProblem, TokenList
from catalog.core.repairs import Repairs
from catalog.core.vocabulary import Vocabulary
from catalog.formats.decode_cache import Parsed, decode_once
from catalog.formats.encoding import decode_text
from catalog.formats.guards import check_tokens
from catalog.formats.json.shapes import expect_list, expect_text, member
from catalog.formats.json.strict import load, load_as, read_json
from catalog.formats.registry import OpenFile, parser


@parser("token_list")
def read_token_list(file: OpenFile) -> TokenList:
    if file.usual_name.endswith(".json"):
        return read_json(file.data, partial(_parse, file.cache, True))
    return _parse(file.cache, False, file.data, [])


def _parse(cache: DecodeCache, is_json: bool, data: bytes, repairs: Repairs) -> TokenList:
    label = "vocabulary.json" if is_json else "vocabulary.txt"
    found = decode_once(cache, label, [data], partial(_decode, is_json, data), repairs)
    assert found.vocabulary is not None
    return TokenList(vocabulary=found.vocabulary, length=found.facts, repairs=tuple(repairs))


def _decode(is_json: bool, data: bytes, repairs: Repairs) -> Parsed:
    tokens = _items(data, repairs) if is_json else _lines(data, repairs)
    check_tokens(len(tokens))
    if not any(tokens):
        raise FileProblem("the file lists no token")
    # Unlike the tokenizers library, CTranslate2 gives a repeated token its first id.
    ids: dict[str, int] = {}
    for number, token in enumerate(tokens):
        ids.setdefault(token, number)
    return Parsed(Vocabulary.from_mapping(ids), facts=len(tokens))


def _items(data: bytes, repairs: Repairs) -> list[str]:
    return load_as(data, list[str]) or [
        expect_text(item, member("", index))
        for index, item in enumerate(expect_list(load(data, repairs), "the file"))
    ]


def _lines(data: bytes, repairs: Repairs) -> list[str]:
    """Split the lines. A token may end in CR, so CR is a line end only if every line has one."""
    text = decode_text(data, repairs)
    check_tokens(text.count("\n"), "lines")
    lines = text.removesuffix("\n").split("\n")
    return [line[:-1] for line in lines] if all(line.endswith("\r") for line in lines) else lines
