"""Lays out the picture of a model's ids. Every position is a percentage of its width.

There are two bars: one to scale, and one in which short ranges are stretched until they show.
"""

from dataclasses import dataclass
from math import sqrt

from catalog.core.text import counted, first_few, fold_runs, printable
from catalog.records import ModelDetails
from catalog.ui.web.id_ranges import IdRange, Kind, id_ranges

_KINDS: dict[Kind, str] = {
    "base": "base vocabulary",
    "added": "added tokens",
    "role": "pad, eos or another role",
    "gap": "gap: no token",
    "unused": "embedding rows with no token",
    "unknown": "tokens unknown",
    "mixed": "many short ranges",
}
_NO_ROW = "no embedding row"
_LEAST_WIDTH = 5.5
_ALL_LEAST_WIDTHS = 60
_TOKENS_NAMED = 3
# The width of a character, when the picture is as narrow as a phone and when it is wide.
_NARROW_CHARACTER = 2.3
_WIDE_CHARACTER = 0.85
_LONGEST_LABEL = 28


@dataclass(frozen=True)
class Span:
    left: float
    right: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


@dataclass(frozen=True)
class Block:
    """A range of ids, as it is drawn and described."""

    style: str
    to_scale: Span
    stretched: Span
    first: int
    ids: str
    size: int
    meaning: str
    tokens: str
    label: str
    """The text of its label below the bars, if it has one."""

    def caption(self, wide: bool) -> str:
        """Return the longest caption that fits inside the block."""
        room = self.stretched.width / (_WIDE_CHARACTER if wide else _NARROW_CHARACTER)
        texts = [] if self.label else [f"{self.meaning}  {self.ids}"]
        texts += [self.ids, f"{self.size:,} ids"] if self.size > 1 else [self.ids]
        return next((text for text in texts if len(text) <= room), "")


@dataclass(frozen=True)
class Label:
    block: Block
    line: int
    leftwards: bool


@dataclass(frozen=True)
class IdMap:
    blocks: list[Block]
    labels: list[Label]
    legend: dict[str, str]
    embedding_end: tuple[float, float] | None
    """Where the embedding ends, on the bar that is to scale and on the stretched one."""


def draw(*models: ModelDetails) -> list[IdMap]:
    """Return a map for each model, all on one scale."""
    ranges = [id_ranges(model) for model in models]
    extent = max((each[-1].ids.stop for each in ranges if each), default=0)
    return [_map(r, model.embedding_rows, extent) for r, model in zip(ranges, models, strict=True)]


def _map(ranges: list[IdRange], rows: int | None, extent: int) -> IdMap:
    blocks, legend, embedding_end = [], {}, None
    for each, stretched in zip(ranges, _stretched(ranges), strict=True):
        to_scale = Span(100 * each.ids.start / extent, 100 * each.ids.stop / extent)
        blocks.append(_block(each, to_scale, stretched))
        legend[blocks[-1].style] = _NO_ROW if each.has_no_row else _KINDS[each.kind]
        if each.ids.stop == rows:
            embedding_end = (to_scale.right, stretched.right)
    return IdMap(blocks, _labels(blocks), legend, embedding_end)


def _stretched(ranges: list[IdRange]) -> list[Span]:
    least = min(_LEAST_WIDTH, _ALL_LEAST_WIDTHS / max(len(ranges), 1))
    weights = [sqrt(len(each.ids)) for each in ranges]
    spans, left = [], 0.0
    for weight in weights:
        spans.append(Span(left, left + least + (100 - least * len(ranges)) * weight / sum(weights)))
        left = spans[-1].right
    return spans


def _block(each: IdRange, to_scale: Span, stretched: Span) -> Block:
    ids = f"{each.ids[0]}–{each.ids[-1]}" if len(each.ids) > 1 else str(each.ids[0])
    roles = printable(" ".join(each.roles))
    meaning, label = roles or _KINDS[each.kind], roles
    if len(label) > _LONGEST_LABEL:
        label = f"{label[:_LONGEST_LABEL]}…"
    if each.has_no_row:
        meaning = f"{meaning}: {_NO_ROW}"
        size = "tokens" if each.kind == "mixed" else counted(len(each.ids), "token")
        label = f"{label or size}: no row"
    tokens = first_few(fold_runs(each.tokens), _TOKENS_NAMED)
    style = "no-row" if each.has_no_row else each.kind
    return Block(
        style, to_scale, stretched, each.ids.start, ids, len(each.ids), meaning, tokens, label
    )


def _labels(blocks: list[Block]) -> list[Label]:
    """Place each label towards the middle, and below any that it would touch or cut off."""
    placed: list[tuple[Span, Label]] = []
    labelled = (block for block in blocks if block.label)
    for block in sorted(labelled, key=lambda block: abs(block.stretched.middle - 50)):
        x, length = block.stretched.middle, (len(block.label) + 2) * _NARROW_CHARACTER
        span = Span(x - length, x) if x > 50 else Span(x, x + length)
        touched = (o.line for s, o in placed if s.left < span.right and span.left < s.right)
        placed.append((span, Label(block, max(touched, default=-1) + 1, leftwards=x > 50)))
    return [label for _, label in placed]
