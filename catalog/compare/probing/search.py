"""Tries texts on two models until one shows a difference, and shortens that one."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from catalog.compare.probing.engine_pairs import EnginePair, Trial
from catalog.records import Probing, Witness

# Every text gets the same special tokens round it, so a few texts are enough to compare those.
_TRIED_WITH_SPECIAL = 8
_MOST_CUTS, _FEWEST_CUTS = 48, 4
# This bounds a text's length times the square of its cuts. Its parts add up to a sixth of that.
_SHRINKING_WORK = 400_000


class Search:
    """One search for a witness. `counts` says whether a difference matters to the question."""

    def __init__(self, pairs: Sequence[EnginePair], counts: Callable[[Witness], bool]) -> None:
        self._pairs = list(pairs)
        self._counts = counts
        self._tried = self._agreed = 0
        self._engines: dict[str, None] = {}
        self._problems: dict[str, str] = {}

    def run(self, batches: Iterable[Sequence[str]]) -> tuple[Witness | None, Probing]:
        found = None
        for number, texts in enumerate(filter(None, batches)):
            found = self._look(texts, special=False)
            if not found and number == 0:
                found = self._look(texts[:_TRIED_WITH_SPECIAL], special=True)
            if found or not self._pairs:
                break
        problems = tuple(self._problems.values())
        return found, Probing(self._tried, self._agreed, tuple(self._engines), problems)

    def _look(self, texts: Sequence[str], special: bool) -> Witness | None:
        trials = [(pair, pair.trial(texts, special)) for pair in self._pairs]
        for _, trial in trials:
            self._engines.update(dict.fromkeys(trial.engines))
            for cause, problem in trial.problems:
                self._problems.setdefault(cause, problem)
        # An engine that refused a model, or hung on it, would only do so again.
        trials = [(pair, trial) for pair, trial in trials if trial.engines]
        self._pairs = [pair for pair, _ in trials]
        if trials and not special:
            self._tried += len(texts)
            self._agreed += sum(all(text in trial.same for _, trial in trials) for text in texts)
        for pair, trial in trials:
            if found := self._first(trial):
                return self._shrunk(found, pair)
        return None

    def _first(self, trial: Trial) -> Witness | None:
        return next(filter(self._counts, trial.witnesses), None)

    def _shrunk(self, witness: Witness, pair: EnginePair) -> Witness:
        while parts := _parts_of(witness.text):
            if (shorter := self._first(pair.trial(parts, witness.special))) is None:
                break
            witness = shorter
        return witness


def _parts_of(text: str) -> list[str]:
    """Return the shorter texts to try in place of a witness, the shortest first.

    None is empty, and a long text is cut only in some places.
    """
    if len(text) < 2:
        return []
    affordable = int((_SHRINKING_WORK / len(text)) ** 0.5)
    count = min(len(text), _MOST_CUTS, max(_FEWEST_CUTS, affordable))
    cuts = [len(text) * number // count for number in range(count + 1)]
    parts = dict.fromkeys(text[start:end] for start, end in combinations(cuts, 2))
    del parts[text]
    # A visible text makes a clearer witness than bare spaces do.
    return sorted(parts, key=lambda part: (part.isspace() and not text.isspace(), len(part)))
