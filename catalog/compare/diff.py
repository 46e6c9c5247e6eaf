"""One report of everything that differs between two models, with its verdict."""

from collections.abc import Iterator
from typing import get_args

from catalog.compare.changes import (
    changes,
    kinds_with_settings,
    knows_its_templates,
    template_diffs,
    unknown_roles,
)
from catalog.compare.ids import IdComparison, compare_ids
from catalog.compare.specs import Difference, SpecComparison, compare_specs
from catalog.compare.token_runs import TokenChanges, token_changes
from catalog.compare.tokens_by_id import TokensById
from catalog.core.columns import specs_text
from catalog.core.file_kinds import FileKind, usual_name_of
from catalog.core.model import NamedModel
from catalog.core.text import counted
from catalog.core.tokenizer import LOADERS, WRAPPING, Tokenizer
from catalog.records import Change, Diff, DiffVerdict, Section

_COMPARED_KINDS: tuple[FileKind, ...] = (
    "tokenizer_config",
    "tokenizer_json",
    "model_config",
    "generation_config",
)
SPLITTING = "how text is split"


def diff(a: NamedModel, b: NamedModel, limit: int | None) -> Diff:
    first, second = a.model.tokenizer, b.model.tokenizer
    tokens = token_changes(first, second)
    ids = compare_ids(TokensById.of(first), TokensById.of(second))
    specs = compare_specs(specs_text(first), specs_text(second))
    specs = specs.without_tokens(ids.own_added)
    told = list(changes(a.model, b.model, ids.reflagged))
    others = tuple(sorted([*told, *_spec_changes(specs, told)], key=_place))
    gaps = [f"{SPLITTING}: {gap}" for gap in specs.gaps]
    gaps += (f"one loader's ids, because {cause}" for cause in specs.one_sided)
    both_know = knows_its_templates(a.model) and knows_its_templates(b.model)
    templates = tuple(template_diffs(first, second)) if both_know else ()
    sections = [*dict.fromkeys(change.section.replace("_", " ") for change in others)]
    sections += ["chat templates"] if templates else []
    complete = first.vocab_size is not None and second.vocab_size is not None
    verdict, summary = _verdict(
        tokens, complete, sections, specs, _same_but_unproved(first, second, ids)
    )
    if a.stale or b.stale:
        lost = f"a file of {'A' if a.stale else 'B'} has become unreadable"
        verdict, summary = "unknown", f"Unknown: {lost}. Below are its last good facts."
    return Diff(
        a=a.name,
        b=b.name,
        verdict=verdict,
        summary=summary,
        added=len(tokens.added),
        removed=len(tokens.removed),
        renumbered=len(tokens.renumbered),
        runs=tokens.runs(limit),
        changes=others,
        templates=templates,
        not_compared=(*gaps, *_not_compared(a, b)),
    )


def _verdict(
    tokens: TokenChanges,
    complete: bool,
    sections: list[str],
    specs: SpecComparison,
    doubt: str | None,
) -> tuple[DiffVerdict, str]:
    if tokens.renumbered:
        return "different-ids", f"Different ids: {counted(len(tokens.renumbered), 'token')} moved."
    if tokens.reuses_an_id():
        return "different-ids", "Different ids: some ids mean one token in A and another in B."
    if not complete:
        return "unknown", "Unknown: no known id differs, but a vocabulary is missing."
    if tokens.added or tokens.removed:
        sides = (("A", tokens.removed), ("B", tokens.added))
        extra = [f"{side} has {counted(len(own), 'token')} more" for side, own in sides if own]
        return "extended", f"Same ids where both have a token; {' and '.join(extra)}."
    if sections:
        return "same-ids", f"Same tokens and ids. They differ in {', '.join(sections)}."
    if doubt := doubt or (specs.gaps and "how they split text could not be compared") or None:
        return "same-ids", f"Same tokens and ids, but {doubt}."
    loaders = ", ".join(loader for loader in specs.loaders if loader in LOADERS)
    return "identical", f"Identical in all that both have: no text gets other ids in {loaders}."


def _same_but_unproved(a: Tokenizer, b: Tokenizer, ids: IdComparison) -> str | None:
    """What no section reports, and yet may change the ids of a text."""
    if ids.reflagged:
        return "the flags of some tokens are known for only one"
    if a.is_gguf and b.is_gguf and a.vocabulary != b.vocabulary:
        return "they name their spare rows or spell some tokens differently"
    return None


def _place(change: Change) -> int:
    return get_args(Section).index(change.section)


def _spec_changes(specs: SpecComparison, told: list[Change]) -> Iterator[Change]:
    """What the loaders do differently, but for what a saved stage or a setting already shows."""
    shown = {change.key for change in told if change.section in ("pipeline", "settings")}
    if not shown.isdisjoint(("post_processor", "adds_bos", "adds_eos")):
        shown.add(WRAPPING)
    by_key: dict[str, list[Difference]] = {}
    for each in specs.differences:
        if shown.isdisjoint((each.key, f"tokenizer.{each.key.partition('.')[0]}")):
            by_key.setdefault(each.key, []).append(each)
    for key, (first, *more) in by_key.items():
        alike = [each.loader for each in (first, *more) if each[2:] == first[2:]]
        where = "" if len(alike) == len(specs.loaders) else f" in {', '.join(alike)}"
        yield Change("pipeline", key + where, first.a, first.b)


def _not_compared(a: NamedModel, b: NamedModel) -> Iterator[str]:
    sides = {"A": a.model, "B": b.model}
    for side, model in sides.items():
        if model.tokenizer.vocab_size is None:
            why = model.tokenizer.why_incomplete
            yield f"the unlisted tokens of {side}, which may hold any that it seems to lack ({why})"
        if roles := sorted(unknown_roles(model.tokenizer)):
            yield f"the roles that are unknown for {side}: {', '.join(roles)}"
        if not knows_its_templates(model):
            yield f"chat templates, which are unknown for {side}"
    if (a.model.tokenizer.merges is None) != (b.model.tokenizer.merges is None):
        yield f"merges, which only {'A' if a.model.tokenizer.merges else 'B'} lists"
    kinds = {side: kinds_with_settings(model) for side, model in sides.items()}
    for side, other in ("AB", "BA"):
        if sides[side].tokenizer.embedding_rows and sides[other].tokenizer.embedding_rows is None:
            yield f"embedding rows, which are unknown for {other}"
        if own := [usual_name_of(k) for k in _COMPARED_KINDS if k in kinds[side] - kinds[other]]:
            yield f"what is in {', '.join(own)}, which only {side} has"
