"""Gives the verdict and its reason for each use of two models.

"Yes" always needs the ids to agree. Some tools ask for less, so a verdict also says whether
the tool would accept the pair, rightly or not.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import get_args

from catalog.compare.ids import IdComparison, Ids
from catalog.compare.specs import compare_specs
from catalog.compare.uses.network_fit import (
    Judgement,
    obstacle_to_distilling,
    obstacle_to_drafting,
    obstacle_to_merging,
)
from catalog.compare.uses.tools import TOOLS
from catalog.compare.uses.traits import Traits, differ
from catalog.core.text import counted, first_few, printable, visible
from catalog.records import Use, Verdict

USES: tuple[Use, ...] = get_args(Use)


def judge(use: Use, ids: IdComparison, a: Traits, b: Traits) -> Verdict:
    if a.stale or b.stale:
        return Verdict(use, "unknown", f"a file of {'A' if a.stale else 'B'} has become unreadable")
    if use in TOOLS:
        verdict, obstacle = _drafting(use, ids, a, b), obstacle_to_drafting(use, a, b)
    else:
        verdict = Verdict(use, *(_ids_forbid(ids) or _PURPOSES[use](ids, a, b)))
        obstacle = _NETWORK_CHECKS[use](a, b) if use in _NETWORK_CHECKS else None
    return _with_obstacle(verdict, obstacle, ids) if obstacle else verdict


def _with_obstacle(by_tokens: Verdict, obstacle: Judgement, ids: IdComparison) -> Verdict:
    """Correct the verdict on the tokens for what the networks forbid or leave open."""
    answer, why = obstacle
    if answer == "unknown" and by_tokens.verdict != "yes":
        return by_tokens
    if forbidden := _ids_forbid(ids):
        return by_tokens if forbidden[0] == "no" else replace(by_tokens, verdict="no", reason=why)
    # Advice to add tokens or to resize would mislead, since the pair would still not fit.
    return replace(by_tokens, verdict=answer, reason=f"{why}; {_agreement(ids)}")


def _ids_forbid(ids: IdComparison) -> Judgement | None:
    if ids.clashing.count:
        first = ids.clashing.first[0]
        example = f"{first.id} is {_quoted(first.a)} in A and {_quoted(first.b)} in B"
        return "no", f"their ids differ ({ids.clashing.count:,} in all): id {example}"
    if ids.moved:
        in_a, in_b, token = ids.moved
        return "no", f"their ids differ: {_quoted(token)} is {in_a} in A and {in_b} in B"
    if not (ids.a_complete and ids.b_complete):
        lacking = "A" if ids.b_complete else "B" if ids.a_complete else "both"
        return "unknown", f"the vocabulary of {lacking} is missing, so the ids cannot be compared"
    return None


def _quoted(token: str | None) -> str:
    """Quote a token, since one such as `in` would read as a word of the sentence."""
    shown = visible(token or "")
    return shown if shown.startswith(('"', "<", "[")) else f'"{shown}"'


def _only(side: str, extra: Ids) -> str:
    first = extra.first[0]
    example = f"{_quoted(first.a or first.b)} at {first.id}"
    return f"only {side} has {counted(extra.count, 'token')}, from {example}"


def _agreement(ids: IdComparison) -> str:
    sides = (("A", ids.only_a), ("B", ids.only_b))
    extras = " and ".join(_only(side, extra) for side, extra in sides if extra.count)
    return f"the ids that both use agree, but {extras}" if extras else "every id means the same"


def _data(ids: IdComparison, a: Traits, b: Traits) -> Judgement:
    """Judge whether B can read text that A has tokenized."""
    agreement = _agreement(ids)
    if ids.only_a.count:
        swapped = "" if ids.only_b.count else "; A has every id that B makes"
        return "no", f"{agreement}, which B cannot read{swapped}"
    if differ(a.algorithm, b.algorithm):
        return "no", f"{agreement}, but A splits text by {a.algorithm} and B by {b.algorithm}"
    if differ(a.lowercases, b.lowercases):
        return "no", f"{agreement}, but only {'A' if a.lowercases else 'B'} lowercases text"
    if differ(a.merges, b.merges):
        return "no", f"{agreement}, but the merges differ, so words are split differently"
    if doubt := _doubt_about_splitting(ids, a, b):
        return "unknown", f"{agreement}, but {doubt}"
    remarks = [agreement, *map(str, compare_specs(a.specs, b.specs).one_sided)]
    if differ(a.eos_id, b.eos_id):
        remarks.append(f"mind that eos is {a.eos_id} in A and {b.eos_id} in B")
    return "yes", "; ".join([*remarks, *_without_rows(a.vocab_size, b.embedding_rows, "B")])


def _doubt_about_splitting(ids: IdComparison, a: Traits, b: Traits) -> str | None:
    """Return why the two are not proved to split every text alike, or None if they are."""
    specs = compare_specs(a.specs, b.specs).without_tokens(ids.own_added)
    specs = specs.without_ends((a.bos_id, a.eos_id), (b.bos_id, b.eos_id))
    if differences := specs.differences:
        keys = first_few([printable(key) for key in dict.fromkeys(d.key for d in differences)])
        loaders = first_few([*dict.fromkeys(d.loader for d in differences)])
        return f"they differ in {keys} (for {loaders}), so may split text differently"
    if specs.gaps:
        return f"how they split text was not compared: {specs.gaps[0]}"
    # The `special` flag changes ids only in a loader that can be told to ignore special tokens.
    heeds_special = a.is_gguf or specs.splits_special_tokens
    for token, in_a, in_b in ids.reflagged:
        if in_a is None or in_b is None:
            side = "A" if in_a else "B"
            return f"only in {side} is {_quoted(token)} an added token, cut out of any text first"
        if heeds_special or in_a[1:] != in_b[1:]:
            return f"{_quoted(token)} has other flags, so text round it may be split differently"
    return None


def _without_rows(tokens: int | None, rows: int | None, side: str) -> list[str]:
    if tokens is None or rows is None or tokens <= rows:
        return []
    return [f"mind that {side} has no embedding row for {counted(tokens - rows, 'token')}"]


def _merge(ids: IdComparison, a: Traits, b: Traits) -> Judgement:
    """Judge whether the two embeddings line up row by row."""
    agreement = _agreement(ids)
    if not ids.identical:
        return "no", f"{agreement}; add the missing tokens and resize, or merge by token"
    in_a, in_b = a.rows, b.rows
    if differ(in_a, in_b):
        rows = f"A has {in_a:,} embedding rows and B {in_b:,}"
        return "no", f"{agreement}, but {rows}; resize one first"
    if None in (in_a, in_b):
        side = "A" if in_a is None else "B"
        return "unknown", f"{agreement}, but no file gives the embedding rows of {side}"
    alike = f"the same architecture, width and layers, and {in_a:,} embedding rows"
    return "yes", f"{agreement}, and both have {alike}"


def _distill(ids: IdComparison, a: Traits, b: Traits) -> Judgement:
    """Judge whether the two models' logits line up."""
    agreement = _agreement(ids)
    if not ids.identical:
        return "no", f"{agreement}; the other has no trained logits for those"
    if differ(a.embedding_rows, b.embedding_rows):
        rows = min(a.embedding_rows or 0, b.embedding_rows or 0)
        short = _without_rows(a.vocab_size, rows, "A" if rows == a.embedding_rows else "B")
        cut = f"cut both logits to {rows:,}"
        trl = "TRL refuses unequal sizes, so there resize one model, or use its GOLD trainer"
        return "yes", "; ".join([agreement, cut, trl, *short])
    return "yes", agreement


def _drafting(use: Use, ids: IdComparison, a: Traits, b: Traits) -> Verdict:
    tool, check = TOOLS[use]
    accepts, why = check(ids, a, b)
    if forbidden := _ids_forbid(ids):
        answer, reason = forbidden
        if accepts:
            return Verdict(use, answer, f"{tool} would accept them ({why}), but {reason}", accepts)
        way_out = f"; {why}" if use == "transformers" and accepts is False else ""
        return Verdict(use, answer, reason + way_out, accepts)
    if accepts is None:
        return Verdict(use, "unknown", f"{_agreement(ids)}; {why}")
    outcome = f"{tool} {'accepts' if accepts else 'refuses'} them: {why}; {_agreement(ids)}"
    return Verdict(use, "yes" if accepts else "no", outcome, accepts)


_PURPOSES: dict[Use, Callable[[IdComparison, Traits, Traits], Judgement]] = {
    "data": _data,
    "merge": _merge,
    "distill": _distill,
}
_NETWORK_CHECKS = {"merge": obstacle_to_merging, "distill": obstacle_to_distilling}
