"""What SentencePiece and GGUF share: tokens as bytes in order of id, each with a type."""

from collections.abc import Sequence

from catalog.domain.vocabulary import Vocabulary
from catalog.formats.encoding import Repairs

NORMAL, CONTROL, USER_DEFINED, UNUSED = 1, 3, 4, 5


def decode_pieces(pieces: Sequence[bytes], repairs: Repairs) -> list[str]:
    try:
        return list(map(bytes.decode, pieces))
    except UnicodeDecodeError:
        repairs.append("bytes that are not UTF-8 written as \\xNN")
        return [piece.decode(errors="backslashreplace") for piece in pieces]


def vocabulary_of(pieces: Sequence[bytes], repairs: Repairs) -> Vocabulary:
    return Vocabulary.from_list(decode_pieces(pieces, repairs))


def ids_of_type(types: Sequence[object], wanted: int) -> list[int]:
    return [token_id for token_id, found in enumerate(types) if found == wanted]
