"""Makes untrusted text, and long lists of it, safe to put into messages."""

import os
import re
import shlex
import unicodedata
from collections.abc import Iterable, Sequence

Span = tuple[int, int]
"""The start and end of a part of a text, or of a list of its tokens."""

_NUMBERED = re.compile(r"(\d{1,18})(?=\D*$)")
# These surrogates stand for no undecodable byte. A file name on Windows may hold one.
_NO_BYTE = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")


def _spell(character: str) -> str:
    return character.encode("unicode_escape").decode()


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey or hide."""
    return (
        text if text.isprintable() else "".join(c if c.isprintable() else _spell(c) for c in text)
    )


def visible(token: str) -> str:
    """Show a token so that no two look alike: quoted and escaped unless it is plain."""
    hides_marks = not token.isascii() and _hides_marks(token)
    is_plain = token.isprintable() and " " not in token and not hides_marks
    if token and is_plain and not token.startswith('"'):
        return token
    inside = printable(token.replace("\\", "\\\\").replace('"', '\\"'))
    if hides_marks:
        inside = "".join(_spell(c) if _is_mark(c) else c for c in inside)
    return f'"{inside}"'


def _is_mark(character: str) -> bool:
    return unicodedata.category(character) in ("Mn", "Me")


def _hides_marks(token: str) -> bool:
    """Return whether a combining mark would be invisible, or attach to the text before it."""
    has_selector = any("\ufe00" <= character <= "\ufe0f" for character in token)
    return _is_mark(token[0]) or has_selector or not unicodedata.is_normalized("NFC", token)


def storable(path: str) -> str:
    """Return a file name as valid text, with bytes that are not UTF-8 written as \\xNN."""
    if path.isascii():
        return path
    path = _NO_BYTE.sub(lambda match: _spell(match[0]), path)
    return path.encode(errors="surrogateescape").decode(errors="backslashreplace")


def shell_word(text: str) -> str:
    """Quote a text for a shell. One with a line break or a control code needs bash's `$'…'`."""
    if text.isprintable():
        return shlex.quote(text)
    escaped = text.replace("\\", "\\\\").replace("'", "\\'")
    return "$'" + "".join(c if c.isprintable() else _spell_bytes(c) for c in escaped) + "'"


def _spell_bytes(character: str) -> str:
    """A shell reads `\\x85` as a byte, and `\\u2028` only in some locales."""
    return repr(os.fsencode(character))[2:-1]


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def natural_key(token: str) -> tuple[str, str, int, str]:
    """Return a key that sorts `<x_2>` before `<x_10>`."""
    if match := _NUMBERED.search(token):
        return token[: match.start()], token[match.end() :], int(match[1]), token
    return token, "", -1, token


def fold_runs(tokens: Iterable[str]) -> list[str]:
    """Show tokens in the order given, with three or more that count up or down as `first…last`."""
    runs: list[list[str]] = []
    previous, step = natural_key(""), 0
    for token in tokens:
        key = natural_key(token)
        change = key[2] - previous[2]
        alike = key[:2] == previous[:2] and min(key[2], previous[2]) >= 0
        if runs and alike and abs(change) == 1 and (len(runs[-1]) == 1 or change == step):
            runs[-1].append(token)
        else:
            runs.append([token])
        previous, step = key, change
    shown: list[str] = []
    for run in runs:
        shown += [f"{visible(run[0])}…{visible(run[-1])}"] if len(run) > 2 else map(visible, run)
    return shown


def first_few(items: Sequence[str], most: int = 3, total: int | None = None) -> str:
    """Join the first items, and say how many more there are."""
    more = (len(items) if total is None else total) - len(items[:most])
    return ", ".join(items[:most]) + (f" and {more:,} more" if more else "")
