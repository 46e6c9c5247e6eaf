"""The names and phrases that the sentences of `diff` and `compat` share."""

import re
from collections.abc import Iterable

from catalog.core.text import printable, visible
from catalog.core.tokenizer import LOADERS, TOKENIZERS, WRAPPING
from catalog.core.wording import joined
from catalog.records import Section

Names = tuple[str, str]
SECTIONS: dict[Section, str] = {
    "roles": "special tokens",
    "flags": "added tokens' flags",
    "merges": "BPE merges",
    "pipeline": "tokenization pipeline",
    "sizes": "sizes",
    "settings": "config settings",
    "declared_ids": "*_token_id settings",
}

_LONGEST_WHOLE_NAME = 32
_SEPARATOR = re.compile(r"[/\\]+")
# Such a folder does not say which model it holds, so the one above it is named too.
_SAYS_NOTHING = re.compile(
    r"(?:\w+_)?(?:tokenizer|model|adapter|checkpoint|result|output|snapshot|final|onnx)s?"
    r"(?:[-_.]\w+)?|[0-9a-f-]{32,}",
    re.IGNORECASE,
)
_KEYS_IN_WORDS = {
    WRAPPING: "ids added before and after a text",
    "loses the first, last merge": "whether the first and last merge are skipped",
    "not_in_other": "merges that the other lacks",
    "first_difference": "first merge that differs",
}


def short_names(a: str, b: str) -> Names:
    """Return two distinct names that are short enough for a sentence, and safe to print."""
    first, second = _shortened(a, b), _shortened(b, a)
    if first == second:
        first, second = a, b
    first, second = (visible(name) if " " in name else printable(name) for name in (first, second))
    return (first, second) if a != b else (f"{first} (first)", f"{second} (second)")


def _shortened(name: str, other: str) -> str:
    """Return the end of a long path, after the last folder that tells it from the other."""
    parts, others = (_SEPARATOR.split(each.rstrip("/\\")) for each in (name, other))
    if len(name) <= _LONGEST_WHOLE_NAME or len(parts) <= 2:
        return name
    kept = 1
    while kept < len(parts) and _SAYS_NOTHING.fullmatch(parts[-kept]):
        kept += 1
    telling = (n for n in range(kept, len(parts) + 1) if parts[-n:] != others[-n:])
    start = kept if name == other else next(telling, len(parts))
    tail = parts[-start:]
    return "/".join(tail if len(tail) <= 3 else [tail[0], "…", tail[-1]])


def quoted(token: str | None) -> str:
    """Quote a token, since one such as `in` would read as a word of the sentence."""
    shown = visible(token or "")
    return shown if shown.startswith(('"', "<", "[")) else f'"{shown}"'


def unknown_tokens(models: Iterable[tuple[str, str | None]]) -> str:
    """Say that some models are known only in part. Each comes with its `why_incomplete`."""
    return " ".join(
        f"Not all tokens of {name} are known{f': {printable(why)}' if why else ''}."
        for name, why in models
    )


def why_stale(name: str) -> str:
    return f"A file of {name} was unreadable at the last ingest, so only older facts are known."


def libraries(loaders: Iterable[str], before: str = "") -> str:
    """Name the loaders that are libraries, after `before`. The others are kinds of file."""
    known = (
        f"the {each} library" if each == TOKENIZERS else each for each in loaders if each in LOADERS
    )
    return before + joined(names) if (names := list(known)) else ""


def key_in_words(key: str) -> str:
    """Spell out a key that is ours, and not one of a file. Its loaders may follow it."""
    for ours, words in _KEYS_IN_WORDS.items():
        if key == ours or key.startswith(f"{ours} in "):
            return words + key.removeprefix(ours)
    return printable(key)
