"""Some of a row's text becomes unknown tokens, or is dropped.

Compares each row's text with what its ids decode to. Changes of case, of Unicode normal form and of
white space do not count, nor does the loss of invisible characters or of accents on Latin letters.
Lost line breaks count for a model that generates text. In a row that is already tokenized, the rule
looks for the unk token.

Why it matters: The model never sees that text, and can never write it.

Fix: Use a model whose tokenizer covers the text, add tokens for it, or clean the text.
"""

import unicodedata
from collections.abc import Iterator
from functools import partial

from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.model import Diagnostic
from catalog.core.text import counted
from catalog.core.training import Fed, FedRow

_CHARACTERS_SHOWN = 12


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    for fed in row.sequences:
        if fed.text is None:
            # GPT-2 and its like use one token for unknown text and for the end of a text.
            jobs = {*training.model.stop_ids, training.model.pad_id}
            unknown = sum(map(fed.ids.count, training.unknown_ids - jobs))
        else:
            unknown = fed.unknown_tokens
        lost = "".join(each for each in fed.lost if _matters(each, fed, training))
        if unknown or lost:
            yield Fault(partial(_example, unknown, lost))


def _matters(character: str, fed: Fed, training: Training) -> bool:
    if character == "\n":
        return training.model.generates and not training.keeps_line_breaks
    if character.isspace() or unicodedata.category(character) in ("Cc", "Cf"):
        return False
    letters = unicodedata.normalize("NFD", character)
    has_accent = "\u0300" <= letters[-1] <= "\u036f" or "\ufe00" <= character <= "\ufe0f"
    return fed.unknown_tokens > 0 or not has_accent


def _example(unknown: int, lost: str) -> str:
    has = f"it has {counted(unknown, 'unknown token')}" if unknown else ""
    loses = f"loses the characters {excerpt(lost[:_CHARACTERS_SHOWN])}" if lost else ""
    return f"{has}, and {loses}" if has and loses else has or f"it {loses}"


@data_rule("warning", find, follows=("data-id-out-of-range", "data-other-tokenizer"))
def check(fault: FileFault) -> Iterator[Diagnostic]:
    yield fault.diagnostic(
        "some text becomes unknown tokens or is dropped",
        "use a model whose tokenizer covers this text, or replace those characters in the rows",
    )
