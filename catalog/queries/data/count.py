"""Counts the tokens of each row of some datasets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import msgspec

from catalog.core.dataset import Chat, DataRow, Ids, Sample, Shape, Text, samples_of
from catalog.core.training import Lengths, RowProblem, problem_of
from catalog.loaders.engines.encoder import Encoder
from catalog.loaders.engines.messages import Encoded, RowText, Tally
from catalog.loaders.training.feed import refusal
from catalog.loaders.training.texts import rendered
from catalog.loaders.training.trainer import Trainer


@dataclass
class CountedRows:
    tally: Tally = field(default_factory=Tally)
    bytes: int = 0
    """The size of the text that was tokenized."""
    lengths: Lengths = field(default_factory=Lengths)
    left_out: int = 0
    first_left_out: tuple[int, RowProblem] | None = None

    def add(self, later: "CountedRows") -> None:
        self.tally = self.tally.plus(later.tally)
        self.bytes += later.bytes
        self.lengths.update(later.lengths)
        self.left_out += later.left_out
        self.first_left_out = self.first_left_out or later.first_left_out


class CountPass(msgspec.Struct, frozen=True):
    trainer: Trainer

    def empty(self, _: Shape) -> CountedRows:
        return CountedRows()

    def prepare(self, rows: Sequence[DataRow]) -> list[str | Ids | RowProblem]:
        samples = samples_of(rows)
        chats = [sample.conversation for sample in samples if isinstance(sample, Chat)]
        results = iter(rendered(self.trainer, chats))

        def text_of(sample: Sample) -> str | Ids | RowProblem:
            if not isinstance(sample, Chat):
                return sample.text if isinstance(sample, Text) else sample
            result = next(results)
            return result if isinstance(result, RowProblem) else result.text or ""

        return list(map(text_of, samples))

    def finish(
        self, rows: Sequence[DataRow], texts: Sequence[str | Ids | RowProblem], encoder: Encoder
    ) -> CountedRows:
        wanted = [RowText(text) for text in texts if isinstance(text, str)]
        encoded = iter(encoder.encode(wanted, with_ids=False) if wanted else ())

        def cost(sample: Sample, text: str | Ids | RowProblem) -> tuple[Tally, int] | RowProblem:
            if not isinstance(text, str):
                return text if isinstance(text, RowProblem) else (Tally(len(text.ids)), 0)
            result: Encoded = next(encoded)
            cause = result.problem or refusal(encoder, sample)
            return RowProblem("not built", cause) if cause else (result.tally, len(text.encode()))

        counted, costs = CountedRows(), map(cost, samples_of(rows), texts)
        for row in rows:
            own = list(islice(costs, len(row.samples)))
            if problem := problem_of(row, own):
                counted.left_out += 1
                counted.first_left_out = counted.first_left_out or (row.number, problem)
                continue
            known = [each for each in own if not isinstance(each, RowProblem)]
            counted.lengths[max(tally.tokens for tally, _ in known)] += 1
            for tally, size in known:
                counted.tally, counted.bytes = counted.tally.plus(tally), counted.bytes + size
        return counted
