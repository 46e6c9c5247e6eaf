"""Reads a JSON object from token to id.

A folder often has the same map in two files, indented differently, so it is cached in compact form.
"""

from functools import partial
from typing import Annotated

import msgspec

from catalog.core import limits
from catalog.core.decoding import DecodeCache, RawBytes
from catalog.core.repairs import Repair, Repairs
from catalog.core.vocabulary import Vocabulary
from catalog.formats.decode_cache import Parsed, decode_once
from catalog.formats.guards import check_tokens
from catalog.formats.json.strict import load_as

_Id = Annotated[int, msgspec.Meta(ge=0, le=limits.HIGHEST_ID)]


def read_id_map(raw: RawBytes, cache: DecodeCache, repairs: Repairs) -> Vocabulary | None:
    """Return the vocabulary, or None unless the JSON is an object that holds only valid ids."""
    compact = msgspec.json.format(raw, indent=-1)
    return decode_once(cache, "id map", [compact], partial(_decode, compact), repairs).vocabulary


def _decode(data: bytes, repairs: Repairs) -> Parsed:
    if (ids := load_as(data, dict[str, _Id])) is None:
        return Parsed()
    check_tokens(len(ids))
    vocabulary = Vocabulary.from_mapping(ids)
    # Only a repeated key makes quotation marks vanish.
    if 2 * len(ids) + vocabulary.text.count(b'"') < data.count(b'"'):
        repairs.append(Repair.DUPLICATE_KEY)
    return Parsed(vocabulary)
