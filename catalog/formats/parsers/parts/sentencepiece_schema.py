"""The fields of a SentencePiece model that we read, as classes for `protobuf` to decode into."""

from typing import Any

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.unknown_fields import UnknownFieldSet

# Each field number has the field's name and its default, which also gives its type. Text is read as
# bytes, because it may not be UTF-8.
_MESSAGES: dict[str, dict[int, tuple[str, Any]]] = {
    "piece": {1: ("text", b""), 2: ("score", 0.0), 3: ("type", 1)},
    "trainer_spec": {
        3: ("model_type", 1),
        24: ("treat_whitespace_as_suffix", False),
        25: ("split_digits", False),
        35: ("byte_fallback", False),
        40: ("unk_id", 0),
        41: ("bos_id", 1),
        42: ("eos_id", 2),
        43: ("pad_id", -1),
        45: ("unk_piece", b"<unk>"),
        46: ("bos_piece", b"<s>"),
        47: ("eos_piece", b"</s>"),
        48: ("pad_piece", b"<pad>"),
    },
    "normalizer_spec": {
        1: ("name", b""),
        2: ("precompiled_charsmap", b""),
        3: ("add_dummy_prefix", True),
        4: ("remove_extra_whitespaces", True),
        5: ("escape_whitespaces", True),
    },
}
# Only training or decoding reads these fields. They are declared so as not to count as unknown.
_UNUSED: dict[str, dict[type, tuple[int, ...]]] = {
    "model": {bytes: (4, 5)},
    "trainer_spec": {
        bytes: (1, 2, 5, 7, 30, 31, 36, 44, 53, 54),
        int: (4, 6, 11, 12, 13, 14, *range(16, 24), 26, 32, 33, 34, 49, 50, 52, 55),
        float: (10, 15, 51),
    },
    "normalizer_spec": {bytes: (6,)},
}
_TYPES = {
    bool: Field.TYPE_BOOL,
    int: Field.TYPE_INT32,
    float: Field.TYPE_FLOAT,
    bytes: Field.TYPE_BYTES,
}


def _classes() -> list[Any]:
    file = FileDescriptorProto(name="model.proto")
    model = file.message_type.add(name="model")
    # The pieces stay bytes, because an object for each would take most of the time.
    model.field.add(name="pieces", number=1, label=Field.LABEL_REPEATED, type=Field.TYPE_BYTES)
    for number, spec in ((2, "trainer_spec"), (3, "normalizer_spec")):
        model.field.add(name=spec, number=number, type=Field.TYPE_MESSAGE, type_name=f".{spec}")
    for part, fields in _MESSAGES.items():
        message = file.message_type.add(name=part)
        for number, (name, default) in fields.items():
            field = message.field.add(name=name, number=number, type=_TYPES[type(default)])
            field.default_value = (
                default.decode() if type(default) is bytes else str(default).lower()
            )
    for message in file.message_type:
        for kind, numbers in _UNUSED.get(message.name, {}).items():
            for number in numbers:
                message.field.add(name=f"unused_{number}", number=number, type=_TYPES[kind])
    # A pool of its own keeps this schema from clashing with those of sentencepiece and
    # transformers.
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    types = map(pool.FindMessageTypeByName, ("model", "piece"))
    return list(map(message_factory.GetMessageClass, types))


def has_unknown_fields(message: Any) -> bool:
    return len(UnknownFieldSet(message)) > 0


Model, Piece = _classes()
