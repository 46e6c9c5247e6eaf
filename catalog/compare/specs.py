"""Compares the encoding specs of two models, for each loader that takes both."""

from collections.abc import Iterator, Mapping, Set
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import msgspec

from catalog.compare.wording import libraries
from catalog.core.text import printable
from catalog.core.tokenizer import (
    ADDED,
    BUILT_FROM,
    LLAMA_CPP,
    TOKENIZERS,
    TRANSFORMERS_4,
    UNSEEN,
    WRAPPING,
    EncodingSpec,
)
from catalog.loaders.encoding.settings import SPLITS_SPECIAL_TOKENS


class Difference(NamedTuple):
    """A key of one loader's spec, with its value in A and in B."""

    loader: str
    key: str
    a: Any
    b: Any


class Gap(NamedTuple):
    """Why a part of the specs could not be compared."""

    cause: Literal["not stored", "no shared loader", "unseen", "built differently", "one-sided"]
    side: Literal["A", "B"] | None = None
    """The model that the cause is about, or None for both."""
    loader: str | None = None
    unseen: str | None = None
    """What the spec says that it leaves out."""

    def in_words(self, a: str, b: str) -> str:
        """Return the reason as a clause about the models of these names."""
        name = a if self.side == "A" else b
        match self.cause:
            case "not stored":
                subject = f"{name} was" if self.side else "both were"
                return f"{subject} stored by an earlier release, so run `tokcat ingest` again"
            case "no shared loader":
                gguf = f"only {name} is a GGUF file, and " if self.side else ""
                return f"{gguf}no library is known to load both"
            case "unseen":
                return printable(f"in {name}, {self.unseen}")
            case "built differently":
                return f"{self.loader} builds the two tokenizers from different kinds of file"
            case "one-sided":
                return f"only {name} is known to load in {libraries([self.loader or ''])}"


class SpecComparison(NamedTuple):
    """Two models are proved to split every text alike only if there is no difference and no gap."""

    differences: tuple[Difference, ...] = ()
    gaps: tuple[Gap, ...] = ()
    loaders: tuple[str, ...] = ()
    """The loaders that take both models."""
    one_sided: tuple[Gap, ...] = ()
    """An entry for each loader that takes only one model. These do not stand in a proof's way."""
    splits_special_tokens: bool = False
    """Whether a loader is told to treat the special tokens in a text as ordinary text."""

    def without_tokens(self, tokens: Set[str]) -> "SpecComparison":
        """Return the comparison without what it says about these added tokens."""
        kept = []
        for each in self.differences:
            if each.key == ADDED:
                a, b = ({t: v for t, v in s.items() if t not in tokens} for s in (each.a, each.b))
                each = each._replace(a=a, b=b)
            if each.a != each.b:
                kept.append(each)
        return self._replace(differences=tuple(kept))

    def without_ends(self, a: tuple[Any, Any], b: tuple[Any, Any]) -> "SpecComparison":
        """Return the comparison without any difference in only the bos and eos ids round a text.

        `a` and `b` are each model's bos and eos id.
        """
        kept = (
            each
            for each in self.differences
            if each.key != WRAPPING or _without_ids(each.a, a) != _without_ids(each.b, b)
        )
        return self._replace(differences=tuple(kept))


def _without_ids(wrapping: Any, ids: tuple[Any, Any]) -> Any:
    if isinstance(wrapping, str):
        return wrapping
    return [[token_id for token_id in side if token_id not in ids] for side in wrapping]


@lru_cache(maxsize=256)
def _decoded(specs: str) -> Mapping[str, EncodingSpec]:
    return msgspec.json.decode(specs, type=dict[str, dict[str, Any]])


@lru_cache(maxsize=1024)
def compare_specs(a: str | None, b: str | None) -> SpecComparison:
    """Compare two models' specs, each given as the JSON text that the catalog stores."""
    if a is None or b is None:
        return SpecComparison(gaps=(Gap("not stored", "A" if b else "B" if a else None),))
    in_a, in_b = _decoded(a), _decoded(b)
    if not (loaders := tuple(loader for loader in in_a if loader in in_b)):
        if in_a and in_b and LLAMA_CPP in {*in_a, *in_b}:
            return SpecComparison(
                gaps=(Gap("no shared loader", "A" if LLAMA_CPP in in_a else "B"),)
            )
        return SpecComparison(gaps=(Gap("no shared loader"),))
    differences: list[Difference] = []
    gaps = []
    for loader in loaders:
        first, second = in_a[loader], in_b[loader]
        if UNSEEN in first:
            gaps.append(Gap("unseen", "A", unseen=first[UNSEEN]))
        if UNSEEN in second:
            gaps.append(Gap("unseen", "B", unseen=second[UNSEEN]))
        if first.get(BUILT_FROM) == second.get(BUILT_FROM):
            differences += _differences(loader, first, second)
        elif UNSEEN not in first and UNSEEN not in second:
            # What an unseen tokenizer is built from may be unknown, and so need not differ.
            gaps.append(Gap("built differently", loader=loader))
    one_sided = tuple(
        Gap("one-sided", "A" if loader in in_a else "B", loader)
        for loader in (TRANSFORMERS_4, TOKENIZERS)
        if (loader in in_a) != (loader in in_b)
    )
    return SpecComparison(
        tuple(differences),
        tuple(dict.fromkeys(gaps)),
        loaders,
        one_sided,
        any(SPLITS_SPECIAL_TOKENS in spec for spec in (*in_a.values(), *in_b.values())),
    )


def _differences(loader: str, a: EncodingSpec, b: EncodingSpec) -> Iterator[Difference]:
    for key in {**a, **b}:
        if key != UNSEEN and a.get(key) != b.get(key):
            absent: Any = {} if key == ADDED else None
            yield Difference(loader, key, a.get(key, absent), b.get(key, absent))
