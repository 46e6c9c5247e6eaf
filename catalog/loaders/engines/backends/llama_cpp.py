"""Calls llama.cpp as a library, because its program would load the file again for each text."""

import ctypes
import os
import shutil
import weakref
from collections.abc import Iterator, Sequence
from ctypes import c_bool, c_char_p, c_int32, c_void_p
from ctypes.util import find_library
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from catalog.loaders.engines.backends.loaded import Loaded
from catalog.loaders.engines.messages import CannotSplit, Load
from catalog.loaders.engines.pieces import Pieces

_PROGRAMS = ("llama-tokenize", "llama-cli", "llama-server")
_FILE_NAMES = ("libllama.so", "libllama.so.0", "libllama.dylib", "llama.dll")
_LOGGED_ERROR = 4
_UNKNOWN_TOKEN, _CONTROL_TOKEN = 1, 8
_errors: list[str] = []


class _Parameters(ctypes.Structure):
    """`llama_model_params`, with room for the flags that later versions append."""

    _fields_ = (
        ("devices", c_void_p * 5),
        ("callbacks", c_void_p * 3),
        ("vocab_only", ctypes.c_uint8),
        ("flags", ctypes.c_uint8 * 191),
    )


_SIGNATURES = {
    "llama_model_default_params": (_Parameters,),
    "llama_model_load_from_file": (c_void_p, c_char_p, _Parameters),
    "llama_model_free": (None, c_void_p),
    "llama_model_get_vocab": (c_void_p, c_void_p),
    "llama_tokenize": (c_int32, c_void_p, c_char_p, c_int32, c_void_p, c_int32, c_bool, c_bool),
    "llama_detokenize": (c_int32, c_void_p, c_void_p, c_int32, c_char_p, c_int32, c_bool, c_bool),
    "llama_token_to_piece": (c_int32, c_void_p, c_int32, c_char_p, c_int32, c_int32, c_bool),
    "llama_vocab_get_text": (c_char_p, c_void_p, c_int32),
    "llama_vocab_get_attr": (c_int32, c_void_p, c_int32),
    "llama_vocab_n_tokens": (c_int32, c_void_p),
}


def _folders() -> Iterator[Path]:
    for program in filter(None, map(shutil.which, _PROGRAMS)):
        beside = Path(program).resolve().parent
        yield from (beside, beside.parent / "lib", beside.parent / "lib64")
    if (binding := find_spec("llama_cpp")) and binding.origin:
        yield Path(binding.origin).parent / "lib"


def _library_path() -> str | None:
    paths = (folder / name for folder in _folders() for name in _FILE_NAMES)
    return next((str(path) for path in paths if path.exists()), None) or find_library("llama")


def why_missing() -> str | None:
    if _library_path():
        return None
    return (
        "llama.cpp's library, libllama, is not installed. Put the programs of a build that has it"
        " on the PATH, or run: pip install llama-cpp-python"
    )


@ctypes.CFUNCTYPE(None, c_int32, c_char_p, c_void_p)  # type: ignore[untyped-decorator]
def _log(level: int, text: bytes, _: object) -> None:
    if level == _LOGGED_ERROR:
        _errors.append(text.decode(errors="replace"))


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(_library_path())
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    library.llama_log_set(_log, None)
    return library


def version() -> str | None:
    """Return the commit that the library was built from. It does not know its build number."""
    if commit := getattr(_library(), "ggml_commit", None):
        commit.restype = c_char_p
        return str(commit().decode())
    return None


def load(what: Load) -> Loaded:
    library = _library()
    parameters = library.llama_model_default_params()
    if any(parameters.callbacks) or parameters.vocab_only or 1 not in parameters.flags[:7]:
        raise CannotSplit("this version of libllama has an interface that tokcat does not know")
    parameters.vocab_only = 1
    _errors.clear()
    model = library.llama_model_load_from_file(os.fsencode(what.path), parameters)
    if not model:
        raise ValueError(_errors[0].partition(": ")[2] if _errors else "it gives no reason")
    vocabulary = library.llama_model_get_vocab(model)

    def encode_one(text: str, special: bool) -> list[int]:
        data = text.encode()
        room = len(data) + 8
        while True:
            ids = (c_int32 * room)()
            size = library.llama_tokenize(vocabulary, data, len(data), ids, room, special, True)
            if size >= 0:
                break
            room = -size
        if -1 in ids[:size]:
            raise ValueError("it needs a special token that the file does not name")
        return ids[:size]

    def encode(texts: Sequence[str], special: bool) -> list[list[int]]:
        return [encode_one(text, special) for text in texts]

    def token(id_: int) -> str:
        text = library.llama_vocab_get_text(vocabulary, id_) if id_ in every_id else b""
        return str(text.decode(errors="replace"))

    def piece(id_: int) -> bytes:
        if id_ not in every_id:
            return b""
        size = -library.llama_token_to_piece(vocabulary, id_, None, 0, 0, True)
        written = ctypes.create_string_buffer(size)
        library.llama_token_to_piece(vocabulary, id_, written, size, 0, True)
        return written.raw

    def decode(ids: Sequence[int]) -> str:
        given, room = (c_int32 * len(ids))(*ids), 0
        while True:
            written = ctypes.create_string_buffer(room + 1)
            size = library.llama_detokenize(vocabulary, given, len(ids), written, room, False, True)
            if size >= 0:
                return written.raw[:size].decode(errors="replace")
            room = -size

    def ids_marked(marks: int) -> frozenset[int]:
        marks_of = library.llama_vocab_get_attr
        return frozenset(id_ for id_ in every_id if marks_of(vocabulary, id_) & marks)

    weakref.finalize(encode, library.llama_model_free, model)
    every_id = range(library.llama_vocab_n_tokens(vocabulary))
    return Loaded(
        encode,
        token,
        Pieces(piece),
        decode,
        lambda: ids_marked(_CONTROL_TOKEN | _UNKNOWN_TOKEN),
        ids_marked(_UNKNOWN_TOKEN),
    )
