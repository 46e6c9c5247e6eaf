"""Calls llama.cpp as a library, because its program would load the file again for each text."""

import ctypes
import weakref
from collections.abc import Sequence
from ctypes import c_char_p, c_int32

from catalog.loaders.engines.backends import libllama
from catalog.loaders.engines.backends.libllama import function
from catalog.loaders.engines.backends.loaded import Loaded
from catalog.loaders.engines.messages import Load
from catalog.loaders.engines.pieces import Pieces

_UNKNOWN_TOKEN, _CONTROL_TOKEN = 1, 8


def why_missing() -> str | None:
    if libllama.library_path():
        return None
    return (
        "llama.cpp's library, libllama, is not installed. Put the programs of a build that has it"
        " on the PATH, or run: pip install llama-cpp-python"
    )


def version() -> str | None:
    """Return the commit that the library was built from. It does not know its build number."""
    if commit := getattr(libllama.library(), "ggml_commit", None):
        commit.restype = c_char_p
        return str(commit().decode())
    return None


def load(what: Load) -> Loaded:
    model = libllama.open_model(what.path)
    vocabulary = function("llama_model_get_vocab")(model)

    def encode_one(text: str, special: bool) -> list[int]:
        ids = libllama.tokenize(vocabulary, text, special)
        if -1 in ids:
            raise ValueError("it needs a special token that the file does not name")
        return ids

    def encode(texts: Sequence[str], special: bool) -> list[list[int]]:
        return [encode_one(text, special) for text in texts]

    def token(id_: int) -> str:
        text = function("llama_vocab_get_text")(vocabulary, id_) if id_ in every_id else b""
        return str(text.decode(errors="replace"))

    def piece(id_: int) -> bytes:
        if id_ not in every_id:
            return b""
        size = -function("llama_token_to_piece")(vocabulary, id_, None, 0, 0, True)
        written = ctypes.create_string_buffer(size)
        function("llama_token_to_piece")(vocabulary, id_, written, size, 0, True)
        return written.raw

    def decode(ids: Sequence[int]) -> str:
        detokenize = function("llama_detokenize")
        given, room = (c_int32 * len(ids))(*ids), 0
        while True:
            written = ctypes.create_string_buffer(room + 1)
            size = detokenize(vocabulary, given, len(ids), written, room, False, True)
            if size >= 0:
                return written.raw[:size].decode(errors="replace")
            room = -size

    def ids_marked(marks: int) -> frozenset[int]:
        marks_of = function("llama_vocab_get_attr")
        return frozenset(id_ for id_ in every_id if marks_of(vocabulary, id_) & marks)

    weakref.finalize(encode, function("llama_model_free"), model)
    every_id = range(function("llama_vocab_n_tokens")(vocabulary))
    return Loaded(
        encode,
        token,
        Pieces(piece),
        decode,
        lambda: ids_marked(_CONTROL_TOKEN | _UNKNOWN_TOKEN),
        ids_marked(_UNKNOWN_TOKEN),
    )
