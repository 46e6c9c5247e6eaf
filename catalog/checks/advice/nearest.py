"""The token that a misspelt one was meant to be."""

import difflib
import re
from functools import lru_cache

from catalog.core.tokenizer import APPENDED, Tokenizer

# Control tokens are added ones or sit at either end of the base vocabulary, so the search can
# leave out the rest, and cost the same for any size.
_AT_EACH_END = 300
_MOST_LISTED = 2_000
_LONGEST = 100
_LEAST_LIKENESS = 0.75
_DECORATION = re.compile(r"[\W_]+|(?<!\d)0+(?=\d)")


def _bare(token: str) -> str:
    """Strip case, brackets and leading zeros, so that `[PAD_1]` and `<pad01>` are equal."""
    return _DECORATION.sub("", token).lower()


def nearest_token(token: str, tokenizer: Tokenizer) -> str | None:
    if len(token) > _LONGEST:
        return None
    appended = {role.token for role in tokenizer.roles if role.id_source == APPENDED}
    pool = [listed.token for listed in tokenizer.listed[:_MOST_LISTED]]
    if base := tokenizer.vocabulary:
        ends = base.tokens[:_AT_EACH_END] + base.tokens[-_AT_EACH_END:]
        pool += [entry for entry in ends if entry.startswith(("<", "["))]
    pool = [entry for entry in pool if entry != token and entry not in appended]
    pool = [entry for entry in pool if len(entry) <= _LONGEST]
    if bare := _bare(token):
        for entry in pool:
            if _bare(entry) == bare:
                return entry
    return _most_alike(token, tuple(pool))


@lru_cache(maxsize=64)
def _most_alike(token: str, pool: tuple[str, ...]) -> str | None:
    """Return the most similar token. It is cached, since fine-tunes inherit their base's slips."""
    return next(iter(difflib.get_close_matches(token, pool, 1, _LEAST_LIKENESS)), None)
