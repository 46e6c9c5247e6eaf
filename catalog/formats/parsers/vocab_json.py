"""vocab.json: one map from token to id, or one such map for each language."""

from functools import partial

from catalog.core.decoding import DecodeCache
from catalog.core.documents import VocabJson
from catalog.core.repairs import Repairs
from catalog.core.vocabulary import Vocabulary
from catalog.formats.decode_cache import Parsed, decode_once
from catalog.formats.json.shapes import expect_ids, expect_vocabulary, member
from catalog.formats.json.strict import load_object, read_json
from catalog.formats.parsers.parts.id_map import read_id_map
from catalog.formats.registry import OpenFile, parser


@parser("vocab_json")
def read_vocab_json(file: OpenFile) -> VocabJson:
    return read_json(file.data, partial(_parse, file.cache))


def _parse(cache: DecodeCache, data: bytes, repairs: Repairs) -> VocabJson:
    found = decode_once(cache, "vocab.json", [data], partial(_decode, data, cache), repairs)
    # These are alphabets of a few dozen letters, cheap to pack again.
    by_language = {name: Vocabulary.from_mapping(ids) for name, ids in (found.facts or {}).items()}
    return VocabJson(vocabulary=found.vocabulary, by_language=by_language)


def _decode(data: bytes, cache: DecodeCache, repairs: Repairs) -> Parsed:
    if vocabulary := read_id_map(data, cache, repairs):
        return Parsed(vocabulary)
    written = load_object(data, repairs)
    if written and all(isinstance(value, dict) for value in written.values()):
        nested = {name: expect_ids(ids, member("", name), repairs) for name, ids in written.items()}
        return Parsed(facts=nested)
    return Parsed(expect_vocabulary(written, "", repairs))
