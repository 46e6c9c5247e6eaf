"""Lets a list stand for one parameter after `in`, which SQLite's driver does not."""

import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

Parameters = Mapping[str, Any] | Sequence[Any]

_LISTS = (list, tuple, set, frozenset, range)
_QUOTED = r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*\]|--.*|/\*(?s:.*?)\*/"""
_PLACE = re.compile(
    rf"{_QUOTED}|(?P<in>\bin\s*(?P<open>\(\s*)?)?(?P<place>\?|[:@$]\w+)(?(open)(?P<close>\s*\))?)",
    re.IGNORECASE,
)


def with_lists_spread(query: str, parameters: Parameters) -> tuple[str, Parameters]:
    """Return the query and its parameters with a placeholder for each item of each list."""
    by_name = isinstance(parameters, Mapping)
    given: dict[Any, Any] = dict(
        parameters.items() if isinstance(parameters, Mapping) else enumerate(parameters)
    )
    if not any(isinstance(value, _LISTS) for value in given.values()):
        return query, parameters
    positions = count()
    spread: dict[Any, list[Any]] = {}

    def spread_out(match: re.Match[str]) -> str:
        if not match["place"]:
            return match[0]
        key = match["place"][1:] if by_name else next(positions)
        stands_alone = match["in"] and bool(match["open"]) == bool(match["close"])
        if not (stands_alone and isinstance(given.get(key), _LISTS)):
            return match[0]
        spread[key] = list(given[key])
        places = (f":{key}__{at}" if by_name else "?" for at in range(len(spread[key])))
        return f"in ({', '.join(places)})"

    query = _PLACE.sub(spread_out, query)
    if not by_name:
        return query, [item for key, value in given.items() for item in spread.get(key, [value])]
    items = {f"{key}__{at}": item for key in spread for at, item in enumerate(spread[key])}
    return query, given | items
