"""Gives one end of a `multiprocessing.Pipe` to a plain subprocess.

The subprocess has its own process group, so Ctrl-C reaches only the parent, which then stops it.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import connection
from typing import Any

if sys.platform == "win32":

    def start_with_end(handle: int, command: list[str], **options: Any) -> subprocess.Popen[bytes]:
        os.set_handle_inheritable(handle, True)
        inherit = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]})
        return subprocess.Popen(
            [*command, str(handle)],
            stdin=subprocess.DEVNULL,
            startupinfo=inherit,
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
            **options,
        )

    def given_end() -> connection.PipeConnection:
        end = connection.PipeConnection(int(sys.argv[-1]))
        _say_ready(end.send_bytes)
        return end

else:

    def start_with_end(handle: int, command: list[str], **options: Any) -> subprocess.Popen[bytes]:
        # Not by `pass_fds`: in a daemon the number may be that of a standard stream.
        return subprocess.Popen(command, stdin=handle, process_group=0, **options)

    def given_end() -> connection.Connection:
        end = connection.Connection(sys.stdin.fileno())
        _say_ready(end.send_bytes)
        return end


def _say_ready(send: Callable[[bytes], None]) -> None:
    with suppress(OSError):  # If the parent has gone, the first read says so.
        send(b"ready")
