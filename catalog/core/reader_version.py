"""Identifies the code that reads models, so that an upgrade makes ingest read them again.

Each version is a digest of source files. Unlike a number, nobody can forget to raise it.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import xxhash

_CODE_THAT_DECODES = ("core/*.py", "formats/**/*.*")
_CODE_THAT_CHECKS = (
    *("sources/**/*.*", "loaders/**/*.*", "checks/**/*.*"),
    *("compare/**/*.*", "core/workers/*.py", "db/packing.py"),
)
# These decide whether a pattern is valid, whether a template parses, and what it writes.
_LIBRARIES_THAT_CHECK = ("tokenizers", "onigurumacffi", "jinja2", "minijinja")


@cache
def decoder_version() -> bytes:
    """Return 8 bytes that identify the code which decodes a file into a vocabulary."""
    return xxhash.xxh3_64_digest(_code(_CODE_THAT_DECODES))


@cache
def reader_version() -> bytes:
    """Return 8 bytes that identify all the code which turns a model's files into its rows."""
    from importlib import metadata

    installed = filter(find_spec, _LIBRARIES_THAT_CHECK)
    libraries = " ".join(map(metadata.version, installed)).encode()
    return xxhash.xxh3_64_digest(decoder_version() + libraries + _code(_CODE_THAT_CHECKS))


@cache
def release() -> str:
    """Return a digest of all the code, which an executor's workers must share with their caller."""
    return xxhash.xxh3_64_hexdigest(reader_version() + _code(("**/*.py",)))


def _code(patterns: tuple[str, ...]) -> bytes:
    root = Path(__file__).parent.parent
    files = sorted(path for pattern in patterns for path in root.glob(pattern))
    return b"".join(path.read_bytes() for path in files if path.suffix in (".py", ".json"))
