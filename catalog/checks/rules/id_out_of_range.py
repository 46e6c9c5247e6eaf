"""A token or a config has an id that the embedding has no row for.

Compares the id of every token, those that loading appends included, and every id in the configs
with the number of embedding rows: that of the weight file's header, or else `vocab_size`. The ids
are those of any key such as `*_token_id` or `*_token_index`, at any depth, and of lists and tables
such as `suppress_tokens`, `bad_words_ids`, `forced_decoder_ids` and `lang_to_id`. Parts with a
vocabulary of their own, such as an audio codec, are left out. It is an error if the id belongs to a
special token such as eos or pad, is written by the chat template or is used by a config, and a
warning otherwise. Unused rows are normal. So are image and audio placeholders past the end in
models that replace them before the lookup, such as Gemma 3, and the unused bos and eos of a CTC
speech model. A folder with no row count is not checked.

Why it matters: The first input that contains the id raises an index error, or a device-side
assertion on a GPU.

Fix: In a config, write the id that the tokenizer has for that token. A token without a row has to
be fixed by hand: use the special token that the model's config has instead, resize the embedding,
or remove the token if nothing uses it.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from catalog.checks.advice.edits import set_ids, set_role
from catalog.checks.advice.fixes import Fix, advice, fix_by, in_words
from catalog.checks.advice.gguf_commands import copy_with
from catalog.checks.advice.padding import instead_of_eos
from catalog.checks.analysis.rows import (
    MOST_NAMED,
    size_clash,
    swapped_ids,
    tokens_without_rows,
    trained_token,
)
from catalog.checks.analysis.stops import is_wrong_stop
from catalog.checks.causes import Report, Symptoms, id_causes, token_causes
from catalog.checks.rule import rule
from catalog.core.edits import Edit
from catalog.core.model import Cause, Diagnostic
from catalog.core.text import counted, first_few
from catalog.core.wording import agree, evidence, joined, shown, shown_tokens
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.facts import ModelFacts

_GGUF_NO_TOKEN = 2**32 - 1
_MOST_EDITS = 4


@rule(
    "error",
    fixable="safe",
    needs=("files", "rows"),
    follows=("named-id-mismatch", "role-token-missing", "stringified-token"),
)
def check(model: ModelFacts) -> Iterator[Report]:
    base = model.tokenizer.vocabulary
    rows = model.tokenizer.embedding_rows
    if base and model.gguf and (not rows or size_clash(model)):
        # llama.cpp wants one row for each token of the file, as vocab-size-mismatch reports.
        rows = base.end
    if not rows:
        return
    swapped = swapped_ids(model)
    claims = [c for c in _claims(model) if max(c.ids) >= rows and swapped.isdisjoint(c.ids)]
    uses = [claim for claim in claims if not claim.only_forbids]
    if tokens := tokens_without_rows(model, rows):
        tokens |= _used_base_tokens(model, rows, uses)
        # If any token needs a row for a reason of its own, the finding names them all.
        yield Symptoms(
            list(tokens),
            lambda token: token_causes({token} & model.unnumbered),
            lambda _: [_about_tokens(model, rows, tokens, uses)],
        )
    yield Symptoms(
        _stray(model, rows, tokens, claims),
        lambda stray: [Cause("id", stray[1])],
        lambda left: [_about_configs(model, rows, [c for c, _ in groupby(left, itemgetter(0))])],
    )


def _claims(model: ModelFacts) -> list[ConfigIds]:
    if not model.gguf:
        return model.stated_ids
    file, document = model.gguf
    return [
        ConfigIds(file.name, key, key.removesuffix("_token_id").rpartition(".")[2], [value])
        for key, value in document.values.items()
        if key.endswith("_token_id") and type(value) is int and value != _GGUF_NO_TOKEN
    ]


def _stray(
    model: ModelFacts, rows: int, tokens: dict[str, int], claims: list[ConfigIds]
) -> list[tuple[ConfigIds, int]]:
    """Return the ids past the rows that are neither a token's nor a stop id for another token."""
    if not claims:
        return []
    meant = {*tokens.values(), *map(model.id_of, [*tokens, *model.unnumbered])}
    meant.update(i for claim in claims if is_wrong_stop(model, claim) for i in claim.ids)

    def is_padding_too(claim: ConfigIds) -> bool:
        # The embedding is built around its pad id, so the model does not load with that one.
        return claim.role == "pad" and is_wrong_stop(model, claim._replace(role="eos"))

    past = ((claim, i) for claim in claims for i in claim.ids if i >= rows)
    return [(claim, i) for claim, i in past if i not in meant or is_padding_too(claim)]


def _used_base_tokens(model: ModelFacts, rows: int, claims: list[ConfigIds]) -> dict[str, int]:
    """Return the tokens without a row that a config or a template uses, wherever they lie."""
    base = model.tokenizer.vocabulary
    if base is None or base.end <= rows:
        return {}
    markers = (marker for _, probed in model.templates for marker in probed.markers)
    ids = [base.id_of(marker) or 0 for marker in markers]
    ids += [token_id for claim in claims for token_id in claim.ids]
    return {token: i for i in ids if i >= rows for token in base.tokens_at(i)}


def _count_unnamed(model: ModelFacts, rows: int, tokens: dict[str, int]) -> int:
    base = model.tokenizer.vocabulary
    if base is None or (past := base.size - bisect_left(base.ids, rows)) <= MOST_NAMED:
        return 0
    return past - sum(i is not None and i >= rows for i in map(base.id_of, tokens))


