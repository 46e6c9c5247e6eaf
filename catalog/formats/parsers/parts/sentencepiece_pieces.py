"""Reads the pieces of a SentencePiece model, each of which is a protobuf message."""

import struct
from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from catalog.formats.parsers.parts.pieces import NORMAL

TEXT_TAG, SCORE_TAG, TYPE_TAG = 0x0A, 0x15, 0x18
# A plain piece is the text's tag, its length in one byte, the text, the score's tag and the score.
_BYTES_BESIDE_TEXT = 7
_LONGEST_PLAIN = 127 + _BYTES_BESIDE_TEXT
_NORMAL_TYPE = bytes([TYPE_TAG, NORMAL])
_SCORE = struct.Struct("<f")


class Pieces(NamedTuple):
    texts: list[bytes]
    scores: Sequence[float]
    types: "array[int]"
    ids_by_type: defaultdict[int, list[int]]
    """The ids of the pieces of each type but the normal one."""
    has_unknown_fields: bool


def read_pieces(messages: Sequence[bytes]) -> Pieces | None:
    """Return None if a piece is damaged or has no text.

    Nearly all pieces are plain, and slicing those is quicker than having protobuf decode them.
    """
    from google.protobuf.message import DecodeError

    from catalog.formats.parsers.parts.sentencepiece_schema import Piece, has_unknown_fields

    # Some writers spell out the normal type, which is the default, after every score.
    untyped = [message.removesuffix(_NORMAL_TYPE) for message in messages]
    texts = [message[2:-5] for message in untyped]
    scores = [message[-4:] for message in untyped]
    types = array("i", [NORMAL]) * len(messages)
    ids_by_type: defaultdict[int, list[int]] = defaultdict(list)
    has_unknown = False
    for number in _not_plain(untyped):
        try:
            piece = Piece.FromString(messages[number])
        except DecodeError:
            return None
        if not piece.HasField("text"):
            return None
        texts[number], scores[number] = piece.text, _SCORE.pack(piece.score)
        types[number] = piece.type
        if piece.type != NORMAL:
            ids_by_type[piece.type].append(number)
        has_unknown = has_unknown or has_unknown_fields(piece)
    numbers = struct.unpack(f"<{len(scores)}f", b"".join(scores))
    return Pieces(texts, numbers, types, ids_by_type, has_unknown)


def _not_plain(messages: Sequence[bytes]) -> list[int]:
    return [
        number
        for number, message in enumerate(messages)
        if not (
            _BYTES_BESIDE_TEXT <= (size := len(message)) <= _LONGEST_PLAIN
            and message[0] == TEXT_TAG
            and message[1] == size - _BYTES_BESIDE_TEXT
            and message[-5] == SCORE_TAG
        )
    ]
