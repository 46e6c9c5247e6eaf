"""Writes untrusted text so that GitHub's Markdown shows it as text.

Backslashes do not stop GitHub from making links of @names, #numbers, addresses and commit hashes,
or from drawing :emoji: and $math$. A code span does, so every word that is not plain goes into one.
"""

import re

from catalog.core.text import printable

_LONGEST = 2_000
# A command, a quoted token or a list is one word, although it has spaces.
_WORD = re.compile(
    r"""(?P<open>\()?
    (?: `(?P<command>(?:tokcat\ |gguf-|--\w|\|\ )[^`]*)`
      | (?P<word> "(?:[^"\\]|\\.)*" | \[[^][]*,\ [^][]*\] | [^ ]+? ) )
    (?P<close>\)?[,.;:]?) (?=\ |$)""",
    re.VERBOSE,
)
_PLAIN = re.compile(
    r"(?![a-fA-F]{7})[A-Za-z]+(?:['-][A-Za-z]+)*'?|[0-9]{1,6}|[0-9]{1,3}(,[0-9]{3})+"
)


def code(text: str) -> str:
    """Return a code span. It is not for a table's cell, which a `|` would end."""
    text = _clipped(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    # Markdown takes one space off each end, if both have one and there is more than spaces.
    padding = " " * (not text or (bool(text.strip(" ")) and (text[0] in "` " or text[-1] in "` ")))
    return f"{fence}{padding}{text}{padding}{fence}"


def sentence(text: str) -> str:
    """Return a text with its tokens, names and keys in code spans. It must not start a line."""
    return " ".join(_word(match) for match in _WORD.finditer(_clipped(text)))


def _word(match: re.Match[str]) -> str:
    word = match["command"] or match["word"]
    return f"{match['open'] or ''}{word if _PLAIN.fullmatch(word) else code(word)}{match['close']}"


def _clipped(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _LONGEST + 1 else f"{text[:_LONGEST]}…"
