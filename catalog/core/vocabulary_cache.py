"""Caches work on whole vocabularies, so that it is done once however many models share them."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import ParamSpec, TypeVar

from catalog.core.vocabulary import Merges, Vocabulary

P = ParamSpec("P")
T = TypeVar("T")
_MOST_REMEMBERED = 10_000


def once_per_vocabulary(work: Callable[P, T]) -> Callable[P, T]:
    """Cache a function by fingerprint. Unlike `lru_cache`, this keeps no vocabulary in memory."""
    results: dict[object, T] = {}

    @wraps(work)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        values = (*args, *kwargs.items())
        key = tuple(v.fingerprint if isinstance(v, Vocabulary | Merges) else v for v in values)
        # Another thread may clear the results at any moment.
        with suppress(KeyError):
            return results[key]
        if len(results) >= _MOST_REMEMBERED:
            results.clear()
        result = results[key] = work(*args, **kwargs)
        return result

    return remembering
