"""Tokens of the base model have different ids in a fine-tune, or were replaced.

It is an error if a token of the base has another id, and a warning if one is gone or an ordinary
token's id was given to a new one. Renaming a special token, or taking over a placeholder such as
`<unused0>`, is usual and only info. T5's sentinels are trained, so they are not placeholders.
Tokens added after the base's last are not reported, as is a move that another finding about the
fine-tune explains.

Why it matters: Nothing fails, but the model reads and writes other tokens than are meant.

Fix: Use the tokenizer that the model was trained with, and add new tokens only at the end.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.causes import Report, Symptoms
from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic, Severity
from catalog.core.text import counted, first_few
from catalog.core.wording import evidence, shown

_RENUMBERING = [
    Cause("rule", name) for name in ("added-id-gap", "duplicate-id", "token-id-conflict")
]


@rule("error", needs=("files", "base", "base_ids"))
def check(pair: FineTune) -> Iterator[Report]:
    by_loading = {(listed.written_id, listed.id) for listed in pair.tuned.tokenizer.listed}
    moved = [move for move in pair.changes.moved if not pair.base.is_placeholder(move[2], move[0])]
    yield Symptoms(
        moved,
        lambda move: _RENUMBERING if move[:2] in by_loading else (),
        partial(_about_moved, pair),
    )
    if pair.changes.gone and all(move[:2] in by_loading for move in moved):
        yield _about_gone(pair)


def _about_moved(pair: FineTune, moved: list[tuple[int, int, str]]) -> Iterator[Diagnostic]:
    examples = [f"{shown(token)} from {old} to {new}" for old, new, token in moved[:3]]
    yield _diagnostic(
        pair,
        moved[0][1],
        f"{counted(len(moved), 'token')} of {pair.the_base} moved to another id in this model: "
        f"{first_few(examples, total=len(moved))}. Unless the embedding was rearranged to match, "
        "the model looks up rows that were trained for other tokens, or never trained.",
        "error",
        moved,
    )


def _about_gone(pair: FineTune) -> Diagnostic:
    special = {listed.token for listed in pair.base.tokenizer.listed if listed.special}
    grave = [
        (token_id, old, new)
        for token_id, old, new in pair.changes.gone
        if not pair.base.is_placeholder(old, token_id) and (new is None or old not in special)
    ]
    gone = grave or pair.changes.gone
    examples = [
        f"{shown(old)} at id {token_id} is {'gone' if new is None else f'now {shown(new)}'}"
        for token_id, old, new in gone[:3]
    ]
    return _diagnostic(
        pair,
        gone[0][0],
        f"This model lacks {counted(len(gone), 'token')} of {pair.the_base}: "
        f"{first_few(examples, total=len(gone))}. The base's embedding rows at those ids were "
        "trained for the old tokens.",
        "warning" if grave else "info",
        gone,
    )


def _diagnostic(
    pair: FineTune, token_id: int, message: str, severity: Severity, changes: object
) -> Diagnostic:
    tokenizer = pair.tuned.tokenizer
    sources = [listed.source for listed in tokenizer.listed if listed.id == token_id]
    files = {file.name for file in pair.tuned.files}
    fix = (
        f"{pair.unless_trained_so}restore the base's tokenizer, or give the right base with --base"
    )
    return Diagnostic(
        file=next((f for f in (*sources, tokenizer.vocabulary_source) if f in files), None),
        key=None,
        message=message,
        fix="none is needed once those rows are trained" if severity == "info" else fix,
        evidence=evidence(changes),
        severity=severity,
    )
