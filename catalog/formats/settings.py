"""Turns the top-level keys of a file into the JSON text that the catalog stores."""

import math
from collections.abc import Mapping
from typing import Any

import msgspec

from catalog.core.documents import AddedTokens, File
from catalog.core.tokenizer import Tokenizer

_encode_lines = msgspec.json.Encoder().encode_lines


def settings_of(file: File, tokenizer: Tokenizer) -> tuple[tuple[str, str], ...]:
    if file.document is None:
        return ()
    values: Mapping[str, Any] = file.document.values
    if isinstance(file.document, AddedTokens):
        # Entries that loading ignores or overrules would otherwise be stored nowhere.
        loaded = tokenizer.listed_ids()
        values = {t.content: t.id for t in file.document.tokens if loaded.get(t.content) != t.id}
    written = list(values.values())
    lines = _encode_lines(written)
    # The encoder also writes null for a number that is not finite.
    if lines.count(b"null") > written.count(None):
        lines = _encode_lines(list(map(_spell_non_finite, written)))
    return tuple(zip(values, lines.decode().split("\n")[:-1], strict=True))


def _spell_non_finite(value: object) -> object:
    """Write infinity as 9e999, which SQLite reads as such, and NaN as a word. JSON has neither."""
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else msgspec.Raw(b"9e999" if value > 0 else b"-9e999")
    if isinstance(value, dict):
        return {key: _spell_non_finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_spell_non_finite(item) for item in value]
    return value
