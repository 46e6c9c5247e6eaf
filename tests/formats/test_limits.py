"""Past each limit comes a clear refusal, in a process whose memory and CPU time are capped."""

import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from catalog.core import limits
from tests.builders import sentencepiece
from tests.formats.samples import PIECES, as_bytes, document, gguf, problem, tekken

ROOT = Path(__file__).parents[2]
HUGE = 100 * 10**9
READ_UNDER_CAP = """
import os, resource, sys
from catalog.core.candidate import SourceFile
from catalog.formats.read import read_file

class NoCache:
    def fetch(self, label, raw, decode):
        return decode()

path = sys.argv[1]
name = os.path.basename(path)
resource.setrlimit(resource.RLIMIT_AS, (400_000_000, 400_000_000))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
with open(path, "rb") as stream:
    source = SourceFile(name, name, path, os.path.getsize(path))
    try:
        print(read_file(source, stream, NoCache()).problem)
    except OSError as error:
        print(error.strerror)
"""


def nested(depth):
    return '{"a": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


def gguf_with(last_value):
    """A GGUF whose only value is the given type and bytes."""
    return gguf({"a": 1})[:-8] + last_value


def too_many(entry):
    return entry * (limits.TOKEN_COUNT + 5)


# Each case: the file's name, what makes its start, its size if larger, and the refusal.
CASES = {
    "file": ("tokenizer.json", lambda: "{", limits.FILE_BYTES + 1, "limit of 256 MB"),
    "depth": ("config.json", lambda: nested(500_000), 0, "limit of 100 levels"),
    "depth, skipped": ("tokenizer.json", lambda: nested(500_000), 0, "limit of 100 levels"),
    "depth, repaired": ("config.json", lambda: "//\n" + nested(500_000), 0, "limit of 100 levels"),
    "items": (
        "config.json",
        lambda: '{"a": [' + "[]," * limits.JSON_ITEMS + "0]}",
        0,
        "limit of 8,000,000 JSON items",
    ),
    "digits": ("config.json", lambda: '{"a": ' + "9" * 10**7 + "}", 0, "limit of 4,300 digits"),
    "id": ("vocab.json", lambda: {"a": limits.HIGHEST_ID + 1}, 0, "0 to 4,294,967,295"),
    "lines": ("vocab.txt", lambda: too_many("a\n"), 0, "limit of 2,000,000 lines"),
    "unigram": (
        "tokenizer.json",
        lambda: '{"model": {"vocab": [' + too_many('["a",0],') + '["a",0]]}}',
        0,
        "limit of 2,000,000 tokens",
    ),
    "pieces": (
        "tokenizer.model",
        lambda: too_many(sentencepiece(["a"])[:10]) + sentencepiece(PIECES),
        0,
        "limit of 2,000,000 tokens",
    ),
    "empty pieces": ("tokenizer.model", lambda: b"\n\0" * 20_000_000, 0, "of 2,000,000 tokens"),
    "slots": ("tekken.json", lambda: tekken([], 5, 10**9), 0, "limit of 2,000,000 tokens"),
    "template": ("chat_template.jinja", lambda: "a" * 1_000_001, 0, "limit of 1 MB"),
    "safetensors": ("a.safetensors", lambda: struct.pack("<Q", 10**10) + b"{", HUGE, "of 100 MB"),
    "gguf header": ("a.gguf", lambda: gguf_with(struct.pack("<IQ", 8, 10**10)), HUGE, "of 256 MB"),
    "gguf array": (
        "a.gguf",
        lambda: gguf_with(struct.pack("<IIQ", 9, 8, 10**10)),
        HUGE,
        "limit of 2,000,000 items",
    ),
    "gguf keys": ("a.gguf", lambda: gguf({})[:-8] + b"\xff" * 8, HUGE, "limit of 100,000 keys"),
    "gguf depth": (
        "a.gguf",
        lambda: gguf_with(struct.pack("<I", 9) + struct.pack("<IQ", 9, 1) * 5000),
        HUGE,
        "limit of 100 levels",
    ),
    "memory": ("vocab.txt", lambda: "😀", limits.FILE_BYTES, "not enough memory"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and RLIMIT_AS")
@pytest.mark.parametrize("case", CASES)
def test_a_file_past_a_limit_is_refused_under_a_cap(tmp_path, case):
    name, make, size, refusal = CASES[case]
    path = tmp_path / name
    with path.open("wb") as file:
        file.truncate(max(file.write(as_bytes(make())), size))
    command = [sys.executable, "-c", READ_UNDER_CAP, path]
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)
    path.unlink()
    assert refusal in result.stdout, result.stderr


def test_a_file_at_a_limit_is_read():
    assert document("config.json", nested(limits.JSON_DEPTH)).values
    assert "100 levels" in problem("config.json", nested(limits.JSON_DEPTH + 1))
    assert document("vocab.json", {"a": limits.HIGHEST_ID}).vocabulary.end == 2**32
    digits = "9" * limits.NUMBER_DIGITS
    assert document("config.json", f'{{"a": {digits}}}').values == {"a": int(digits)}


def test_the_manual_states_every_limit():
    page = (ROOT / "docs" / "files.md").read_text(encoding="utf-8")
    stated = {
        name: int(number.replace(",", "")) * (limits.MEGABYTE if unit else 1)
        for number, unit, name in re.findall(r"\| ([\d,]+)( MB)? \| `(\w+)` \|", page)
    }
    assert stated == {
        n: v
        for n, v in vars(limits).items()
        if n.isupper() and n != "SQLITE_INTEGERS" and n != "MEGABYTE"
    }
