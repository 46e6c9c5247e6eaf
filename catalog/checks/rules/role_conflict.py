"""tokenizer_config.json and special_tokens_map.json disagree about a special token such as eos.

Fires when both files set a key such as `eos_token` and the texts differ. AutoTokenizer follows
tokenizer_config.json if that has an `added_tokens_decoder`, and special_tokens_map.json otherwise.
It does not matter whether a token is written as a string or as an object, which flags it has, or
that one file leaves the key out.

Why it matters: The model pads or stops with one token in one program and another in the next.

Fix: Write the same token in both files: the one whose id the model's configs have. That is safe if
it is the one that AutoTokenizer takes, and the configs have its id or the other token does not
exist.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_token
from catalog.checks.advice.fixes import fix_by, safe_if
from catalog.checks.rule import rule
from catalog.core.documents import SpecialTokensMap, TokenizerConfig
from catalog.core.edits import Edit
from catalog.core.model import Cause, Diagnostic
from catalog.core.text import first_few
from catalog.core.wording import evidence, shown
from catalog.loaders.facts import ModelFacts


@rule("warning", fixable="safe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    config, role_map = model.files.first(TokenizerConfig), model.files.first(SpecialTokensMap)
    if not (config and role_map):
        return
    ranked = (role_map, config)
    (winner, winning), (loser, losing) = ranked if model.folder.legacy else reversed(ranked)
    clashes = [
        (role, token.content, other.content)
        for role, token in winning.roles.items()
        if token and (other := losing.roles.get(role))
        if token.content and other.content and token.content != other.content
    ]
    if not clashes:
        return
    values = [
        f"{shown(role)}_token is {shown(kept)} in {winner.name} but {shown(lost)} in {loser.name}"
        for role, kept, lost in clashes
    ]
    harm = f"AutoTokenizer follows {winner.name}; other loaders may not."
    outvoted = [(role, lost) for role, _, lost in clashes if model.outvoted_token(role) == lost]
    if outvoted:
        harm = (
            f"AutoTokenizer follows {winner.name}, but the model's configs have the id of the "
            f"token in {loser.name}."
        )
    edits: list[Edit] = []
    # If the configs side with the other file on one role, it is that file which is right.
    is_overruled = any(_is_better(model, *clash) for clash in clashes)
    for role, kept, lost in clashes:
        if is_overruled and not _is_confirmed(model, role, kept, lost):
            edits += set_token(model, f"{role}_token", lost, [winner.name])
        else:
            edits += set_token(model, f"{role}_token", kept, [loser.name])
    is_certain = not is_overruled and all(_is_confirmed(model, *clash) for clash in clashes)
    yield Diagnostic(
        file=winner.name if is_overruled else loser.name,
        key=f"{clashes[0][0]}_token",
        message=f"{first_few(values)}. {harm}",
        evidence=evidence(clashes),
        causes=frozenset(Cause("role", (role, model.id_of(lost))) for role, lost in outvoted),
        **fix_by(model, edits, safe_if(is_certain)),
    )


def _is_better(model: ModelFacts, role: str, kept: str, lost: str) -> bool:
    """Return whether the token that loading passes over is the one that the model knows."""
    return model.outvoted_token(role) == lost or (_exists(model, lost) and not _exists(model, kept))


def _is_confirmed(model: ModelFacts, role: str, kept: str, lost: str) -> bool:
    """Return whether the loaded token is the only one that exists, or is the configs' one."""
    if not _exists(model, kept):
        return False
    ids = {i for claim in model.config_ids if claim.role == role for i in claim.ids}
    return not _exists(model, lost) or (model.id_of(kept) in ids and model.id_of(lost) not in ids)


def _exists(model: ModelFacts, token: str) -> bool:
    return model.id_of(token) is not None and token not in model.unnumbered
