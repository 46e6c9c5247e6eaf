"""An fsspec back end that logs in for each instance, and writes down when it does."""

import os
import time

from fsspec.implementations.local import LocalFileSystem


class LoginFileSystem(LocalFileSystem):
    protocol = "login"

    def __init__(self, **options):
        _record("+")
        time.sleep(0.2)
        _record("-")
        super().__init__(**options)

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("login://"))


def _record(mark):
    with open(os.environ["LOGINS"], "a") as log:
        log.write(mark)
