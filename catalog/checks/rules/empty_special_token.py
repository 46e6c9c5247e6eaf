"""A special token or an added token is the empty string.

Fires when a special token such as `eos_token`, or an added token, has the content `""`, as in many
early conversions of Llama. It is a warning if another file overrides the empty value. A special
token that is null is fine, and so are tokens made of spaces or line breaks, and an empty unk where
the vocabulary itself has an empty entry, as Whisper's does.

Why it matters: Depending on the version, loading recurses until it fails, or the special token
silently gets the id of the unknown token.

Fix: Put the text back. For Llama it is `<s>`, `</s>` and `<unk>`. That is safe if AutoTokenizer
takes the same token from another file already.
"""

from collections.abc import Iterator
from typing import NamedTuple

from catalog.checks.advice.edits import set_token
from catalog.checks.advice.fixes import Fix, advice, fix_by, in_words, safe_if
from catalog.checks.rule import rule
from catalog.core.documents import RoleDocument
from catalog.core.edits import Edit
from catalog.core.model import Diagnostic
from catalog.core.text import first_few
from catalog.core.wording import agree, evidence, joined, shown
from catalog.loaders.added_tokens import token_lists
from catalog.loaders.facts import ModelFacts

_USUAL_TOKENS = {"bos": "<s>", "eos": "</s>", "unk": "<unk>", "pad": "<pad>"}


class _Blank(NamedTuple):
    file: str
    key: str | None
    what: str
    overridden: bool
    role: str | None = None


@rule("error", fixable="safe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    blanks = [*_empty_roles(model), *_empty_added_tokens(model)]
    if blanks and model.id_of("") is not None:
        # Whisper's vocabulary really has an empty entry, which serves as its unk.
        blanks = [blank for blank in blanks if blank.role != "unk"]
    if not blanks:
        return
    every, blanks = blanks, [blank for blank in blanks if not blank.overridden] or blanks
    first = blanks[0]
    names = list(dict.fromkeys(blank.what for blank in blanks))
    if first.overridden:
        harm = (
            "AutoTokenizer takes the token from another file, but other loaders may use the empty "
            "one."
        )
    else:
        harm = (
            "Loading fails with a RecursionError, drops the token, or uses the unk token instead."
        )
    yield Diagnostic(
        file=first.file,
        key=first.key,
        message=(
            f"{first_few(names, 4)} {agree(len(names), 'is', 'are')} the empty string in "
            f"{joined(blank.file for blank in blanks)}. {harm}"
        ),
        evidence=evidence(names),
        severity="warning" if first.overridden else "error",
        **_fix(model, every),
    )


def _empty_roles(model: ModelFacts) -> Iterator[_Blank]:
    for file, document in model.files.each(RoleDocument):
        for name, token in (*document.roles.items(), *document.named_extras.items()):
            if token and not token.content:
                loaded = model.tokenizer.role(name)
                key = f"{name}_token"
                yield _Blank(file.name, key, shown(key), not loaded or loaded.token != "", name)
        ignored = model.uses[file.name] != "loaded"
        for key, tokens in token_lists(document):
            if not all(token.content for token in tokens):
                yield _Blank(file.name, key, f"An entry of {key}", ignored)


def _empty_added_tokens(model: ModelFacts) -> Iterator[_Blank]:
    if "" not in model.written.contents:
        return
    for file, key, tokens, ignored in model.written.lists:
        for token in tokens:
            if not token.content:
                yield _Blank(file, key, f"Added token {token.id}", ignored)


def _fix(model: ModelFacts, blanks: list[_Blank]) -> Fix:
    edits: list[Edit] = []
    by_hand = []
    is_certain = True
    for blank in blanks:
        if not (blank.role and blank.key):
            by_hand.append(f"restore or remove the empty entry in {blank.file}")
        elif token := _own_token(model, blank.role):
            loaded = model.role_token(blank.role)
            overriding = [] if loaded in (None, "", token) else [model.role_file(blank.role)]
            edits += set_token(model, blank.key, token, [blank.file, *overriding])
            is_certain &= loaded == token
        else:
            by_hand.append(f"set {blank.what} to its token, or to null, in {blank.file}")
    if by_hand:
        return advice(joined([*by_hand[:4], *([in_words(edits)] if edits else [])]))
    return fix_by(model, edits, safe_if(is_certain))


def _own_token(model: ModelFacts, role: str) -> str | None:
    """Return the role's token by another file, the class or a config, or its usual one."""
    class_ = model.choice.named
    defaults = class_.roles if class_ else {}
    loaded, default = model.role_token(role), defaults.get(role)
    # Scripts that met an empty bos and unk often filled them with the eos token.
    is_borrowed = loaded in defaults.values()
    by_id = (model.token_at(claim.ids[0]) for claim in model.config_ids if claim.role == role)
    named = (default, loaded) if is_borrowed else (loaded, default)
    for token in (*named, _USUAL_TOKENS.get(role), *by_id):
        if token and (model.tokenizer.vocabulary is None or model.id_of(token) is not None):
            return token
    return None
