"""Judges regular expressions as transformers does, by the Oniguruma inside tokenizers 0.x.

tokenizers 1.x has another engine, so beside it Oniguruma comes from onigurumacffi. A test holds
the two to the same verdicts.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from catalog.errors import CatalogError

_SAMPLE = "the"
_BYTE = r"\\x[0-9a-fA-F]{2}|\\[23][0-7]{2}"
# These are a run of bytes, any other escape, and the two ends of a class.
_PARTS = re.compile(rf"(?P<bytes>(?:{_BYTE})+)|\\.|\[\^?\]?|\]", re.DOTALL)
_ESCAPED_BYTE = 0xDC00


def is_pattern(value: object) -> bool:
    return isinstance(value, str) and _compiled(value) is not None


def matches_empty_start(pattern: str) -> bool:
    """Return whether the first match in a word is no characters, at its start."""
    ask = _compiled(pattern)
    return ask is not None and ask()


@lru_cache(256)
def _compiled(pattern: str) -> Callable[[], bool] | None:
    """Return what answers `matches_empty_start`, or None if the pattern is invalid."""
    import tokenizers

    if tokenizers.__version__.startswith("0."):
        return _by_tokenizers(pattern)
    return _by_oniguruma(pattern)


def _by_tokenizers(pattern: str) -> Callable[[], bool] | None:
    from tokenizers import Regex
    from tokenizers.normalizers import Replace

    try:
        step = Replace(Regex(pattern), "\0")
    except MemoryError:
        raise
    except Exception:  # The library raises no narrower type.
        return None
    return lambda: bool(step.normalize_str(_SAMPLE).startswith("\0" + _SAMPLE[0]))


def _by_oniguruma(pattern: str) -> Callable[[], bool] | None:
    try:
        import onigurumacffi
    except ImportError as error:
        raise CatalogError(
            "tokenizers 1.x cannot tell which patterns transformers takes. "
            "Run: pip install 'tokenizers<1', or pip install onigurumacffi"
        ) from error

    try:
        compiled = onigurumacffi.compile(_for_newer_oniguruma(pattern))
    except (onigurumacffi.OnigError, UnicodeError):
        return None

    def ask() -> bool:
        try:
            found = compiled.search(_SAMPLE)
        except onigurumacffi.OnigError:  # The search has gone over its limit of steps.
            return False
        return found is not None and found.span() == (0, 0)

    return ask


def _for_newer_oniguruma(pattern: str) -> str:
    r"""Rewrite what the older Oniguruma in tokenizers reads differently.

    To it, `\pL` is two letters. It also takes a byte that starts no character, as in `[\x7f-\x9f]`,
    though outside a class only from 0xF5 on.
    """
    depth = 0

    def written(part: re.Match[str]) -> str:
        nonlocal depth
        if part[0] in (r"\p", r"\P") and not pattern.startswith("{", part.end()):
            return rf"\x{{{ord(part[0][1]):x}}}"
        if not part["bytes"]:
            depth = max(depth + part[0].startswith("[") - (part[0] == "]"), 0)
            return part[0]
        escapes = part[0].split("\\")[1:]
        data = bytes(int(each[1:], 16) if each[0] == "x" else int(each, 8) for each in escapes)
        codes = [ord(each) for each in data.decode(errors="surrogateescape")]
        return "".join(map(escape, codes))

    def escape(code: int) -> str:
        byte = code - _ESCAPED_BYTE
        if not 0x80 <= byte <= 0xFF:
            return rf"\x{{{code:x}}}"
        return rf"\x{{{byte:x}}}" if byte >= 0xF5 or (depth and byte < 0xC0) else rf"\x{byte:x}"

    return _PARTS.sub(written, pattern)
