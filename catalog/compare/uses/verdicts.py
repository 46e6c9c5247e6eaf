"""Gives the verdict and its reason for each use of two models.

"Yes" always needs the ids to agree. Some tools ask for less, so a verdict also says whether
the tool would accept the pair, rightly or not. A reason starts with what decides the verdict.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import get_args

from catalog.compare.ids import IdComparison, Ids
from catalog.compare.specs import SpecComparison, compare_specs
from catalog.compare.uses.network_fit import (
    Judgement,
    obstacle_to_distilling,
    obstacle_to_drafting,
    obstacle_to_merging,
)
from catalog.compare.uses.tools import BY_WAY_OF_TEXT, TOOLS
from catalog.compare.uses.traits import Traits, differ
from catalog.compare.wording import key_in_words, libraries, quoted, unknown_tokens, why_stale
from catalog.core.text import counted, first_few
from catalog.core.wording import agree, joined
from catalog.records import Use, Verdict

USES: tuple[Use, ...] = get_args(Use)
_SAME_IDS = "Both have the same tokens, with the same ids."


def judge(use: Use, ids: IdComparison, a: Traits, b: Traits) -> Verdict:
    if a.stale or b.stale:
        return Verdict(use, "unknown", why_stale((a if a.stale else b).name))
    if use in TOOLS:
        verdict, obstacle = _drafting(use, ids, a, b), obstacle_to_drafting(use, a, b)
    else:
        verdict = Verdict(use, *(_ids_forbid(ids, a, b) or _PURPOSES[use](ids, a, b)))
        obstacle = _NETWORK_CHECKS[use](a, b) if use in _NETWORK_CHECKS else None
    if obstacle is None:
        return verdict
    # The networks forbid the use, or leave it open, whatever the tokens allow.
    answer, why = obstacle
    if answer == "unknown" and verdict.verdict != "yes":
        return verdict
    if forbidden := _ids_forbid(ids, a, b):
        return verdict if forbidden[0] == "no" else replace(verdict, verdict="no", reason=why)
    # Advice to add tokens or to resize would mislead, since the pair would still not fit.
    return replace(verdict, verdict=answer, reason=f"{why} {_agreement(ids, a, b)}")


def _ids_forbid(ids: IdComparison, a: Traits, b: Traits) -> Judgement | None:
    sides = ((a, ids.a_complete), (b, ids.b_complete))
    unknown = unknown_tokens((t.name, t.why_incomplete) for t, complete in sides if not complete)
    if count := ids.clashing.count:
        first = ids.clashing.first[0]
        how_many = f"{'At least ' if unknown else ''}{counted(count, 'id stands', 'ids stand')}"
        example = f"{quoted(first.a)} in {a.name} and {quoted(first.b)} in {b.name}"
        return (
            "no",
            f"{how_many} for different tokens: id {first.id} is {example}. {unknown}".strip(),
        )
    if ids.moved:
        in_a, in_b, token = ids.moved
        example = f"{quoted(token)} is {in_a} in {a.name} and {in_b} in {b.name}"
        return "no", f"The same token has different ids: {example}. {unknown}".strip()
    return ("unknown", f"The ids cannot be compared. {unknown}") if unknown else None


def _only(owner: Traits, other: Traits, extra: Ids) -> str:
    first = extra.first[0]
    example = f"{'starting with ' * (extra.count > 1)}{quoted(first.a or first.b)} at id {first.id}"
    return f"{owner.name} has {counted(extra.count, 'token')} that {other.name} lacks ({example})"


def _agreement(ids: IdComparison, a: Traits, b: Traits) -> str:
    sides = ((a, b, ids.only_a), (b, a, ids.only_b))
    extras = ", and ".join(_only(*side) for side in sides if side[2].count)
    return f"Their shared tokens have the same ids, but {extras}." if extras else _SAME_IDS


def _data(ids: IdComparison, a: Traits, b: Traits) -> Judgement:
    """Judge whether the second model can read text that the first has tokenized."""
    if ids.only_a.count:
        harm = f"and its data may hold {agree(ids.only_a.count, 'it', 'them')}"
        reverse = "no token is missing the other way round"
        reverse = _only(b, a, ids.only_b) if ids.only_b.count else reverse
        shared = f"Their shared tokens have the same ids, and {reverse}."
        return "no", f"{_only(a, b, ids.only_a)}, {harm}. {shared}"
    agreement = _agreement(ids, a, b)
    if how := _proved_difference(a, b):
        return "no", f"They split text differently: {how}. {agreement}"
    specs = _specs_for_data(ids, a, b)
    if doubt := suspect_difference(ids, a, b):
        return "unknown", f"They may split text differently: {doubt}. {agreement}"
    if specs.gaps:
        why = specs.gaps[0].in_words(a.name, b.name)
        return "unknown", f"The files do not show whether they split text alike: {why}. {agreement}"
    unless = ", unless it holds a token that only one of them has" if ids.only_b.count else ""
    remarks = [f"Any text gets the same ids from both (an added bos or eos aside){unless}."]
    remarks += [agreement] if unless else []
    remarks += (f"Note that {gap.in_words(a.name, b.name)}." for gap in specs.one_sided)
    if differ(a.eos_id, b.eos_id):
        remarks.append(
            f"Note that the eos id is {a.eos_id} in {a.name} and {b.eos_id} in {b.name}."
        )
    return "yes", " ".join([*remarks, *_without_rows(a.vocab_size, b)])


def _proved_difference(a: Traits, b: Traits) -> str | None:
    if differ(a.algorithm, b.algorithm):
        return f"{a.name} uses {a.algorithm} and {b.name} uses {b.algorithm}"
    if differ(a.lowercases, b.lowercases):
        return f"only {(a if a.lowercases else b).name} lowercases it"
    return "their BPE merges differ" if differ(a.merges, b.merges) else None


def _specs_for_data(ids: IdComparison, a: Traits, b: Traits) -> SpecComparison:
    specs = compare_specs(a.specs, b.specs).without_tokens(ids.own_added)
    return specs.without_ends((a.bos_id, a.eos_id), (b.bos_id, b.eos_id))


def suspect_difference(ids: IdComparison, a: Traits, b: Traits) -> str | None:
    """Return a difference for which the two may split a text differently, if one is known."""
    specs = _specs_for_data(ids, a, b)
    if differences := specs.differences:
        keys = [key_in_words(key) for key in dict.fromkeys(d.key for d in differences)]
        when = libraries((d.loader for d in differences), ", when loaded by ")
        return f"they differ in {first_few(keys) if keys[3:] else joined(keys)}{when}"
    # The `special` flag changes ids only in a loader that can be told to ignore special tokens.
    heeds_special = a.is_gguf or specs.splits_special_tokens
    for token, in_a, in_b in () if specs.gaps else ids.reflagged:
        if in_a is None or in_b is None:
            owner = (a if in_a else b).name
            return f"{quoted(token)} is an added token only in {owner}, which splits it off first"
        if heeds_special or in_a[1:] != in_b[1:]:
            return f"the added token {quoted(token)} has different flags, such as lstrip or rstrip"
    return None


def _without_rows(tokens: int | None, model: Traits) -> Iterator[str]:
    if tokens is not None and model.embedding_rows is not None and tokens > model.embedding_rows:
        lacking = f"{tokens - model.embedding_rows:,} of the tokens"
        yield f"Note that the embedding matrix of {model.name} has no row for {lacking}."


def _merge(ids: IdComparison, a: Traits, b: Traits) -> Judgement:
    """Judge whether the two embeddings line up row by row."""
    if not ids.identical:
        advice = "Add the missing tokens and resize the embeddings, or merge those token by token."
        return "no", f"{_agreement(ids, a, b)} {advice}"
    if differ(a.rows, b.rows):
        rows = f"The embedding matrix has {a.rows:,} rows in {a.name} and {b.rows:,} in {b.name}"
        return "no", f"{rows}, so resize one first. {_SAME_IDS}"
    if None in (a.rows, b.rows):
        name = (a if a.rows is None else b).name
        return "unknown", f"No file gives the size of the embedding matrix of {name}. {_SAME_IDS}"
    alike = f"architecture, hidden size and number of layers, and {a.rows:,} embedding rows"
    return "yes", f"Both have the same tokens, ids, {alike}."


def _distill(ids: IdComparison, a: Traits, b: Traits) -> Judgement:
    """Judge whether the two models' logits line up."""
    if not ids.identical:
        harm = "A model has no trained logits for tokens that it lacks."
        return "no", f"{_agreement(ids, a, b)} {harm}"
    if differ(a.embedding_rows, b.embedding_rows):
        smaller = min(a, b, key=lambda traits: traits.embedding_rows or 0)
        cut = (
            f"Their logits differ in size, so keep the first {smaller.embedding_rows:,} of each. "
            "TRL refuses unequal sizes: for TRL, resize one model or use its GOLD trainer."
        )
        return "yes", " ".join([_SAME_IDS, cut, *_without_rows(a.vocab_size, smaller)])
    return "yes", _SAME_IDS


def _drafting(use: Use, ids: IdComparison, a: Traits, b: Traits) -> Verdict:
    tool, check = TOOLS[use]
    accepts, why = check(ids, a, b)
    way_out = f" {BY_WAY_OF_TEXT}" if use == "transformers" and accepts is False else ""
    refusal = f"{tool} refuses the pair, because {why}.{way_out}"
    if forbidden := _ids_forbid(ids, a, b):
        answer, reason = forbidden
        if accepts:
            reason += f" {tool} would still accept the pair, because {why}."
        return Verdict(use, answer, f"{reason} {refusal}" if way_out else reason, accepts)
    if accepts is None:
        return Verdict(use, "unknown", f"{tool} {why}. {_agreement(ids, a, b)}")
    outcome = f"{tool} accepts the pair, because {why}." if accepts else refusal
    return Verdict(use, "yes" if accepts else "no", f"{outcome} {_agreement(ids, a, b)}", accepts)


_PURPOSES: dict[Use, Callable[[IdComparison, Traits, Traits], Judgement]] = {
    "data": _data,
    "merge": _merge,
    "distill": _distill,
}
_NETWORK_CHECKS = {"merge": obstacle_to_merging, "distill": obstacle_to_distilling}
