"""A token is the `repr` of a Python object, such as `AddedToken(...)`.

Fires when an added or special token starts with `AddedToken(` or is a printed dict, such as
`{'pad_token': '<pad>'}`: some code turned an object into text where it should have taken the token
out of it. It is an error if such a token is used as bos, eos, pad or the like, and a warning
otherwise. Entries of the base vocabulary, fragments of code and JSON objects are not reported.

Why it matters: The token that was meant is missing. A junk token takes up its id, and may stand in
for bos or eos.

Fix: Delete the printed entries, and set the special tokens to their real text.
"""

from collections.abc import Iterator

from catalog.checks.causes import token_causes
from catalog.checks.rule import rule
from catalog.core.documents import RoleDocument
from catalog.core.model import Diagnostic
from catalog.core.text import counted, natural_key
from catalog.core.wording import agree, evidence, joined, shown, shown_tokens
from catalog.loaders.added_tokens import is_stringified, token_lists
from catalog.loaders.facts import ModelFacts


@rule("error")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    places = list(_places(model))
    if not places:
        return
    tokens = sorted({token for token, _, _ in places}, key=natural_key)
    roles = [f"{r.role}_token" for r in model.roles.values() if is_stringified(r.token or "")]
    files = joined(file for _, file, _ in places)
    if len(tokens) == 1:
        which = f"The token {shown(tokens[0])} is the repr of a Python object"
    else:
        which = f"{counted(len(tokens), 'token')} are reprs of Python objects, such as "
        which += shown_tokens(tokens[:1])
    if roles:
        harm = f"The model gets a junk id for {joined(roles)}."
        fix = f"set {joined(roles)} to the text inside, and delete the printed entries in {files}"
    else:
        harm = f"No real text matches {agree(len(tokens), 'it', 'them')}."
        fix = f"replace each with the token inside it, or delete it, in {files}"
    yield Diagnostic(
        file=places[0][1],
        key=places[0][2],
        message=f"{which}. {harm}",
        fix=fix,
        evidence=evidence(tokens, roles),
        causes=token_causes(tokens),
        severity="error" if roles else "warning",
    )


def _places(model: ModelFacts) -> Iterator[tuple[str, str, str | None]]:
    """Yield each printed object, with its file and key."""
    for file, document in model.files.each(RoleDocument):
        for role, token in (*document.roles.items(), *document.named_extras.items()):
            if token and is_stringified(token.content):
                yield token.content, file.name, f"{role}_token"
        for key, tokens in token_lists(document):
            for token in tokens:
                if is_stringified(token.content):
                    yield token.content, file.name, key
    if printed := model.written.stringified:
        base = model.tokenizer.vocabulary
        for claim in model.written.claims():
            if claim.token in printed and not (base and claim.token in base):
                yield claim.token, claim.file, claim.key
