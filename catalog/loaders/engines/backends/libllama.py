"""Finds llama.cpp's library, and opens a file's vocabulary with it.

The fields of `llama_model_params` move between builds, and no function sets one. So the struct is
only bytes here, and a test load finds the flag `vocab_only` among them.
"""

import ctypes
import os
import re
import shutil
import struct
import tempfile
from collections.abc import Iterator
from ctypes import c_bool, c_char_p, c_int32, c_void_p
from ctypes.util import find_library
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from catalog.loaders.engines.messages import CannotSplit

_PROGRAMS = ("llama-tokenize", "llama-cli", "llama-server")
_FILE_NAMES = ("libllama.so", "libllama.so.1", "libllama.so.0", "libllama.dylib", "llama.dll")
_LOGGED_ERROR = 4
_WORD = ctypes.sizeof(c_void_p)
_TEST_TOKENS = ("<unk>", "<s>", "</s>", "a")
_CANNOT_USE = "tokcat cannot use this build of llama.cpp, whose library"
_errors: list[str] = []


class _Parameters(ctypes.Structure):
    """Room for any `llama_model_params`. The library ignores what lies past its own fields."""

    _fields_ = (("words", c_void_p * 64),)


_SIGNATURES = {
    "llama_model_default_params": (_Parameters,),
    "llama_model_load_from_file": (c_void_p, c_char_p, _Parameters),
    "llama_model_free": (None, c_void_p),
    "llama_model_get_vocab": (c_void_p, c_void_p),
    "llama_log_set": (None, c_void_p, c_void_p),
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


def library_path() -> str | None:
    paths = (folder / name for folder in _folders() for name in _FILE_NAMES)
    return next((str(path) for path in paths if path.exists()), None) or find_library("llama")


@cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(library_path())


@cache
def function(name: str) -> Any:
    found = getattr(library(), name, None)
    if found is None:
        raise CannotSplit(f"{_CANNOT_USE} has no {name}. Install another build")
    found.restype, *arguments = _SIGNATURES[name]
    found.argtypes = arguments
    return found


def open_model(path: str) -> int:
    """Return a `llama_model` that has only its vocabulary. The caller frees it."""
    parameters = _vocabulary_only()
    _errors.clear()
    if model := function("llama_model_load_from_file")(os.fsencode(path), parameters):
        return int(model)
    raise ValueError(_errors[0].partition(": ")[2] if _errors else "it gives no reason")


def tokenize(vocabulary: int, text: str, special: bool) -> list[int]:
    data = text.encode()
    room = len(data) + 8
    while True:
        ids = (c_int32 * room)()
        size = function("llama_tokenize")(vocabulary, data, len(data), ids, room, special, True)
        if size >= 0:
            return ids[:size]
        room = -size


@ctypes.CFUNCTYPE(None, c_int32, c_char_p, c_void_p)  # type: ignore[untyped-decorator]
def _log(level: int, text: bytes, _: object) -> None:
    if level == _LOGGED_ERROR:
        _errors.append(text.decode(errors="replace"))


@cache
def _vocabulary_only() -> _Parameters:
    """Return the defaults, with the one flag set that makes a file without weights load."""
    function("llama_log_set")(_log, None)
    defaults = bytes(function("llama_model_default_params")())
    # A worker loads from the splitter's scratch folder, which is removed even after a crash.
    with tempfile.TemporaryDirectory(dir=".") as folder:
        path = Path(folder, "test.gguf")
        path.write_bytes(_test_file())
        for at in _flags_that_are_off(defaults):
            tried = _Parameters.from_buffer_copy(defaults[:at] + b"\1" + defaults[at + 1 :])
            if _passes_test(path, tried):
                return tried
    raise CannotSplit(f"{_CANNOT_USE} fails on a test vocabulary. Install another build")


def _flags_that_are_off(defaults: bytes) -> Iterator[int]:
    """Yield the places of the bytes that may be `vocab_only`.

    llama.cpp keeps its flags together, after its pointers, which are null by default. A word of
    zeros may be one of those pointers, so only the first word with a flag that is on is tried.
    """
    words = [defaults[at : at + _WORD] for at in range(0, len(defaults), _WORD)]
    # The struct also starts with null pointers, which numbers follow.
    after_pointers = re.search(rb"\x01\0\0+\x01", bytes(map(any, words)))
    if after_pointers:
        index = after_pointers.end() - 1
        # The padding after the last flag may hold anything.
        flags = re.split(rb"[^\0\x01]", words[index])[0]
        if any(flags):
            yield from (index * _WORD + at for at, is_on in enumerate(flags) if not is_on)


def _passes_test(path: Path, parameters: _Parameters) -> bool:
    model = function("llama_model_load_from_file")(os.fsencode(path), parameters)
    if not model:
        return False
    try:
        vocabulary = function("llama_model_get_vocab")(model)
        return tokenize(vocabulary, "a", False) == [_TEST_TOKENS.index("a")]
    finally:
        function("llama_model_free")(model)


def _test_file() -> bytes:
    """Return a GGUF file that has a vocabulary and no tensors."""
    flag, string, array = 7, 8, 9

    def text(value: str) -> bytes:
        return struct.pack("=Q", len(value)) + value.encode()

    tokens = struct.pack("=IQ", string, len(_TEST_TOKENS)) + b"".join(map(text, _TEST_TOKENS))
    keys = (
        ("general.architecture", string, text("llama")),
        ("tokenizer.ggml.model", string, text("llama")),
        ("tokenizer.ggml.tokens", array, tokens),
        ("tokenizer.ggml.add_space_prefix", flag, b"\0"),
    )
    data = b"GGUF" + struct.pack("=IQQ", 3, 0, len(keys))
    data += b"".join(text(key) + struct.pack("=I", kind) + value for key, kind, value in keys)
    return data + bytes(-len(data) % 32)
