"""Whole messages over a pipe between ingest and its own workers."""

from contextlib import suppress
from typing import IO

_LENGTH_BYTES = 8
_BUFFER_BYTES = 1 << 20


def widen(pipe: IO[bytes]) -> None:
    """A vocabulary is megabytes, and with the usual buffer both ends wake for every 64 kB."""
    with suppress(ImportError, AttributeError, OSError):
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _BUFFER_BYTES)


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    return _read(pipe, int.from_bytes(_read(pipe, _LENGTH_BYTES)))


def _read(pipe: IO[bytes], length: int) -> bytes:
    data = pipe.read(length)
    if len(data) < length:
        raise EOFError
    return data
