"""Do two models turn a text into ids in the same way, in each loader that takes both?"""

from collections.abc import Iterator, Mapping, Set
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from catalog.core.tokenizer import (
    ADDED,
    BUILT_FROM,
    TOKENIZERS,
    TRANSFORMERS_4,
    UNSEEN,
    WRAPPING,
    EncodingSpec,
)


class Difference(NamedTuple):
    loader: str
    key: str
    a: Any
    b: Any


class SpecComparison(NamedTuple):
    """Only where both lists are empty is it proved that the two split every text alike."""

    differences: tuple[Difference, ...] = ()
    gaps: tuple[str, ...] = ()
    """Why some of it could not be compared."""
    loaders: tuple[str, ...] = ()
    """Those that take both."""
    one_sided: tuple[str, ...] = ()
    """A clause for each loader that takes only one of them."""

    def without_tokens(self, tokens: Set[str]) -> "SpecComparison":
        """Less what is said of some added tokens."""
        kept = []
        for each in self.differences:
            if each.key == ADDED:
                a, b = ({t: v for t, v in side.items() if t not in tokens} for side in each[2:])
                each = each._replace(a=a, b=b)
            if each.a != each.b:
                kept.append(each)
        return self._replace(differences=tuple(kept))

    def without_ends(self, a: tuple[Any, Any], b: tuple[Any, Any]) -> "SpecComparison":
        """Less the differences that lie only in each model's bos and eos id round a text."""
        kept = (
            each
            for each in self.differences
            if each.key != WRAPPING or _inside(each.a, a) != _inside(each.b, b)
        )
        return self._replace(differences=tuple(kept))


def _inside(wrapping: Any, ends: tuple[Any, Any]) -> Any:
    if isinstance(wrapping, str):
        return wrapping
    return [[token_id for token_id in side if token_id not in ends] for side in wrapping]


@lru_cache(maxsize=256)
def decoded(specs: str) -> Mapping[str, EncodingSpec]:
    return msgspec.json.decode(specs, type=dict[str, dict[str, Any]])


@lru_cache(maxsize=1024)
def compare_specs(a: str | None, b: str | None) -> SpecComparison:
    """Each argument is a model's specs as they are stored."""
    if a is None or b is None:
        old = "A was" if b else "B was" if a else "both were"
        return SpecComparison(gaps=(f"{old} stored by an earlier release: ingest again",))
    in_a, in_b = decoded(a), decoded(b)
    loaders = tuple(loader for loader in in_a if loader in in_b)
    differences: list[Difference] = []
    gaps = [] if loaders else ["no one loader takes both"]
    for loader in loaders:
        first, second = in_a[loader], in_b[loader]
        gaps += (f"in {s}, {r[UNSEEN]}" for s, r in (("A", first), ("B", second)) if UNSEEN in r)
        if first.get(BUILT_FROM) == second.get(BUILT_FROM):
            differences += _differences(loader, first, second)
        else:
            gaps.append(f"{loader} builds the two in different ways")
    one_sided = tuple(
        f"only {'A' if loader in in_a else 'B'} is known to load in {name}"
        for loader, name in (
            (TRANSFORMERS_4, TRANSFORMERS_4),
            (TOKENIZERS, "the tokenizers library"),
        )
        if loaders and (loader in in_a) != (loader in in_b)
    )
    return SpecComparison(tuple(differences), tuple(dict.fromkeys(gaps)), loaders, one_sided)


def _differences(loader: str, a: EncodingSpec, b: EncodingSpec) -> Iterator[Difference]:
    for key in {**a, **b}:
        if key != UNSEEN and a.get(key) != b.get(key):
            absent: Any = {} if key == ADDED else None
            yield Difference(loader, key, a.get(key, absent), b.get(key, absent))
