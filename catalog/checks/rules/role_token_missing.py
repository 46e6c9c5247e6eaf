"""A special token such as `pad_token` is not in the vocabulary.

Fires when a file sets a special token that is neither in the vocabulary nor among the added tokens.
That may be `eos_token` and the like, any other `*_token` of the tokenizer or the processor, a CTC
word delimiter or a language code. It is a warning for a list of further special tokens, and for a
token that is only looked up, unless a config has an id for it. It is a warning if an unused
embedding row would take the token. It is also a warning if there is no base vocabulary to look in
and a non-empty `added_tokens_decoder` lacks the token. A null value, a token that the tokenizer
class supplies, the unused bos and eos of a CTC speech model, and a tokenizer with custom code are
not reported.

Why it matters: Loading succeeds and gives the token a new id, for which the model has no embedding
row or an untrained one.

Fix: Use a token that exists, or add this one and resize the embedding. `--fix --unsafe-fixes` uses
the most similar token, if there is one.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_token
from catalog.checks.advice.fixes import advice, fix_by
from catalog.checks.advice.nearest import nearest_token
from catalog.checks.analysis.named_tokens import (
    NamedToken,
    has_whole_vocabulary,
    missing_roles,
    unknown_tokens,
)
from catalog.checks.causes import token_causes
from catalog.checks.rule import rule
from catalog.core.documents import RoleDocument
from catalog.core.model import Diagnostic
from catalog.core.tokenizer import STANDARD_ROLES, Role
from catalog.core.wording import agree, evidence, joined, quoted_token, shown, shown_tokens
from catalog.loaders.facts import ModelFacts

# Past this many, the tokens were lost together, and the search for each one's nearest is slow.
_MOST_ALONE = 3


@rule("error", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    missing: dict[str, list[Role]] = {}
    for role in missing_roles(model):
        roles = missing.setdefault(role.token or "", [])
        if not roles or role.role != "additional":
            roles.append(role)
    extras = {t: roles[0] for t, roles in missing.items() if roles[0].role not in STANDARD_ROLES}
    if len(extras) <= _MOST_ALONE:
        extras = {token: role for token, role in extras.items() if role.role == "additional"}
    for token, roles in missing.items():
        if token not in extras:
            yield _finding(model, token, roles)
    if extras:
        yield _about_extras(model, extras)
    if unknown := unknown_tokens(model):
        yield _about_lookups(model, unknown)


def _about_extras(model: ModelFacts, extras: dict[str, Role]) -> Diagnostic:
    first, last = next(iter(extras.values())), next(reversed(extras.values()))
    file, them = first.source or "", agree(len(extras), "it", "them")
    rows = model.tokenizer.embedding_rows
    subject = agree(len(extras), "it", "the last")
    return Diagnostic(
        file=file,
        key=_key_of(model, first),
        message=(
            f"{file} lists {shown_tokens(list(extras))} as special, but the vocabulary lacks "
            f"{them}. Loading appends {subject} {_fate(last.id, rows)}."
        ),
        fix=f"take {them} out of {file}, or restore the tokenizer that has {them}",
        evidence=evidence(list(extras)),
        causes=token_causes(extras),
        severity="warning",
    )


def _key_of(model: ModelFacts, role: Role) -> str:
    if role.role != "additional":
        return model.role_key(role.role)
    config = model.folder.config
    is_extra = config and config.name == role.source and config.document.extra_list
    return "extra_special_tokens" if is_extra else "additional_special_tokens"


def _about_lookups(model: ModelFacts, unknown: list[NamedToken]) -> Diagnostic:
    first = unknown[0]
    tokens = list(dict.fromkeys(named.token for named in unknown))
    keys = joined(shown(named.key) for named in unknown[:_MOST_ALONE])
    files = [named.file for named in unknown]
    ids = [claim.ids[0] for claim in model.stated_ids if claim.role == first.role]
    meant = model.token_at(ids[0]) if ids else None
    if first.role == "word_delimiter" and model.id_of(" ") is not None:
        meant = " "
    if len(tokens) == 1 and (meant := meant or nearest_token(first.token, model.tokenizer)):
        fix = fix_by(
            model, [e for n in unknown for e in set_token(model, n.key, meant, [n.file])], "unsafe"
        )
    else:
        fix = advice(
            f"use a token of the vocabulary in {joined(files)}, or restore the tokenizer that has "
            "it"
        )
    return Diagnostic(
        file=first.file,
        key=first.key,
        message=(
            f"{keys} {agree(len(tokens), 'is', 'are')} {shown_tokens(tokens)}, which the "
            "vocabulary lacks. The model gets several smaller tokens, the unk token, or an id "
            "that it was not trained on."
        ),
        evidence=evidence(tokens),
        severity="error" if ids and min(ids) >= 0 else "warning",
        **fix,
    )


def _finding(model: ModelFacts, token: str, roles: list[Role]) -> Diagnostic:
    keys = [model.role_key(role.role) for role in roles[: len(STANDARD_ROLES)]]
    named_by = joined(map(shown, keys))
    file, new_id = roles[0].source or "", roles[0].id
    rows = model.tokenizer.embedding_rows
    has_row = new_id is not None and rows is not None and new_id < rows
    nearest = nearest_token(token, model.tokenizer)
    hint = f" (the most similar token is {quoted_token(nearest)})" if nearest else ""
    certain = new_id is not None or has_whole_vocabulary(model)
    if certain:
        fault = f"which is not in the vocabulary{hint}. Loading appends it {_fate(new_id, rows)}."
    else:
        fault = (
            f"which added_tokens_decoder lacks{hint}. Unless a vocabulary file that is not here "
            "has it, loading appends it under a new id."
        )
    if nearest:
        edits = [
            edit
            for key, role in zip(keys, roles, strict=False)
            for edit in set_token(model, key, nearest, _files_naming(model, role))
        ]
        # The token may be in a vocabulary file that is not here.
        fix = fix_by(model, edits, "unsafe" if certain else None)
    else:
        fix = advice(
            f"use a token of the vocabulary in {file}, or add {quoted_token(token)} and resize the "
            "embedding"
        )
    return Diagnostic(
        file=file,
        key=keys[0],
        message=f"{named_by} {agree(len(keys), 'is', 'are')} {quoted_token(token)}, {fault}",
        evidence=evidence(token, keys),
        causes=token_causes([token]),
        severity="warning" if has_row or not certain else "error",
        **fix,
    )


def _files_naming(model: ModelFacts, role: Role) -> list[str]:
    documents = model.files.each(RoleDocument)
    written = ((file.name, document.roles.get(role.role)) for file, document in documents)
    return [role.source or "", *(name for name, t in written if t and t.content == role.token)]


def _fate(new_id: int | None, rows: int | None) -> str:
    if new_id is None or rows is None:
        return "under a new id, which the model was not trained on"
    row = "whose embedding row was never trained" if new_id < rows else "which has no embedding row"
    return f"as id {new_id}, {row}"
