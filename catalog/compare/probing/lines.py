"""The lines of a user's file, in batches, so that a large one need not fit in memory."""

from collections.abc import Iterator
from itertools import islice

from catalog.loaders.engines.passages import read_text, text_files

_PASSAGES_IN_A_BATCH = 16
_LONGEST_LINE = 2**18


def lines_of(path: str) -> Iterator[list[str]]:
    """Without their ends, and without the empty ones. An endless line comes in parts."""
    with text_files([path]) as (file,):
        passages, unfinished = read_text(file), ""
        while text := "".join(islice(passages, _PASSAGES_IN_A_BATCH)):
            *lines, unfinished = (unfinished + text).split("\n")
            if len(unfinished) > _LONGEST_LINE:
                lines, unfinished = [*lines, unfinished], ""
            yield _tidied(lines)
        yield _tidied([unfinished])


def _tidied(lines: list[str]) -> list[str]:
    return list(filter(None, (line.removesuffix("\r") for line in lines)))
