"""The ids of the response template do not occur in a row.

A trainer encodes `--response-template` alone, and looks for those ids in each row. The text may be
there while its ids are not, because the tokenizer splits it differently in context: for example, a
space comes before it, or its last character merges with a line break. It is an error if no row of a
file has the ids.

Why it matters: The trainer masks the whole row, so it is never trained on.

Fix: Choose a response template that starts and ends at token boundaries in the rows, or give the
trainer the ids that it has there.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial

from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.training import Fed, FedRow
from catalog.core.wording import shown


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    marker = training.response_template or ""
    for fed in row.sequences:
        if fed.lacks_marker:
            yield Fault(partial(_example, fed, marker, training), subject=_cause(fed, marker))


def _cause(fed: Fed, marker: str) -> str:
    if fed.text is None or marker in fed.text:
        return "split"
    return "escaped" if marker.replace("\\n", "\n") in fed.text else "absent"


def _example(fed: Fed, marker: str, training: Training) -> str:
    if marker not in (fed.text or training.text_of(fed.ids)):
        return "it does not have that text"
    ids = _tokens_over(fed, marker, training)
    there = " ".join(map(shown, training.tokens_of(ids)))
    return f"the text is there, but as the tokens {there}, with the ids {ids}"


def _tokens_over(fed: Fed, marker: str, training: Training) -> list[int]:
    """Return the fewest tokens that spell the marker's first occurrence."""
    ids, places = fed.ids, range(len(fed.ids) + 1)
    end = bisect_left(places, True, key=lambda at: marker in training.text_of(ids[:at]))
    start = bisect_left(places, True, key=lambda at: marker not in training.text_of(ids[at:end]))
    return list(ids[max(start - 1, 0) : end][:_MOST_TOKENS])


_MOST_TOKENS = 16
_FIXES = {
    "split": "choose a response template that starts and ends at token boundaries, and write the "
    "same characters around it in every row. Or give the trainer the ids that it has in the rows",
    "escaped": "write the response template as $'…\\n' in the shell. As given, it has a backslash "
    "and an n where the rows have a line break",
    "absent": "set --response-template to the text that comes just before the answer in these "
    "rows, or remove the rows",
}


@data_rule("error", find, follows=("data-unknown-role",))
def check(fault: FileFault) -> Iterator[Diagnostic]:
    marker = excerpt(fault.response_template or "")
    what = f"the ids of the response template {marker} do not occur, so nothing is trained on"
    yield fault.diagnostic(what, _FIXES[fault.found.subject], fault.error_if_in_every_row)
