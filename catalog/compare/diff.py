"""Reports everything that differs between two models, with a verdict."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Literal

from catalog.compare.changes import kinds_with_settings, unknown_roles
from catalog.compare.ids import Moved, TokenChanges
from catalog.compare.pair import ModelPair
from catalog.compare.templates import knows_its_templates, with_prompts
from catalog.core.file_kinds import FileKind, usual_name_of
from catalog.core.model import NamedModel
from catalog.core.text import counted
from catalog.core.tokenizer import LOADERS
from catalog.records import Diff, DiffVerdict, NotCompared, TokenRun

_Kind = Literal["added", "removed", "renumbered"]
_COMPARED_KINDS: tuple[FileKind, ...] = (
    "tokenizer_config",
    "tokenizer_json",
    "model_config",
    "generation_config",
)


def diff(a: NamedModel, b: NamedModel, limit: int | None) -> Diff:
    pair = ModelPair(a.model, b.model)
    tokens = pair.tokens
    verdict, summary = _verdict(pair)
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
        runs=_first_runs(tokens, limit),
        changes=pair.changes,
        templates=tuple(
            with_prompts(t, a.model.tokenizer, b.model.tokenizer) for t in pair.templates
        ),
        not_compared=NotCompared(_not_compared(pair), includes_splitting=bool(pair.specs.gaps)),
    )


def _verdict(pair: ModelPair) -> tuple[DiffVerdict, str]:
    tokens = pair.tokens
    if tokens.renumbered:
        return "different-ids", f"Different ids: {counted(len(tokens.renumbered), 'token')} moved."
    if tokens.reuses_an_id():
        return "different-ids", "Different ids: some ids mean one token in A and another in B."
    if not (pair.ids.a_complete and pair.ids.b_complete):
        return "unknown", "Unknown: no known id differs, but a vocabulary is missing."
    if tokens.added or tokens.removed:
        sides = (("A", tokens.removed), ("B", tokens.added))
        extra = [f"{side} has {counted(len(own), 'token')} more" for side, own in sides if own]
        return "extended", f"Same ids where both have a token; {' and '.join(extra)}."
    sections = [*dict.fromkeys(change.section.replace("_", " ") for change in pair.changes)]
    sections += ["chat templates"] if pair.templates else []
    if sections:
        return "same-ids", f"Same tokens and ids. They differ in {', '.join(sections)}."
    if doubt := _why_not_identical(pair):
        return "same-ids", f"Same tokens and ids, but {doubt}."
    loaders = ", ".join(loader for loader in pair.specs.loaders if loader in LOADERS)
    return "identical", f"Identical in all that both have: no text gets other ids in {loaders}."


def _why_not_identical(pair: ModelPair) -> str | None:
    """Return what may give a text other ids although no section reports a difference."""
    a, b = pair.a.tokenizer, pair.b.tokenizer
    if pair.ids.reflagged:
        return "the flags of some tokens are known for only one"
    if a.is_gguf and b.is_gguf and a.vocabulary != b.vocabulary:
        return "they name their spare rows or spell some tokens differently"
    return "how they split text could not be compared" if pair.specs.gaps else None


def _first_runs(tokens: TokenChanges, limit: int | None) -> tuple[TokenRun, ...]:
    """Return at most `limit` runs of each kind."""
    kinds: dict[_Kind, list[Moved]] = {
        "added": tokens.added,
        "removed": tokens.removed,
        "renumbered": tokens.renumbered,
    }
    return tuple(chain.from_iterable(islice(_runs(*kind), limit) for kind in kinds.items()))


def _runs(kind: _Kind, tokens: list[Moved]) -> Iterator[TokenRun]:
    """Group tokens whose ids are consecutive in both models."""
    start = 0
    for end in range(1, len(tokens) + 1):
        a_id, b_id, _ = tokens[start]
        if end == len(tokens) or tokens[end][:2] != (a_id + end - start, b_id + end - start):
            texts = tuple(token for _, _, token in tokens[start:end])
            yield TokenRun(
                kind, None if kind == "added" else a_id, None if kind == "removed" else b_id, texts
            )
            start = end


def _not_compared(pair: ModelPair) -> Iterator[str]:
    yield from (f"how text is split: {gap}" for gap in pair.specs.gaps)
    yield from (f"one loader's ids, because {gap}" for gap in pair.specs.one_sided)
    sides = {"A": pair.a, "B": pair.b}
    for side, model in sides.items():
        if model.tokenizer.vocab_size is None:
            why = model.tokenizer.why_incomplete
            yield f"the unlisted tokens of {side}, which may hold any that it seems to lack ({why})"
        if roles := sorted(unknown_roles(model.tokenizer)):
            yield f"the roles that are unknown for {side}: {', '.join(roles)}"
        if not knows_its_templates(model):
            yield f"chat templates, which are unknown for {side}"
    if (pair.a.tokenizer.merges is None) != (pair.b.tokenizer.merges is None):
        yield f"merges, which only {'A' if pair.a.tokenizer.merges else 'B'} lists"
    kinds = {side: kinds_with_settings(model) for side, model in sides.items()}
    for side, other in ("AB", "BA"):
        if sides[side].tokenizer.embedding_rows and sides[other].tokenizer.embedding_rows is None:
            yield f"embedding rows, which are unknown for {other}"
        if own := [usual_name_of(k) for k in _COMPARED_KINDS if k in kinds[side] - kinds[other]]:
            yield f"what is in {', '.join(own)}, which only {side} has"
