from collections.abc import Iterator

from catalog.checks.nearest import nearest_token
from catalog.checks.rule import Finding, Rule
from catalog.checks.rules.stringified_token import is_stringified
from catalog.checks.subject import Subject
from catalog.checks.wording import agree, joined, set_key, shown
from catalog.domain.tokenizer import Role


def check(model: Subject) -> Iterator[Finding]:
    missing: dict[str, list[Role]] = {}
    for role in model.roles.values():
        if role.token and _is_missing(model, role) and not is_stringified(role.token):
            missing.setdefault(role.token, []).append(role)
    for token, roles in missing.items():
        yield _finding(model, token, roles)


def _is_missing(model: Subject, role: Role) -> bool:
    decoder = model.written.decoder
    if model.tokenizer.vocabulary is None:
        unnumbered = role.id is None and decoder is not None and bool(decoder.tokens)
    else:
        unnumbered = role.id_source == "appended"
    return (
        unnumbered
        and any(file.name == role.source for file in model.files.files)
        and role.token not in model.written.contents
        and not model.custom_code
    )


def _finding(model: Subject, token: str, roles: list[Role]) -> Finding:
    keys = [model.role_key(role.role) for role in roles]
    file, new_id = roles[0].source or "", roles[0].id
    rows = model.tokenizer.embedding_rows
    has_row = new_id is not None and rows is not None and new_id < rows
    nearest = nearest_token(token, model.tokenizer)
    hint = f" (the nearest token is {shown(nearest)})" if nearest else ""
    if new_id is None:
        fault = (
            f"which added_tokens_decoder lacks{hint}. Unless the base vocabulary, which is not "
            "here, has it, loading appends it under a new id."
        )
    else:
        row = "whose embedding row was never trained" if has_row else "which has no embedding row"
        fault = f"which is not in the vocabulary{hint}. Loading appends it as id {new_id}, "
        fault += "which the model was not trained on." if rows is None else f"{row}."
    if nearest:
        fix = joined(set_key(key, nearest, file) for key in keys)
    else:
        fix = f"name an existing token in {file}, or add {shown(token)} and resize the embedding"
    return Finding(
        file=file,
        key=keys[0],
        message=f"{joined(keys)} {agree(len(keys), 'names', 'name')} {shown(token)}, {fault}",
        fix=fix,
        severity="warning" if has_row or new_id is None else None,
    )


RULE = Rule(
    name="role-token-missing",
    severity="error",
    summary="A role names a token that the vocabulary does not have.",
    explanation=(
        "Fires when a file gives bos, eos, pad, unk, sep, cls or mask a token that is neither in "
        "the base vocabulary nor among the added tokens, and names the nearest token that is. It "
        "is a warning if a spare embedding row would take the token. It is also a warning if "
        "there is no base vocabulary to look in and a non-empty `added_tokens_decoder` lacks the "
        "token. A null role, a token that the tokenizer class supplies, and a tokenizer with "
        "custom code are left alone."
    ),
    consequence=(
        "Loading succeeds and gives the token a new id, for which the model has no embedding row "
        "or an untrained one."
    ),
    fix="Name a token that exists, or add this one and resize the embedding.",
    check=check,
)
