"""An added token is missing from a file that some loader relies on.

Fires for an added token that tokenizer.json lacks, since the tokenizers library reads nothing else.
If tokenizer_config.json has an `added_tokens_decoder`, it also fires for a token that only
added_tokens.json has, which transformers then never opens, and for one that only tokenizer.json
has, which the named classes of transformers 5 lose. Tokens of the base vocabulary, an
added_tokens.json that merely lacks a token, and tokenizers with custom code are not reported.

Why it matters: The token is one id in one program, and several ordinary pieces in another.

Fix: List the token in every file, with the same id. That is safe for a token of
`added_tokens_decoder`, which AutoTokenizer has already. `--fix` does not do it if the token has no
embedding row, or would not get its id at the end of tokenizer.json's list.
"""

from collections.abc import Iterator

from catalog.checks.advice.fixes import advice, fix_by, safe_if
from catalog.checks.causes import Report, Symptoms
from catalog.checks.rule import rule
from catalog.core.documents import WrittenToken
from catalog.core.edits import Edit, SetValue
from catalog.core.model import Cause, Diagnostic
from catalog.core.wording import agree, evidence, shown_tokens
from catalog.loaders.added_tokens import Claim, is_stringified
from catalog.loaders.facts import ModelFacts

_DECODER = "added_tokens_decoder"


@rule("warning", fixable="safe", needs=("files", "loading"), follows=("token-id-conflict",))
def check(model: ModelFacts) -> Iterator[Report]:
    if len(model.written.lists) < 2 or model.custom_code or not model.is_folder:
        return
    saved, config = model.folder.tokenizer_json, model.folder.config
    dropped: list[Claim] = []
    if config and not model.folder.legacy and model.tokenizer.vocabulary:
        lacking = _lacking_in(model, config.name)
        in_saved = [claim for claim in lacking if saved and claim.file == saved.name]
        kept = {claim.token for claim in in_saved}
        dropped = [c for c in lacking if c.token not in kept and model.id_of(c.token) is None]
        place = f"the added_tokens_decoder of {config.name}"
        files = [config.name, *([saved.name] if saved else [])]
        yield _lacking(
            model, dropped, files, place, "transformers reads only that list, and splits"
        )
        if model.class_ and model.class_.backend != "generic":
            harm = f"In transformers 5, {model.class_.name} reads only that list, and splits"
            yield _lacking(model, in_saved, [config.name], place, harm)
    if saved:
        in_neither = {claim.token for claim in dropped}
        lacking = [c for c in _lacking_in(model, saved.name) if c.token not in in_neither]
        harm = "Programs that read only tokenizer.json split"
        yield _lacking(model, lacking, [saved.name], saved.name, harm)


def _lacking(
    model: ModelFacts, claims: list[Claim], files: list[str], place: str, harm: str
) -> Report:
    return Symptoms(
        claims,
        lambda claim: [Cause("token", claim.token)],
        lambda left: [_finding(model, left, files, place, harm)],
    )


def _lacking_in(model: ModelFacts, file: str) -> list[Claim]:
    """Return the new tokens that only other files list, and whose ids are free and sound."""
    written, rows = model.written, model.tokenizer.embedding_rows or 2**63
    own = [token for added in written.lists if added.file == file for token in added.tokens]
    if written.base is None or not (absent := written.contents - {token.content for token in own}):
        return []
    taken = {token.id for token in own}
    return [
        claim
        for claim in written.claims()
        if claim.token in absent
        and claim.token not in written.base
        and claim.id not in taken
        and not written.base.tokens_at(claim.id)
        and model.listed_ids.get(claim.token, claim.id) == claim.id
        and model.listed_ids.get(claim.token, 0) < rows
        and not is_stringified(claim.token)
    ]


def _finding(
    model: ModelFacts, claims: list[Claim], files: list[str], place: str, harm: str
) -> Diagnostic:
    first, rows = claims[0], model.tokenizer.embedding_rows
    ids = {claim.token: claim.id for claim in sorted(claims, key=lambda claim: claim.id)}
    tokens = list(dict.fromkeys(claim.token for claim in claims))
    them = agree(len(tokens), "it", "them")
    edits = [edit for file in files for edit in _additions(model, file, ids)]
    if rows and (highest := max(ids.values())) >= rows:
        before = (
            f"take {them} out of {first.file}, or resize the embedding to at least {highest + 1} "
            "rows and "
        )
        fix = fix_by(model, edits, None, before=before, tokens=tokens)
    elif not all(_follow_on(model, file, ids) for file in files):
        fix = advice(
            f"add {them} to {place} in the order of the ids, and leave no gap before {them}"
        )
    else:
        # AutoTokenizer already goes by this list, flags and all.
        is_loaded = all(claim.section == _DECODER for claim in claims)
        fix = fix_by(model, edits, safe_if(is_loaded), tokens=tokens)
    return Diagnostic(
        file=first.file,
        key=first.key,
        message=(
            f"{first.file} adds {shown_tokens(tokens)}, which {place} lacks. {harm} {them} into "
            "pieces."
        ),
        evidence=evidence(ids),
        **fix,
    )


def _listed_in(model: ModelFacts, file: str) -> tuple[WrittenToken, ...]:
    return next((added.tokens for added in model.written.lists if added.file == file), ())


def _follow_on(model: ModelFacts, file: str, ids: dict[str, int]) -> bool:
    """Return whether the tokens would keep their ids. The library numbers them in order."""
    own = {token.id for token in _listed_in(model, file) if token.id is not None}
    start = model.written.base.end if model.written.base else 0
    new = [token_id for token_id in sorted(own) if token_id >= start] + list(ids.values())
    is_saved = file != model.settings_file
    return not is_saved or new == list(range(start, start + len(new)))


def _additions(model: ModelFacts, file: str, ids: dict[str, int]) -> Iterator[Edit]:
    lists = sorted(model.written.lists, key=lambda added: added.key == _DECODER)
    written = {token.content: token for added in lists if added.key for token in added.tokens}
    special = {role.token for role in model.tokenizer.roles}
    for index, (content, token_id) in enumerate(ids.items(), len(_listed_in(model, file))):
        token = written.get(content, WrittenToken(content, special=content in special))
        entry = {
            "content": content,
            "single_word": bool(token.single_word),
            "lstrip": bool(token.lstrip),
            "rstrip": bool(token.rstrip),
            "normalized": not token.special if token.normalized is None else token.normalized,
            "special": bool(token.special),
        }
        if file == model.settings_file:
            yield SetValue(file, (_DECODER, str(token_id)), entry)
        else:
            yield SetValue(file, ("added_tokens", index), {"id": token_id, **entry})
