"""One model in training, as a rule sees it while it looks at a row."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.data.model import TrainedModel
from catalog.core.training import Fed, Run

# A stop token may be followed by a line break, or by a second stop token.
_LONGEST_TURN_END = 4
_TOKENS_QUOTED = 10


@dataclass(frozen=True, kw_only=True)
class Training:
    model: TrainedModel
    max_length: int | None
    response_template: str | None
    first_id: int | None
    """The special token that the tokenizer puts before a text, if any."""
    unknown_ids: frozenset[int]
    keeps_line_breaks: bool
    text_of: Callable[[Sequence[int]], str]
    tokens_of: Callable[[Sequence[int]], Sequence[str]]

    @property
    def learns_to_stop(self) -> bool:
        return self.model.is_decoder and bool(self.model.stop_ids)

    @cached_property
    def special_ids(self) -> dict[str, int]:
        return dict(self.model.special_ids)

    @cached_property
    def special_tokens(self) -> re.Pattern[str]:
        longest_first = sorted(self.special_ids, key=len, reverse=True)
        return re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def is_kept(self, index: int) -> bool:
        """Return whether the token at this index comes before the cut."""
        return self.max_length is None or index < self.max_length

    def before_padding(self, fed: Fed, run: Run) -> int:
        """Return where some tokens end without the pad tokens at their end. The first stays."""
        start, end = run
        while end - start > 1 and fed.ids[end - 1] == self.model.pad_id:
            end -= 1
        return end

    def stop_at_end(self, fed: Fed, run: Run) -> int | None:
        """Return the index of the stop token that ends some tokens, with any padding after it."""
        start, end, ids = run[0], self.before_padding(fed, run), fed.ids
        near_end = range(max(end - _LONGEST_TURN_END, start), min(end + 1, run[1]))
        return next((at for at in reversed(near_end) if self._starts_stops(ids, at, start)), None)

    def _starts_stops(self, ids: Sequence[int], at: int, start: int) -> bool:
        stops = self.model.stop_ids
        return ids[at] in stops and (at == start or ids[at - 1] not in stops)

    def ends_in_stop(self, text: str) -> bool:
        return text.rstrip().endswith(self._stop_tokens)

    @cached_property
    def _stop_tokens(self) -> tuple[str, ...]:
        return tuple(token for token, id_ in self.model.special_ids if id_ in self.model.stop_ids)

    def quoted_before(self, fed: Fed, end: int) -> str:
        """Quote the last few tokens before an index."""
        return excerpt(self.text_of(fed.ids[max(end - _TOKENS_QUOTED, 0) : end]))
