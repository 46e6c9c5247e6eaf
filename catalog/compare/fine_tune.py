"""Runs the rules about a fine-tune and its base on what `diff` finds between the two."""

from collections.abc import Iterator

from msgspec.structs import replace

from catalog.checks.fine_tune import FineTune, IdChanges, PipelineChange, Side
from catalog.checks.registry import run_base_checks
from catalog.compare.changes import changes, knows_its_templates
from catalog.compare.ids import IdComparison, compare_ids
from catalog.compare.specs import SpecComparison, compare_specs
from catalog.compare.token_runs import token_changes
from catalog.compare.tokens_by_id import TokensById
from catalog.core.columns import specs_text
from catalog.core.model import Diagnostic, Model, NamedModel
from catalog.core.tokenizer import Tokenizer
from catalog.loaders.configs.adapter import Adapter


def without_base(recorded: str, why: str) -> tuple[Diagnostic, ...]:
    """The finding for an adapter whose base could not be had."""
    empty = Side(Model(Tokenizer(), (), ()))
    return run_base_checks(
        FineTune(tuned=empty, base=empty, base_name=recorded, changes=IdChanges(), why_no_base=why)
    )


def against_base(
    base: NamedModel, model: Model, has_closed_weights: bool
) -> tuple[Diagnostic, ...]:
    vocabulary = base.model.tokenizer.vocabulary
    if model.tokenizer.vocabulary == vocabulary:
        # The base's copy is unpacked already.
        model = replace(model, tokenizer=replace(model.tokenizer, vocabulary=vocabulary))
    tokens = TokensById.of(base.model.tokenizer), TokensById.of(model.tokenizer)
    ids = compare_ids(*tokens)
    texts = specs_text(base.model.tokenizer), specs_text(model.tokenizer)
    specs = compare_specs(*texts)
    pair = FineTune(
        tuned=Side(model),
        base=Side(base.model),
        base_name=base.name,
        changes=_id_changes(base.model.tokenizer, model.tokenizer, *tokens, ids),
        pipeline_changes=tuple(_pipeline_changes(base.model, model, ids, specs)),
        is_pipeline_compared=not specs.gaps,
        are_templates_known=knows_its_templates(base.model) and knows_its_templates(model),
        adapter=Adapter.of(model),
        has_closed_weights=has_closed_weights,
    )
    return run_base_checks(pair)


def _id_changes(
    base: Tokenizer, tuned: Tokenizer, before: TokensById, after: TokensById, ids: IdComparison
) -> IdChanges:
    # Most fine-tunes at most add tokens, and this shows it without a look at every token.
    if not (ids.clashing.count or ids.moved or (ids.only_a.count and after.complete)):
        return IdChanges()
    changes = token_changes(base, tuned)
    lacking = {i: token for i, _, token in changes.removed if after.complete or after.token_at(i)}
    moved = {old for old, _, _ in changes.renumbered}
    for i, _, _ in changes.added:
        if i not in moved and (old := before.token_at(i)) is not None:
            lacking[i] = old
    gone = [
        (i, old, new) for i, old in sorted(lacking.items()) if (new := after.token_at(i)) != old
    ]
    return IdChanges(changes.renumbered, gone)


def _pipeline_changes(
    base: Model, tuned: Model, ids: IdComparison, specs: SpecComparison
) -> Iterator[PipelineChange]:
    # Without a vocabulary, a folder's steps are only those that its class would make up.
    if not (base.tokenizer.vocabulary and tuned.tokenizer.vocabulary):
        return
    # A role makes its token special, and base-role-changed tells of the roles.
    before, after = (
        {(role.role, role.token) for role in model.tokenizer.roles if role.role != "additional"}
        for model in (base, tuned)
    )
    by_role = {token for _, token in before ^ after if token}
    for loader, key, old, new in specs.without_tokens(by_role | ids.own_added).differences:
        yield PipelineChange("step", key, old, new, loader)
    for change in changes(base, tuned, ids.reflagged):
        is_flag = change.section == "flags" and change.key not in by_role
        if is_flag or change.section in ("pipeline", "merges"):
            yield PipelineChange(change.section, change.key, change.a, change.b)
