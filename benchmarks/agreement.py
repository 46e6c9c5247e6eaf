"""A time counts only if the answer was right."""

import reprlib
from collections.abc import Mapping
from typing import Any

_EXAMPLES = 5


class Disagreement(Exception):
    """tokcat's answer differs from a peer's, or from the generator's plan."""


def agree(what: str, ours: Mapping[Any, object], theirs: Mapping[Any, object]) -> None:
    if not theirs:
        raise Disagreement(f"{what}: there is nothing to compare")
    if ours == theirs:
        return
    missing = "(no entry)"
    pairs = {key: (ours.get(key, missing), theirs.get(key, missing)) for key in {**ours, **theirs}}
    examples = [
        f"{key}: {reprlib.repr(found)}, not {reprlib.repr(expected)}"
        for key, (found, expected) in pairs.items()
        if found != expected
    ]
    raise Disagreement(
        f"{what}: {len(examples):,} of {len(pairs):,} differ. " + "; ".join(examples[:_EXAMPLES])
    )
