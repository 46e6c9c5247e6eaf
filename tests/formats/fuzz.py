"""Damages sound files at random and reads them: python -m tests.formats.fuzz SECONDS [SEED]."""

import json
import pickle
import random
import sys
import time

from catalog.formats.recognise import NotATokenizerFile
from tests.formats.samples import FILES, JSON_FILES, read

FRAGMENTS = [
    *(bytes([byte]) for byte in b'{}[]",:\\|#\n\r\0\x1a\x80\xff-. '),
    *(b"//", b"/*", b"```\n", b"NaN", b"null", b"1e999", b"\\ud800", b"\xef\xbb\xbf", b"\xff\xfe"),
    *(b"\xff" * 8, bytes(8), b"9" * 5000, b"[" * 2000, b'"model": {', b"\x09\0\0\0"),
]
VALUES = [
    *(None, True, -1, 0, 1.5, 2**32, 10**40, float("nan"), "", "7", "\ud800", "\0"),
    *([], [[]], [None], ["a", "b"], {}, {"": {}}, {"content": 1}, {"__float__": []}),
]


def damage_bytes(data, chance):
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(len(data) + 1)
        copied = data[chance.randrange(len(data) + 1) :][:40]
        inserted = chance.choice([b"", copied, chance.randbytes(1), chance.choice(FRAGMENTS)])
        removed = chance.choice([0, 1, len(inserted), len(inserted), 20, len(data)])
        data = data[:at] + inserted + data[at + removed :]
    return data


def damage_value(value, chance):
    """A copy with one value, at any depth, replaced by one of another type."""
    if not (value and isinstance(value, dict | list)) or chance.random() < 0.15:
        return chance.choice(VALUES)
    copy = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = damage_value(value[key], chance)
    return copy


def damaged(name, chance):
    if name in JSON_FILES and chance.random() < 0.5:
        return json.dumps(damage_value(JSON_FILES[name], chance)).encode()
    return damage_bytes(FILES[name], chance)


def check(usual_name, data):
    """Any bytes give a document that can be stored, or a problem that can be printed."""
    try:
        file = read(usual_name, data)
    except NotATokenizerFile as error:
        assert str(error).isprintable()
        return
    if file.document is None:
        assert file.problem and file.problem.isprintable() and len(file.problem) < 1000
    else:
        assert file.problem is None
        json.dumps(file.document.values, ensure_ascii=False).encode()
        pickle.dumps(file)


def fuzz(name, seed):
    data = damaged(name, random.Random(seed))
    try:
        check(name, data)
        check(None, data)
    except Exception as error:
        error.add_note(f"To repeat: fuzz({name!r}, {seed})")
        raise


def main(seconds, first_seed=0):
    deadline, seed = time.monotonic() + seconds, first_seed
    while time.monotonic() < deadline:
        for name in FILES:
            fuzz(name, seed)
        seed += 1
    print(f"{(seed - first_seed) * len(FILES):,} damaged files, no failure")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
