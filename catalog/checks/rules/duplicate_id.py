"""One id belongs to two different tokens.

Takes the vocabulary and the added tokens of all files together, and fires when an id has two
tokens. The usual cause is a reserved token that was renamed in one file only. It is a warning if
the second token is only in a file that loading ignores, such as a SentencePiece model beside
tokenizer.json, or if the tokenizer is custom code, which may number tokens its own way. Several
roles, such as pad and eos, may share a token, an added token may restate an entry of the base
vocabulary, and tokens that merely decode to the same text are different tokens.

Why it matters: The two tokens share an embedding row, or loading moves the added one to a new id
that the model was not trained on.

Fix: Give each token its own id, and make the same change in every file.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, groupby, islice

from catalog.checks.advice.obstacles import who_reads_spare
from catalog.checks.analysis.spare_vocabularies import added_against, spare_vocabularies
from catalog.checks.causes import Report, Symptoms, token_causes
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.text import counted
from catalog.core.wording import evidence, quoted_token
from catalog.loaders.added_tokens import Claim
from catalog.loaders.facts import ModelFacts

# Keeps the search quick when thousands of tokens have one id. Few files list tokens, so among this
# many distinct claims two are of one file, and clash.
_MOST_OWNERS = 8


@rule("error", follows=("token-id-conflict",))
def check(model: ModelFacts) -> Iterator[Report]:
    in_base = _ids_to_check_in_base(model)
    owners: dict[int, list[Claim]] = {i: [] for i in sorted(in_base | model.written.repeated_ids)}
    if base := model.written.base:
        for token_id in in_base:
            tokens = base.tokens_at(token_id)
            owners[token_id] += [model.written.base_claim(token, token_id) for token in tokens]
    for claim in model.written.claims() if owners else ():
        if claim.id in owners:
            owners[claim.id].append(claim)
    pairs = [pair for claims in owners.values() for pair in _clashes(claims)]
    for spare in spare_vocabularies(model):
        renamed = ((a, b) for a, b in added_against(model, spare) if a.token != b.token)
        pairs += (pair for pair in renamed if pair[0].id not in owners)
    yield Symptoms(sorted(pairs, key=lambda pair: pair[0].id), _causes_of, partial(_finding, model))


def _ids_to_check_in_base(model: ModelFacts) -> set[int]:
    base = model.written.base
    return {*(base.repeated_ids if base else ()), *(i for _, i in model.written.against_base)}


def _clashes(claims: list[Claim]) -> Iterator[tuple[Claim, Claim]]:
    """Yield each two of the claims to one id that name different tokens, a spare file's last."""
    for first, second in combinations(islice(dict.fromkeys(claims), _MOST_OWNERS), 2):
        if first.token != second.token:
            yield (second, first) if first.spare and not second.spare else (first, second)


def _causes_of(clash: tuple[Claim, Claim]) -> frozenset[Cause]:
    """Return the tokens whose different ids in two files would explain the clash."""
    first, second = clash
    return token_causes(() if first.file == second.file else (first.token, second.token))


def _finding(model: ModelFacts, pairs: list[tuple[Claim, Claim]]) -> Iterator[Diagnostic]:
    clashes = [next(same_id) for _, same_id in groupby(pairs, key=lambda pair: pair[0].id)]
    first, second = min(clashes, key=lambda clash: clash[1].spare)
    count = len(clashes)
    more = f". In all, {counted(count, 'id')} are shared" if count > 1 else ""
    first_place = "" if first.file == second.file else f" in {first.file}"
    fix = (
        f"give {quoted_token(second.token)} an id of its own in {second.file}, or, if it replaces "
        f"{quoted_token(first.token)}, rename that token in every file"
    )
    if second.spare:
        harm = who_reads_spare(model, second.file)
        fix = f"delete {second.file}, or save it again from the model's own tokenizer"
    elif model.custom_code:
        harm = (
            "Unless the tokenizer's own code keeps the two tokens apart, they use the same "
            "embedding row."
        )
    else:
        harm = (
            "The two tokens use the same embedding row, or loading silently gives one of them a "
            "new id."
        )
    yield Diagnostic(
        file=second.file,
        key=second.key,
        message=(
            f"Two tokens share id {first.id}: {quoted_token(first.token)}{first_place} and "
            f"{quoted_token(second.token)} in {second.file}{more}. {harm}"
        ),
        fix=fix,
        evidence=evidence([(a.id, a.token, b.token) for a, b in clashes]),
        severity="warning" if second.spare or model.custom_code else "error",
    )
