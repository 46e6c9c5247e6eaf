"""The phrases that findings share, and the digest that stands for their facts."""

import hashlib
import json
from collections.abc import Iterable, Sequence

from catalog.core.text import first_few, fold_runs, printable, visible

_LONGEST_SHOWN = 100


def _clip(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


def shown(token: str) -> str:
    return visible(_clip(token))


def quoted_token(token: str) -> str:
    """Show a token in a sentence, in quotes if it could be taken for a word or a sign of it."""
    text = shown(token)
    return text if text.startswith(('"', "<", "[")) and text[1:] else f'"{text}"'


def shown_tokens(tokens: Sequence[str], total: int | None = None) -> str:
    """List tokens briefly, however many there are. Give `total` if these are only some."""
    total = total or len(tokens)
    if total == len(tokens) and len(runs := fold_runs(map(_clip, tokens))) <= 3:
        return ", ".join(runs)
    return first_few([shown(token) for token in tokens[:3]], total=total)


def quoted_message(message: str) -> str:
    """Make a library's message safe to print. It may repeat any text of the file."""
    return printable(_clip(message.partition(". ")[0])).rstrip(".")


def as_json(value: object) -> str:
    """Write a value as it would be typed into a config."""
    return printable(_clip(json.dumps(value, ensure_ascii=False)))


def shown_ids(ids: Sequence[int]) -> str:
    return as_json(ids[0] if len(ids) == 1 else ids)


def joined(items: Iterable[str]) -> str:
    """Join the distinct items as "a, b and c"."""
    *others, last = map(printable, dict.fromkeys(items))
    return f"{', '.join(others)} and {last}" if others else last


def agree(count: int, singular: str, plural: str) -> str:
    return singular if count == 1 else plural


def evidence(*facts: object) -> str:
    """Return a digest of JSON data. Baselines hold it, so one fault must always give the same."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]
