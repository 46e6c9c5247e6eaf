"""Encodes the same texts in two models, with each loader that takes both."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from catalog.core.text import printable, visible
from catalog.errors import UsageError
from catalog.loaders.engines.backends import ENGINES
from catalog.loaders.engines.model import Splittable
from catalog.loaders.engines.plan import engines_for
from catalog.loaders.engines.splitter import Outcome, Splitter
from catalog.records import EngineName, Witness

_LONGEST_QUOTE = 30


class Trial(NamedTuple):
    """The result of encoding some texts with a pair of engines."""

    engines: Sequence[str] = ()
    """The engines' names and versions, or nothing if a model gave no answer at all."""
    same: frozenset[str] = frozenset()
    """The texts that got the same ids."""
    witnesses: Sequence[Witness] = ()
    """The texts that got other ids, in the order in which they were given."""
    problems: Sequence[tuple[str, str]] = ()
    """Each problem's cause and message. A search reports each cause once."""


class EnginePair(NamedTuple):
    splitter: Splitter
    a: Splittable
    b: Splittable
    for_a: EngineName
    for_b: EngineName

    def why_missing(self) -> str | None:
        return ENGINES[self.for_a].why_missing() or ENGINES[self.for_b].why_missing()

    def trial(self, texts: Sequence[str], special: bool) -> Trial:
        if missing := self.why_missing():
            return Trial(problems=[(missing, missing)])
        a, b = self._outcomes(texts, special)
        problems = [*_problems(a, texts), *_problems(b, texts)]
        if a.answer.problem or b.answer.problem:
            return Trial(problems=problems)
        same, witnesses = set(), []
        for text, in_a, in_b in zip(texts, a.answer.splits, b.answer.splits, strict=True):
            if in_a.ids is None or in_b.ids is None:
                continue
            if in_a.ids == in_b.ids:
                same.add(text)
            else:
                tokens = in_a.tokens or (), in_b.tokens or ()
                witnesses.append(
                    Witness(text, in_a.ids, in_b.ids, *tokens, a.engine, b.engine, special)
                )
        engines = [f"{each.engine} {each.answer.version or ''}".strip() for each in (a, b)]
        return Trial(engines, frozenset(same), witnesses, problems)

    def _outcomes(self, texts: Sequence[str], special: bool) -> list[Outcome]:
        if self.for_a == self.for_b:
            return self.splitter.split([self.a, self.b], texts, self.for_a, special)
        sides = ((self.a, self.for_a), (self.b, self.for_b))
        return [self.splitter.split([model], texts, by, special)[0] for model, by in sides]


def engine_pairs(splitter: Splitter, a: Splittable, b: Splittable) -> list[EnginePair]:
    """Pair each engine with itself, or llama.cpp with each engine of a folder.

    No engine takes both a GGUF file and a folder.
    """
    choices = product(engines_for(a, "all"), engines_for(b, "all"))
    pairs = [EnginePair(splitter, a, b, *by) for by in choices if len(set(by) - {"llama.cpp"}) < 2]
    if all(missing := [pair.why_missing() for pair in pairs]):
        raise UsageError(missing[0])
    return pairs


def _problems(outcome: Outcome, texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    name = outcome.model.name
    if outcome.model.changed and outcome.model.candidate:
        yield (
            name,
            f"{name}: its files have changed since the ingest, and were read as they are now",
        )
    if problem := outcome.answer.problem:
        yield (f"{name}: {problem}",) * 2
    for text, split in zip(texts, outcome.answer.splits, strict=False):
        if split.problem:
            example = visible(text[:_LONGEST_QUOTE]) + "…" * (len(text) > _LONGEST_QUOTE)
            yield (
                name + outcome.engine,
                printable(f"{name}: for the text {example}, {split.problem}"),
            )
            return
