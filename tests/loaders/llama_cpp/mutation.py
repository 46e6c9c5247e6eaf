"""Compares the catalog's verdicts on edited GGUF files with what llama.cpp does."""

from collections import Counter
from functools import cache
from random import Random

from catalog import Catalog, CatalogError
from tests.loaders.llama_cpp.edits import edits_of
from tests.loaders.llama_cpp.files import SOUND, write
from tests.loaders.llama_cpp.referee import encode

_PLAIN = "abc  a b A 12 121212 1bc, it's\n\n  é 😀 cab\t" + "".join(map(chr, range(1, 0x100)))
_PLAIN += "".join(chr(n) for n in (*range(0x100, 0x800, 0x40), *range(0x800, 0xD800, 0x800)))
_PLAIN += "".join(chr(n) for n in (0xE000, 0xF000, *range(0x10000, 0x110000, 0x10000)))
_MODES = ((), ("--no-parse-special",))


def _probe(tokens):
    marked = [token for token in tokens if token[:1] in ("<", "[") and token[1:3] != "0x"]
    return _PLAIN + "".join(f" a {token} b{token}c" for token in marked)


def _encodings(path, text, *options):
    return [encode(path, text, *mode, *options).ids for mode in _MODES]


_encodings_of_sound = cache(_encodings)


def _verdict(compare, *paths):
    try:
        return compare(*paths).verdict
    except CatalogError:
        return "refused"


def _claims(catalog, keys, sound, edit, edited):
    """Each claim that the edit puts to the test, and whether it held."""
    text = _probe(keys["tokens"])
    ids = _encodings(edited, text)
    if None in ids:
        yield "unusable is an error", any(f.severity == "error" for f in catalog.check(edited))
    else:
        alarms = [f for f in catalog.check(edited, select="gguf-unusable") if _is_sure(f)]
        yield "usable is not called unusable", not alarms
    diff, compat = (_verdict(each, sound, edited) for each in (catalog.diff, catalog.compat))
    alike = ids == _encodings_of_sound(sound, text)
    if diff == "identical":
        yield "identical holds", alike
    if compat == "yes" and None not in ids:
        yield "yes holds", alike or _split_alike(keys, sound, edit, edited)
    if edit.harmless:
        yield "harmless gets no no", alike and compat != "no"


def _split_alike(keys, sound, edit, edited):
    """Bos and eos aside, on a text with no token that only one file has."""
    apart = set(keys["tokens"]) ^ set(edit.keys["tokens"])
    text = _probe([token for token in keys["tokens"] if token not in apart])
    for token in sorted(apart):
        text = text.replace(token, "")
    return _encodings(edited, text, "--no-bos") == _encodings_of_sound(sound, text, "--no-bos")


def _is_sure(finding):
    """Whether it says that every build fails to load the file."""
    return finding.message.endswith(("so llama.cpp refuses the file.", "aborts while loading."))


def run(kind, folder, seed, count=None):
    """How often each claim was tested, and the edits that disprove one."""
    random, keys = Random(f"{kind} {seed}"), SOUND[kind]
    edits = list(edits_of(keys, random))
    if count is not None:
        edits = [random.choice([e for e in edits if e.harmless]), *random.sample(edits, count)]
    sound = write(folder / f"{kind}.gguf", keys)
    tested, faults = Counter(edits=len(edits)), []
    with Catalog(folder / "unused.db") as catalog:
        for number, edit in enumerate(edits):
            edited = write(folder / f"{kind}-{number}.gguf", edit.keys, edit.again)
            for claim, held in _claims(catalog, keys, sound, edit, edited):
                tested[claim] += 1
                if not held:
                    faults.append((claim, f"{kind}: {edit.description}"))
    return tested, faults
