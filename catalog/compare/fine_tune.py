"""Runs the rules about a fine-tune and its base on what `diff` finds between the two."""

from collections.abc import Iterator

from msgspec.structs import replace

from catalog.checks.fine_tune import FineTune, IdChanges, PipelineChange, Side
from catalog.checks.registry import run_base_checks
from catalog.compare.pair import ModelPair
from catalog.compare.specs import Gap
from catalog.core.model import Diagnostic, Model, NamedModel
from catalog.core.tokenizer import Tokenizer
from catalog.loaders.added_tokens import is_control
from catalog.loaders.configs.adapter import Adapter


def without_base(recorded: str, why: str) -> tuple[Diagnostic, ...]:
    """Return the finding for an adapter whose base could not be found or read."""
    empty = Side(Model(Tokenizer(), (), ()))
    return run_base_checks(
        FineTune(tuned=empty, base=empty, base_name=recorded, changes=IdChanges(), why_no_base=why)
    )


def against_base(
    base: NamedModel, model: Model, has_closed_weights: bool
) -> tuple[Diagnostic, ...]:
    vocabulary = base.model.tokenizer.vocabulary
    if model.tokenizer.vocabulary == vocabulary:
        # Share the base's copy of the vocabulary, which is unpacked already.
        model = replace(model, tokenizer=replace(model.tokenizer, vocabulary=vocabulary))
    pair = ModelPair(base.model, model)
    return run_base_checks(
        FineTune(
            tuned=Side(model),
            base=Side(base.model),
            base_name=base.name,
            changes=_id_changes(pair),
            pipeline_changes=tuple(_pipeline_changes(pair)),
            why_pipeline_not_compared=next(map(_in_words, pair.specs.gaps), None),
            are_templates_known=pair.are_templates_known,
            adapter=Adapter.of(model),
            has_closed_weights=has_closed_weights,
        )
    )


def _in_words(gap: Gap) -> str:
    """Say why the steps were not compared."""
    match gap.cause:
        case "not stored":
            return "one of them was stored by an earlier release"
        case "no shared loader":
            return "no loader is known to take both"
        case "one-sided":
            return f"only one of them is known to load in {gap.loader}"
    return gap.unseen or gap.in_words("the base", "the fine-tune")


def _id_changes(pair: ModelPair) -> IdChanges:
    ids, (before, after) = pair.ids, pair.tokens_by_id
    # Most fine-tunes only add tokens or have no vocabulary, and then no token need be looked up.
    if not (ids.clashing.count or ids.moved or (ids.only_a.count and after.complete)):
        return IdChanges()
    changes = pair.tokens
    lacking = {i: token for i, _, token in changes.removed if after.complete or after.token_at(i)}
    moved = {old for old, _, _ in changes.renumbered}
    for i, _, _ in changes.added:
        if i not in moved and (old := before.token_at(i)) is not None:
            lacking[i] = old
    gone = [
        (i, old, new) for i, old in sorted(lacking.items()) if (new := after.token_at(i)) != old
    ]
    return IdChanges(changes.renumbered, gone)


def _pipeline_changes(pair: ModelPair) -> Iterator[PipelineChange]:
    base, tuned = pair.a, pair.b
    # Without a vocabulary, a folder's steps are only those that its class would make up.
    if not (base.tokenizer.vocabulary and tuned.tokenizer.vocabulary):
        return
    # A role makes its token special, and base-role-changed reports the roles.
    before, after = (
        {(role.role, role.token) for role in model.tokenizer.roles if role.role != "additional"}
        for model in (base, tuned)
    )
    by_role = {token for _, token in before ^ after if token}
    for loader, key, old, new in pair.specs.without_tokens(by_role).differences:
        yield PipelineChange("step", key, old, new, loader)
    words = _newly_added_words(pair)
    yield from (PipelineChange("added word", word, False, True) for word in words)
    for change in pair.stated_changes:
        is_flag = change.section == "flags" and change.key not in by_role
        if is_flag or change.section in ("pipeline", "merges"):
            yield PipelineChange(change.section, change.key, change.a, change.b)


def _newly_added_words(pair: ModelPair) -> list[str]:
    """Return the base's ordinary tokens that the fine-tune makes added tokens.

    A loader cuts such a token out of every text, even from the middle of a word.
    """
    base, tuned = pair.a.tokenizer, pair.b.tokenizer
    if base.is_gguf or tuned.is_gguf:
        return []
    # Saving again adds the tokens that the base only names in a role or marks in its vocabulary.
    marked = {*base.listed_ids(), *(role.token for role in base.roles)}
    added = (each.token for each in pair.ids.reflagged if each.a is None)
    return [token for token in added if token not in marked and not is_control(token)]
