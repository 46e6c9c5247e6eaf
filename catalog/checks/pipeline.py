"""Looking into the normalizer and the pre-tokenizer of a tokenizer.json."""

from collections.abc import Iterator
from typing import Any


def steps(stage: object) -> Iterator[dict[str, Any]]:
    """The steps of a stage, with each Sequence opened up."""
    if isinstance(stage, list):
        for step in stage:
            yield from steps(step)
    elif isinstance(stage, dict):
        yield stage
        yield from steps(stage.get("normalizers") or stage.get("pretokenizers"))
