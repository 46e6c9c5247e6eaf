"""Weighs the signs that ids come from another tokenizer, in one row and over a whole file.

A short row seldom shows it alone. So a row with a weak sign counts if its file shows it as a whole.
"""

from typing import Literal

from catalog.checks.data.faults import CheckedRows, FaultyRows, Signs
from catalog.checks.data.training import Training
from catalog.core.training import FedRow

RULE = "data-other-tokenizer"

# This many ids may change where two texts that were tokenized apart are joined inside a word.
_IDS_AT_A_JOIN = 4
_IDS_THAT_CLEAR_A_ROW = 128
# A row is sure to be foreign if this share of its ids changes beyond those at a join.
_SHARE_IN_A_ROW, _FEWEST_IN_A_ROW = 0.1, 4
# A file is foreign if this share of its suspected rows is sure, or by the two shares below.
_SHARE_OF_SURE_ROWS = 0.2
_SHARE_OF_ROWS_WITH_CHANGES, _FEWEST_ROWS_WITH_CHANGES = 0.3, 2
_SHARE_IN_A_FILE = 0.03


def sign_in(row: FedRow, training: Training) -> Literal["sure", "weak"] | None:
    """Return how strongly a row with ids of its own suggests another tokenizer."""
    ids, end = row.sequences[0].ids, training.model.token_end
    if not ids:
        return None
    if row.ids_changed - _IDS_AT_A_JOIN >= max(row.ids_tested * _SHARE_IN_A_ROW, _FEWEST_IN_A_ROW):
        return "sure"
    lacks_a_token = lacked_token(row, training) is not None
    if end and max(ids) >= end:
        # Among ids that are otherwise the model's own, it is only a stray one.
        rows = training.model.embedding_rows
        return "sure" if lacks_a_token or (rows and max(ids) < rows.tokens) else "weak"
    if row.ids_changed or (lacks_a_token and row.ids_tested < _IDS_THAT_CLEAR_A_ROW):
        return "weak"
    return None


def signs_of(row: FedRow, training: Training) -> Signs:
    # A row that has the model's own bos and stop token gets the benefit of the doubt.
    excused = 0 if lacked_token(row, training) else _IDS_AT_A_JOIN
    changed = max(row.ids_changed - excused, 0)
    return Signs(sign_in(row, training) == "sure", changed > 0, row.ids_tested, changed)


def lacked_token(row: FedRow, training: Training) -> str | None:
    """Name a token that the model's own ids would start or end with, and this row's do not."""
    fed, first_id = row.sequences[0], training.first_id
    padding = {training.model.pad_id} - {first_id}
    if first_id is not None and next((i for i in fed.ids if i not in padding), None) != first_id:
        return "the special token that this tokenizer puts first"
    if training.learns_to_stop and training.stop_at_end(fed, (0, len(fed.ids))) is None:
        return "a stop token at its end"
    return None


def _is_foreign(file: CheckedRows) -> bool:
    suspected = sum(rows.count for (rule, _, _), rows in file.faults.items() if rule == RULE)
    signs, many = file.signs, file.lengths.total() * _SHARE_OF_ROWS_WITH_CHANGES
    return signs.sure_rows >= max(suspected * _SHARE_OF_SURE_ROWS, 1) or (
        signs.rows_with_changes >= max(many, _FEWEST_ROWS_WITH_CHANGES)
        and signs.ids_changed >= signs.ids_tested * _SHARE_IN_A_FILE
    )


def faults_that_hold(file: CheckedRows) -> dict[tuple[str, str], FaultyRows]:
    """Return the faults of a whole file, by rule and kind."""
    is_foreign = _is_foreign(file)
    found: dict[tuple[str, str], FaultyRows] = {}
    for (rule, kind, holds), rows in file.faults.items():
        if holds in ("always", "if foreign" if is_foreign else "unless foreign"):
            known = found.get((rule, kind))
            found[rule, kind] = known.joined(rows) if known else rows
    # If every such row is past the embedding, that finding has said it all.
    past, foreign = found.get(("data-id-out-of-range", "")), found.get((RULE, ""))
    if past and foreign and (foreign.count, foreign.numbers) == (past.count, past.numbers):
        del found[RULE, ""]
    return found
