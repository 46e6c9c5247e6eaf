"""Logs in to a server a few at a time, however many processes read from it.

fsspec's back ends for sftp, ftp and the like log in once for each thread. OpenSSH by default
starts to drop connections once ten are waiting to log in.
"""

import getpass
import logging
import os
import random
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from ftplib import error_temp
from typing import Any

from filelock import FileLock
from xxhash import xxh3_64_hexdigest

from catalog.errors import SourceError

_AT_ONCE = 4
_TURN_SECONDS = 60
_PAUSES_BEFORE_RETRY = (0.25, 1.0, 4.0)
_FTP_IS_BUSY = "421"
_TURNED_AWAY = "the server turns logins away: try again later, or with fewer --jobs"

_this_thread = threading.local()
# Without a handler, Python prints the traceback that paramiko logs for a dropped connection.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


def logged_in(server: str, connect: Callable[[], Any]) -> Any:
    """Return a file system. `connect` logs in the first time that a thread calls it."""
    known = vars(_this_thread).setdefault("servers", set())
    if (os.getpid(), server) in known:
        return connect()
    # Other machines and users log in too, and no lock holds them back.
    for pause in (0, *_PAUSES_BEFORE_RETRY):
        time.sleep(pause * random.uniform(0.5, 1.5))
        try:
            with _turn(server):
                system = connect()
        except Exception as error:
            if not _is_turned_away(error):
                raise
        else:
            known.add((os.getpid(), server))
            return system
    raise SourceError(_TURNED_AWAY)


@contextmanager
def _turn(server: str) -> Iterator[None]:
    """Hold one of the server's locks. If that fails or takes too long, go on without it."""
    with ExitStack() as held:
        with suppress(OSError, KeyError, NotImplementedError):
            digest = xxh3_64_hexdigest(ascii((getpass.getuser(), server)).encode())
            name = f"tokcat-login-{digest}-{random.randrange(_AT_ONCE)}.lock"
            held.enter_context(FileLock(os.path.join(tempfile.gettempdir(), name), _TURN_SECONDS))
        yield


def _is_turned_away(error: BaseException) -> bool:
    """Whether the server hung up or is full. To repeat a wrong password could lock the account."""
    if type(error).__name__ == "SSHException" and error.__context__:
        error = error.__context__  # paramiko wraps what kept it from reading the server's greeting.
    if isinstance(error, error_temp):
        return str(error).startswith(_FTP_IS_BUSY)
    return isinstance(error, ConnectionResetError | ConnectionAbortedError | EOFError)
