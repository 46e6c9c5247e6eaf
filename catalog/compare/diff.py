"""Reports everything that differs between two models, with a verdict."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Literal

from catalog.compare.changes import kinds_with_settings, unknown_roles, unreadable_files
from catalog.compare.ids import Moved, TokenChanges
from catalog.compare.pair import ModelPair
from catalog.compare.templates import knows_its_templates, with_prompts
from catalog.compare.wording import (
    SECTIONS,
    Names,
    libraries,
    quoted,
    short_names,
    unknown_tokens,
    why_stale,
)
from catalog.core.file_kinds import FileKind, usual_name_of
from catalog.core.model import NamedModel
from catalog.core.text import counted, printable
from catalog.core.wording import joined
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
    names = short_names(a.name, b.name)
    verdict, summary = _verdict(pair, names)
    if a.stale or b.stale:
        stale = why_stale(names[0] if a.stale else names[1])
        verdict, summary = "unknown", f"It is unknown how they differ now. {stale}"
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
        not_compared=NotCompared(_not_compared(pair, names), bool(pair.specs.gaps)),
        complete=pair.ids.a_complete and pair.ids.b_complete,
    )


def _verdict(pair: ModelPair, names: Names) -> tuple[DiffVerdict, str]:
    (a, b), tokens, both = names, pair.tokens, " and ".join(names)
    sides = ((a, pair.a.tokenizer), (b, pair.b.tokenizer))
    unknown = unknown_tokens((name, t.why_incomplete) for name, t in sides if t.vocab_size is None)
    if how := _how_ids_differ(tokens, a, b):
        if unknown:
            lead = f"{both} can be compared only in part. In that part, they give"
            return "different-ids", f"{lead} {how}. {unknown}"
        return "different-ids", f"{both} give {how}."
    if unknown:
        return "unknown", f"It is unknown whether {both} have the same ids. {unknown}"
    if tokens.added or tokens.removed:
        extra = ", and ".join(
            f"{owner} has {counted(len(own), 'token')} that {other} lacks"
            for owner, other, own in ((a, b, tokens.removed), (b, a, tokens.added))
            if own
        )
        return "extended", f"{extra}. Their shared tokens have the same ids."
    same = f"{both} have the same tokens and ids"
    sections = [SECTIONS[change.section] for change in pair.changes]
    sections += ["chat templates"] if pair.templates else []
    if sections:
        return "same-ids", f"{same}, but differ in their {joined(sections)}."
    if doubt := _why_not_identical(pair):
        return "same-ids", f"{same}, but {doubt}."
    where = libraries(pair.specs.loaders, " in ")
    return "identical", f"{both} are identical as tokenizers: any text gets the same ids{where}."


def _how_ids_differ(tokens: TokenChanges, a: str, b: str) -> str | None:
    if tokens.renumbered:
        in_a, in_b, token = tokens.renumbered[0]
        example = f"{quoted(token)} is {in_a} in {a} and {in_b} in {b}"
        return f"different ids to {counted(len(tokens.renumbered), 'token')}: {example}"
    if reused := tokens.reused_id():
        token_id, old, new = reused
        example = f"id {token_id} is {quoted(old)} in {a} and {quoted(new)} in {b}"
        return f"the same id to different tokens: {example}"
    return None


def _why_not_identical(pair: ModelPair) -> str | None:
    """Return what may give a text other ids although no section reports a difference."""
    a, b = pair.a.tokenizer, pair.b.tokenizer
    if pair.has_unreadable_files:
        return "a file that cannot be read may hold a difference"
    if pair.ids.reflagged:
        return "only one of them says which flags, such as lstrip, some added tokens have"
    if a.is_gguf and b.is_gguf and a.vocabulary != b.vocabulary:
        return "the two GGUF files write some tokens, or their filler tokens, differently"
    return "their files do not show whether they split text alike" if pair.specs.gaps else None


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


def _not_compared(pair: ModelPair, names: Names) -> Iterator[str]:
    yield from (f"how they split text, because {gap.in_words(*names)}" for gap in pair.specs.gaps)
    for gap in pair.specs.one_sided:
        loads = names[0] if gap.side == "A" else names[1]
        yield f"their ids in {libraries([gap.loader or ''])}, where only {loads} is known to load"
    sides = dict(zip(names, (pair.a, pair.b), strict=True))
    for name, model in sides.items():
        if model.tokenizer.vocab_size is None:
            why = printable(model.tokenizer.why_incomplete or "")
            yield f"the other tokens of {name}, which may include those it seems to lack ({why})"
        if roles := sorted(unknown_roles(model.tokenizer)):
            yield f"the special tokens that are unknown for {name}: {', '.join(roles)}"
        if files := unreadable_files(model):
            cause = printable(f"{joined(files)} of {name} cannot be read")
            yield f"special tokens, flags and sizes, because {cause}"
        if not knows_its_templates(model):
            yield f"chat templates, because those of {name} are unknown"
    if (pair.a.tokenizer.merges is None) != (pair.b.tokenizer.merges is None):
        yield f"BPE merges, because only {names[0 if pair.a.tokenizer.merges else 1]} lists any"
    kinds = {name: kinds_with_settings(model) for name, model in sides.items()}
    for name, other in (names, names[::-1]):
        if sides[name].tokenizer.embedding_rows and sides[other].tokenizer.embedding_rows is None:
            yield f"the size of the embedding matrix, because no file gives it for {other}"
        if own := [usual_name_of(k) for k in _COMPARED_KINDS if k in kinds[name] - kinds[other]]:
            yield f"the settings in {joined(own)}, which only {name} has"
