"""A fine-tune gives its base's tokens other ids, or their ids to other tokens.

It is an error if a token of the base has another id, and a warning if one is gone or an ordinary
token's id was given to a new one. Renaming a special token, or taking over a placeholder such as
`<unused0>`, is usual and only info. T5's sentinels are trained, so are no placeholders. Tokens
added after the base's last are left alone, as is a move that a finding of the model's own explains.

Why it matters: Nothing fails, but the model reads and writes other tokens than are meant.

Fix: Use the tokenizer that the model was trained with, and add new tokens only at the end.
"""

from collections.abc import Iterator

from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic, Severity
from catalog.core.text import counted, first_few
from catalog.core.wording import evidence, shown


@rule("error", needs=("files", "base", "base_ids"))
def check(pair: FineTune) -> Iterator[Diagnostic]:
    tokenizer = pair.tuned.tokenizer
    told = set()
    if pair.tuned.reports("added-id-gap", "duplicate-id", "token-id-conflict"):
        told = {(listed.written_id, listed.id) for listed in tokenizer.listed}
    moved = [
        (old, new, token)
        for old, new, token in pair.changes.moved
        if (old, new) not in told and not pair.base.is_placeholder(token, old)
    ]
    if moved:
        examples = [f"{shown(token)} from {old} to {new}" for old, new, token in moved[:3]]
        yield _diagnostic(
            pair,
            moved[0][1],
            f"{counted(len(moved), 'token')} of {pair.the_base} moved: "
            f"{first_few(examples, total=len(moved))}. Unless the embedding was rearranged to "
            "match, text reaches rows that were trained for other tokens, or for none.",
            "error",
            moved,
        )
    elif pair.changes.gone:
        yield _about_gone(pair)


def _about_gone(pair: FineTune) -> Diagnostic:
    special = {listed.token for listed in pair.base.tokenizer.listed if listed.special}
    grave = [
        (token_id, old, new)
        for token_id, old, new in pair.changes.gone
        if not pair.base.is_placeholder(old, token_id) and (new is None or old not in special)
    ]
    gone = grave or pair.changes.gone
    examples = [
        f"{shown(old)} at {token_id} is {'gone' if new is None else f'now {shown(new)}'}"
        for token_id, old, new in gone[:3]
    ]
    return _diagnostic(
        pair,
        gone[0][0],
        f"It lacks {counted(len(gone), 'token')} of {pair.the_base}: "
        f"{first_few(examples, total=len(gone))}. The base's rows were trained for the old tokens.",
        "warning" if grave else "info",
        gone,
    )


def _diagnostic(
    pair: FineTune, token_id: int, message: str, severity: Severity, changes: object
) -> Diagnostic:
    tokenizer = pair.tuned.tokenizer
    sources = [listed.source for listed in tokenizer.listed if listed.id == token_id]
    files = {file.name for file in pair.tuned.files}
    fix = f"{pair.unless_trained_so}restore the base's tokenizer, or name the right base"
    return Diagnostic(
        file=next((f for f in (*sources, tokenizer.vocabulary_source) if f in files), None),
        key=None,
        message=message,
        fix="none is needed once those rows are trained" if severity == "info" else fix,
        evidence=evidence(changes),
        severity=severity,
    )
