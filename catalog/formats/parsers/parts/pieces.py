"""What SentencePiece and GGUF share: tokens as bytes in order of id, each with a type."""

from array import array
from collections.abc import Iterable, Sequence

from xxhash import xxh3_64_hexdigest

from catalog.core.repairs import Repair, Repairs
from catalog.core.vocabulary import Vocabulary

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
# This factor moves a score that lies halfway between two 32-bit floats to one side, whatever its
# last digit.
_NUDGE = 1 + 2**-40


def decode_pieces(pieces: Sequence[bytes], repairs: Repairs) -> list[str]:
    try:
        return list(map(bytes.decode, pieces))
    except UnicodeDecodeError:
        repairs.append(Repair.INVALID_UTF_8)
        return [piece.decode(errors="backslashreplace") for piece in pieces]


def vocabulary_of(pieces: Sequence[bytes], repairs: Repairs) -> Vocabulary:
    try:
        return Vocabulary.from_utf8(pieces)
    except UnicodeDecodeError:
        return Vocabulary.from_list(decode_pieces(pieces, repairs))


def scores_digest(scores: Iterable[float]) -> str:
    """Digest the scores as 32-bit floats, since `tokenizers` alters last digits on saving."""
    # Adding zero makes -0.0 into 0.0.
    return xxh3_64_hexdigest(array("f", [score * _NUDGE + 0.0 for score in scores]).tobytes())