def _use(model: ModelFacts, tokens: dict[str, int], claims: list[ConfigIds]) -> str | None:
    """Return why one of the tokens is sure to reach the model."""
    for role in model.roles.values():
        if role.token and role.token in tokens:
            return f"{shown(role.token)} is the {role.role} token"
    for _, probed in model.templates:
        for marker in probed.markers:
            if marker in tokens:
                return f"the chat template writes {shown(marker)}"
    ids = set(tokens.values())
    for claim in claims:
        if used := ids.intersection(claim.ids):
            return f"{claim.file} has {min(used)} as {shown(claim.key)}"
    return None


def _about_tokens(
    model: ModelFacts, rows: int, tokens: dict[str, int], claims: list[ConfigIds]
) -> Diagnostic:
    ordered = sorted(tokens, key=tokens.__getitem__)
    low, high = tokens[ordered[0]], tokens[ordered[-1]]
    if len(tokens) == 1:
        which = f"{shown(ordered[0])} has id {low}"
    else:
        count = len(tokens) + _count_unnamed(model, rows, tokens)
        names = shown_tokens(ordered, count)
        which = f"{counted(count, 'token')} ({names}) have ids {low} to {high}"
    use = _use(model, tokens, claims)
    them = agree(len(tokens), "it", "them")
    harm = (
        f"Input that contains {them} fails with an index "
        f"error{f'. This matters because {use}' if use else ''}."
    )
    clash, needed = size_clash(model), high + 1
    causes = {Cause("role", role) for role in model.roles if trained_token(model, role)}
    if clash and not model.gguf and clash.size > clash.rows == rows:
        causes.add(Cause("rows"))
        use = f"{shown(clash.key)} is {clash.size} in {clash.file}"
        harm, needed = f"{harm} The model does not even load, as {use}.", max(needed, clash.size)
    resize = _resize(model, needed)
    if edits := _restoring_edits(model):
        drop = (
            "remove the tokens without a row from the "
            f"tokenizer{' and its template' * bool(model.templates)}"
        )
        fix = f"{in_words(edits)}, and {drop}; or else {resize} and train the new rows"
    else:
        fix = resize if use else f"{resize}, or drop {them} from the tokenizer"
    claim = next((c for c in model.written.claims() if c.token == ordered[0]), None)
    claim = claim or model.written.base_claim(ordered[0], low)
    return Diagnostic(
        file=claim.file or model.settings_file,
        key=claim.key,
        message=f"{which}, but {_embedding(model, rows)}. {harm}",
        fix=fix,
        evidence=evidence(
            tokens, rows, [name for name, r in model.roles.items() if r.token in tokens]
        ),
        causes=id_causes(tokens.values()) | causes,
        severity="error" if use else "warning",
    )


def _resize(model: ModelFacts, needed: int) -> str:
    # Filling a gap, as added-id-gap advises, puts each token back at its written id.
    listed = (t for t in model.tokenizer.listed if t.token not in model.written.disputed)
    written = 1 + max((token.written_id or 0 for token in listed), default=0)
    resize = f"resize the embedding to at least {max(needed, written)} rows"
    return resize + (
        f" ({needed} rows are enough for the ids after loading, but not for those in the files)"
    ) * (written > needed)


def _restoring_edits(model: ModelFacts) -> list[Edit]:
    """Return the edits that give each role back to the token that the model was trained with."""
    trained = ((role, trained_token(model, role)) for role in model.roles)
    return [edit for role, token in trained if token for edit in set_role(model, role, token)]


def _about_configs(model: ModelFacts, rows: int, claims: list[ConfigIds]) -> Diagnostic:
    claims.sort(key=lambda claim: _is_skipped(model, claim))
    values = (
        f"{shown(c.key)} {'is' if len(c.ids) == 1 and not c.entry else 'has'} {max(c.ids)}"
        for c in claims
    )
    return Diagnostic(
        file=claims[0].file,
        key=claims[0].key,
        message=(
            f"{first_few(list(dict.fromkeys(values)))}, but {_embedding(model, rows)}. The model "
            "can neither read nor produce such an id."
        ),
        evidence=evidence([(claim.file, claim.key, claim.ids) for claim in claims]),
        causes=id_causes(i for claim in claims for i in claim.ids if i >= rows),
        severity="warning" if _is_skipped(model, claims[0]) else "error",
        **_fix_for_configs(model, rows, claims),
    )


def _is_skipped(model: ModelFacts, claim: ConfigIds) -> bool:
    """Return whether transformers passes over such an id, although other programs may not."""
    in_settings = not model.gguf and claim.file == model.settings_file
    return in_settings or claim.role.endswith("suppress_tokens")


def _fix_for_configs(model: ModelFacts, rows: int, claims: list[ConfigIds]) -> Fix:
    if with_spare_token := instead_of_eos(model, claims):
        return with_spare_token
    edits: list[Edit] = []
    for claim in claims:
        own_id = None if model.custom_code else model.role_id(claim.role)
        if own_id is None or own_id >= rows or len(claim.ids) > 1 or len(claims) > _MOST_EDITS:
            keys = first_few(list(dict.fromkeys(shown(claim.key) for claim in claims)))
            files = joined(claim.file for claim in claims)
            fix = f"give {keys} in {files} only the tokenizer's own ids, below {rows}"
            command = model.gguf and copy_with(claim.file, claim.key, "ID")
            return advice(f"{fix}: {command}" if command else fix)
        edits += set_ids(model, claim, own_id)
    return fix_by(model, edits, "safe")


def _embedding(model: ModelFacts, rows: int) -> str:
    source = model.tokenizer.embedding_rows_source
    return f"the embedding has {rows} rows" + (f" ({source})" if source else "")
