"""SentencePiece models: the pieces in order of id, then the trainer's and normalizer's settings."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

from xxhash import xxh3_64_hexdigest

from catalog.core.documents import Algorithm, FileProblem, Flaw, SentencePiece
from catalog.core.repairs import Repairs
from catalog.formats.decode_cache import Parsed, decode_once
from catalog.formats.guards import check_tokens
from catalog.formats.parsers.parts.pieces import (
    BYTE,
    CONTROL,
    UNKNOWN,
    USER_DEFINED,
    scores_digest,
    vocabulary_of,
)
from catalog.formats.parsers.parts.sentencepiece_pieces import (
    SCORE_TAG,
    TEXT_TAG,
    TYPE_TAG,
    read_pieces,
)
from catalog.formats.registry import OpenFile, parser

_PIECE_TAG = 0x0A
_DAMAGED = "the file is cut off or damaged, or is no SentencePiece model"
_BYTE_PIECES = {b"<0x%02X>" % byte for byte in range(256)}
_VALUES = {
    "trainer_spec": (
        *("model_type", "split_digits", "byte_fallback"),
        *("unk_id", "bos_id", "eos_id", "pad_id"),
    ),
    "normalizer_spec": (
        "name",
        "add_dummy_prefix",
        "remove_extra_whitespaces",
        "escape_whitespaces",
    ),
}
# These settings have no effect on encoding.
_NOT_IN_SPEC = ("unused_", "split_digits")
_ALGORITHMS: Mapping[int, Algorithm] = {1: "Unigram", 2: "BPE", 3: "WordLevel", 4: "WordLevel"}


def looks_like_sentencepiece(head: bytes) -> bool:
    """Return whether the file opens with a piece: its text, then its score or type."""
    if len(head) < 4 or head[0] != _PIECE_TAG or head[2] != TEXT_TAG:
        return False
    text_end = 4 + head[3]
    return text_end < min(head[1] + 2, len(head)) and head[text_end] in (SCORE_TAG, TYPE_TAG)


@parser("sentencepiece", fits_head=looks_like_sentencepiece)
def read_sentencepiece(file: OpenFile) -> SentencePiece:
    repairs: Repairs = []
    found = decode_once(
        file.cache, "sentencepiece", [file.data], partial(_decode, file.data), repairs
    )
    assert found.vocabulary is not None
    trainer = found.facts["values"]["trainer_spec"]
    role_ids = {role: trainer[f"{role}_id"] for role in ("unk", "bos", "eos", "pad")}
    return SentencePiece(
        values=found.facts["values"],
        repairs=tuple(repairs),
        algorithm=_ALGORITHMS.get(trainer["model_type"], "Unigram"),
        pieces=found.vocabulary,
        control_ids=tuple(found.facts["control"]),
        user_defined_ids=tuple(found.facts["user_defined"]),
        role_ids={role: n for role, n in role_ids.items() if 0 <= n < found.vocabulary.end},
        flaw=Flaw(flaw) if (flaw := found.facts["flaw"]) else None,
        spec=found.facts["spec"],
    )


def _decode(data: bytes, repairs: Repairs) -> Parsed:
    model = _load(data)
    if (pieces := read_pieces(model.pieces[:])) is None:
        raise FileProblem(_DAMAGED)
    if not model.HasField("trainer_spec"):
        raise FileProblem("the file is cut off before the settings that follow its pieces")
    texts, ids_by_type = pieces.texts, pieces.ids_by_type
    vocabulary = vocabulary_of(texts, repairs)
    facts = {
        "flaw": _flaw(model, texts, ids_by_type, may_repeat=vocabulary.size < len(texts)),
        "control": ids_by_type[CONTROL],
        "user_defined": ids_by_type[USER_DEFINED],
        "values": {
            spec: {name: _setting(model, spec, name) for name in names}
            for spec, names in _VALUES.items()
        },
        "spec": {
            "scores": scores_digest(pieces.scores),
            "piece types": xxh3_64_hexdigest(pieces.types.tobytes()),
            **{
                f"{spec}.{name}": _setting(model, spec, name)
                for spec in _VALUES
                for name in _field_names(getattr(model, spec))
                if not name.startswith(_NOT_IN_SPEC)
            },
            **_take_unknown_fields(model, pieces.has_unknown_fields),
        },
    }
    return Parsed(vocabulary, facts=facts)


def _flaw(
    model: Any, texts: list[bytes], ids_by_type: defaultdict[int, list[int]], may_repeat: bool
) -> Flaw | None:
    rules = model.normalizer_spec.precompiled_charsmap
    if not all(texts):
        return Flaw.EMPTY_PIECE
    # Except in a BPE model, a control piece may have the text of an ordinary one.
    is_bpe = _ALGORITHMS.get(model.trainer_spec.model_type) == "BPE"
    reserved = () if is_bpe else {*ids_by_type[UNKNOWN], *ids_by_type[CONTROL], *ids_by_type[BYTE]}
    if may_repeat and len({(text, n in reserved) for n, text in enumerate(texts)}) < len(texts):
        return Flaw.REPEATED_PIECE
    if (count := len(ids_by_type[UNKNOWN])) > 1 or not (count or model.trainer_spec.byte_fallback):
        return Flaw.SEVERAL_UNKNOWN_PIECES if count else Flaw.NO_UNKNOWN_PIECE
    byte_pieces = {texts[number] for number in ids_by_type[BYTE]}
    if byte_pieces != (_BYTE_PIECES if model.trainer_spec.byte_fallback else set()):
        return Flaw.WRONG_BYTE_PIECES
    # The normalization rules start with the size of their first part.
    if rules and int.from_bytes(rules[:4], "little") + 4 > len(rules):
        return Flaw.DAMAGED_NORMALIZATION
    return None


def _load(data: bytes) -> Any:
    from google.protobuf.message import DecodeError

    from catalog.formats.parsers.parts.sentencepiece_schema import Model

    if not data:
        raise FileProblem("the file is empty")
    # protobuf builds every piece before they can be counted, so the count is first estimated from
    # the tag byte, which each piece has two or three times.
    check_tokens(data.count(_PIECE_TAG) // 4)
    try:
        model = Model.FromString(data)
    except DecodeError:
        raise FileProblem(_DAMAGED) from None
    check_tokens(len(model.pieces))
    if not model.pieces:
        raise FileProblem("it holds no pieces, so it is no SentencePiece model")
    return model


def _field_names(message: Any) -> list[str]:
    return [field.name for field in message.DESCRIPTOR.fields]


def _setting(model: Any, spec: str, name: str) -> object:
    value = getattr(getattr(model, spec), name)
    if name == "precompiled_charsmap":
        return xxh3_64_hexdigest(value) if value else None
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def _take_unknown_fields(model: Any, in_pieces: bool) -> dict[str, str]:
    """Return digests of the fields that our schema lacks. This empties the model to find them."""
    from catalog.formats.parsers.parts.sentencepiece_schema import has_unknown_fields

    found = {}
    for spec in _VALUES:
        settings = getattr(model, spec)
        for name in _field_names(settings):
            settings.ClearField(name)
        if unknown := settings.SerializeToString():
            found[f"{spec}.unknown fields"] = xxh3_64_hexdigest(unknown)
        model.ClearField(spec)
    # Unknown fields in or beside the pieces share one digest with the pieces.
    if in_pieces or has_unknown_fields(model):
        found["unknown fields"] = xxh3_64_hexdigest(model.SerializeToString())
    return found
