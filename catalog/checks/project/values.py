"""Finds the value under a finding's key, which tells an accepted fault from a later one there."""

import json
from collections.abc import Iterable, Mapping

from catalog.core.model import Diagnostic, Model
from catalog.core.text import counted

Values = Mapping[tuple[str | None, str | None], object]
"""The values that findings are about, by file and key."""

_LISTS_OF_TOKENS = ("added_tokens", "added_tokens_decoder", "model.vocab", "tokenizer.ggml.tokens")
# A long value, such as a chat template, changes for many reasons that have no bearing on a finding.
_LONGEST = 80


def values_in(model: Model, found: Iterable[Diagnostic]) -> Values:
    settings = {(file.name, key): text for file in model.files for key, text in file.settings}
    return short_values(found, settings, model.tokenizer.vocab_size)


def short_values(
    found: Iterable[Diagnostic], settings: Mapping[tuple[str, str], str], vocab_size: int | None
) -> Values:
    """Return the findings' values. `settings` has the JSON text of each file's top-level keys."""
    values: dict[tuple[str | None, str | None], object] = {}
    for file, key in ((f.file, f.key) for f in found if f.file and f.key):
        if key in _LISTS_OF_TOKENS:
            values[file, key] = vocab_size and counted(vocab_size, "token")
        elif text := settings.get((file, key)) or _nested(settings, file, key):
            values[file, key] = json.loads(text) if len(text) <= _LONGEST else None
    return values


def _nested(settings: Mapping[tuple[str, str], str], file: str, key: str) -> str | None:
    top, *below = key.split(".")
    value = json.loads(settings.get((file, top), "null"))
    for part in below:
        value = value.get(part) if isinstance(value, dict) else None
    return None if value is None else json.dumps(value)
