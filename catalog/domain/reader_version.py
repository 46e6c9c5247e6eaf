"""Tells one way of reading files from another, so that an upgrade reads them again."""

from functools import cache
from pathlib import Path

import xxhash

_PACKAGES_THAT_READ = ("domain", "formats", "resolve", "checks", "reading")


@cache
def reader_version() -> bytes:
    """A digest of the code that reads. Unlike a number, nobody can forget to raise it."""
    root = Path(__file__).parent.parent
    digest = xxhash.xxh3_64()
    for package in _PACKAGES_THAT_READ:
        for path in sorted((root / package).rglob("*.*")):
            if path.parent.name != "__pycache__":
                digest.update(path.read_bytes())
    return digest.digest()
