"""Whether two models can be used together, for each use.

"Yes" always needs the ids to agree. Some tools ask for less, so what the tool would do is told
apart from whether it is right.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, get_args

from catalog.compare.ids import IdComparison, Ids
from catalog.domain.columns import columns_of
from catalog.domain.model import NamedModel
from catalog.domain.text import counted, visible
from catalog.records import Answer, Use, Verdict

USES: tuple[Use, ...] = get_args(Use)
# The columns of the model table that follow `spelling` in Traits.
TRAIT_COLUMNS = (
    "algorithm",
    "merges",
    "splitting",
    "lowercases",
    "embedding_rows",
    "config_vocab_size",
    "vocab_size",
    "adds_bos",
    "adds_eos",
    "bos_id",
    "eos_id",
    "stale",
)
_LLAMA_CPP_SIZE_GAP = 128
_LLAMA_CPP_FIRST_COMPARED_ID = 5


@dataclass(frozen=True, slots=True)
class Traits:
    """What the verdicts need to know of a model, besides its tokens."""

    spelling: str
    algorithm: str | None
    merges: str | None
    splitting: str | None
    lowercases: bool | None
    embedding_rows: int | None
    config_vocab_size: int | None
    vocab_size: int | None
    adds_bos: bool | None
    adds_eos: bool | None
    bos_id: int | None
    eos_id: int | None
    stale: bool

    @classmethod
    def of(cls, named: NamedModel) -> Self:
        tokenizer = named.model.tokenizer
        columns = columns_of(tokenizer) | {"stale": named.stale}
        return cls.from_row([tokenizer.spelling, *(columns[name] for name in TRAIT_COLUMNS)])

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> Self:
        return cls(*row)


Judgement = tuple[Answer, str]
# Whether a tool's own check passes, and why. None when the files do not tell.
Acceptance = tuple[bool | None, str]


def judge(use: Use, ids: IdComparison, a: Traits, b: Traits) -> Verdict:
    if a.stale or b.stale:
        return Verdict(use, "unknown", f"a file of {'A' if a.stale else 'B'} has become unreadable")
    if use in _TOOLS:
        return _drafting(use, ids, a, b)
    return Verdict(use, *(_ids_forbid(ids) or _PURPOSES[use](ids, a, b)))


def _ids_forbid(ids: IdComparison) -> Judgement | None:
    if ids.clashing.count:
        first = ids.clashing.first[0]
        example = f"{first.id} is {_quoted(first.a)} in A and {_quoted(first.b)} in B"
        return "no", f"their ids differ ({ids.clashing.count:,} in all): id {example}"
    if ids.moved:
        token, in_a, in_b = ids.moved
        return "no", f"their ids differ: {_quoted(token)} is {in_a} in A and {in_b} in B"
    if not (ids.a_complete and ids.b_complete):
        lacking = "A" if ids.b_complete else "B" if ids.a_complete else "both"
        return "unknown", f"the vocabulary of {lacking} is missing, so the ids cannot be compared"
    return None


def _quoted(token: str | None) -> str:
    """In a sentence, a token such as `in` would read as one of its words."""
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


def _differ(a: object, b: object) -> bool:
    return a is not None and b is not None and a != b


def _data(ids: IdComparison, a: Traits, b: Traits) -> Judgement:
    """Can B read text that A has tokenized?"""
    agreement = _agreement(ids)
    if ids.only_a.count:
        swapped = "" if ids.only_b.count else "; A has every id that B makes"
        return "no", f"{agreement}, which B cannot read{swapped}"
    if _differ(a.algorithm, b.algorithm):
        return "no", f"{agreement}, but A splits text by {a.algorithm} and B by {b.algorithm}"
    if _differ(a.lowercases, b.lowercases):
        return "no", f"{agreement}, but only {'A' if a.lowercases else 'B'} lowercases text"
    if _differ(a.merges, b.merges):
        return "no", f"{agreement}, but the merges differ, so words are split differently"
    if _differ(a.splitting, b.splitting):
        return (
            "unknown",
            f"{agreement}, but a different normalizer or pre-tokenizer may split text differently",
        )
    remarks = [agreement]
    if (a.merges is None) != (b.merges is None):
        remarks.append(f"merges were not compared, as only {'A' if a.merges else 'B'} lists them")
    if _differ(a.eos_id, b.eos_id):
        remarks.append(f"mind that eos is {a.eos_id} in A and {b.eos_id} in B")
    return "yes", "; ".join([*remarks, *_without_rows(a.vocab_size, b.embedding_rows, "B")])


def _without_rows(tokens: int | None, rows: int | None, side: str) -> list[str]:
    if tokens is None or rows is None or tokens <= rows:
        return []
    return [f"mind that {side} has no embedding row for {counted(tokens - rows, 'token')}"]


def _merge(ids: IdComparison, a: Traits, b: Traits) -> Judgement:
    """Do their embeddings line up row by row?"""
    agreement = _agreement(ids)
    if not ids.identical:
        return "no", f"{agreement}; add the missing tokens and resize, or merge by token"
    if _differ(a.embedding_rows, b.embedding_rows):
        rows = f"A has {a.embedding_rows:,} embedding rows and B {b.embedding_rows:,}"
        return "no", f"{agreement}, but {rows}; resize one first"
    if a.embedding_rows is None or b.embedding_rows is None:
        return "yes", f"{agreement}; embedding rows were not compared, for want of a config"
    return "yes", f"{agreement}, and both have {a.embedding_rows:,} embedding rows"


def _distill(ids: IdComparison, a: Traits, b: Traits) -> Judgement:
    """Do their logits line up?"""
    agreement = _agreement(ids)
    if not ids.identical:
        return "no", f"{agreement}; the other has no trained logits for those"
    if _differ(a.embedding_rows, b.embedding_rows):
        rows = min(a.embedding_rows or 0, b.embedding_rows or 0)
        short = _without_rows(a.vocab_size, rows, "A" if rows == a.embedding_rows else "B")
        cut = f"cut both logits to {rows:,}, as TRL wants equal sizes"
        return "yes", "; ".join([agreement, cut, *short])
    return "yes", agreement


def _drafting(use: Use, ids: IdComparison, a: Traits, b: Traits) -> Verdict:
    tool, check = _TOOLS[use]
    accepts, why = check(ids, a, b)
    if forbidden := _ids_forbid(ids):
        answer, reason = forbidden
        if accepts:
            return Verdict(use, answer, f"{tool} would accept them ({why}), but {reason}", accepts)
        return Verdict(use, answer, reason, accepts)
    if accepts is None:
        return Verdict(use, "unknown", f"{_agreement(ids)}; {why}")
    outcome = f"{tool} {'accepts' if accepts else 'refuses'} them: {why}; {_agreement(ids)}"
    return Verdict(use, "yes" if accepts else "no", outcome, accepts)


def _equal_config_sizes(ids: IdComparison, a: Traits, b: Traits) -> Acceptance:
    """All that vLLM and transformers compare."""
    if a.config_vocab_size is None or b.config_vocab_size is None:
        return None, "it compares the vocab_size of two config.json files, and one is missing"
    if a.config_vocab_size == b.config_vocab_size:
        return True, f"both configs have vocab_size {a.config_vocab_size:,}"
    return False, f"vocab_size is {a.config_vocab_size:,} in A and {b.config_vocab_size:,} in B"


def _assisted_generation(ids: IdComparison, a: Traits, b: Traits) -> Acceptance:
    accepts, why = _equal_config_sizes(ids, a, b)
    return accepts, f"{why}, so it needs both tokenizers passed" if accepts is False else why


def _llama_cpp(ids: IdComparison, a: Traits, b: Traits) -> Acceptance:
    if a.vocab_size is None or b.vocab_size is None:
        return None, "it compares the tokens"
    # Converting to GGUF fills every spare embedding row with a token.
    smaller, larger = sorted(max(t.vocab_size or 0, t.embedding_rows or 0) for t in (a, b))
    if _differ(a.algorithm, b.algorithm) or (a.algorithm == "BPE" and a.spelling != b.spelling):
        return False, "the vocabularies are of different types"
    if larger - smaller > _LLAMA_CPP_SIZE_GAP:
        return False, f"the sizes differ by {larger - smaller:,}, more than {_LLAMA_CPP_SIZE_GAP}"
    compared = range(_LLAMA_CPP_FIRST_COMPARED_ID, smaller)
    differences = (*ids.clashing.first, *ids.only_a.first, *ids.only_b.first)
    if differing := [difference.id for difference in differences if difference.id in compared]:
        return False, f"the token at id {min(differing)} differs"
    for role, adds, role_ids in (
        ("bos", (a.adds_bos, b.adds_bos), (a.bos_id, b.bos_id)),
        ("eos", (a.adds_eos, b.adds_eos), (a.eos_id, b.eos_id)),
    ):
        if _differ(*adds):
            return False, f"only {'A' if adds[0] else 'B'} adds {role} to each text"
        if all(adds) and _differ(*role_ids):
            return False, f"they add different {role} ids, {role_ids[0]} and {role_ids[1]}"
    if None in (a.adds_bos, b.adds_bos, a.adds_eos, b.adds_eos):
        return None, "no file says whether both add bos and eos, which it compares"
    return (
        True,
        f"type, size, what is added to a text and the tokens from id {compared.start} match",
    )


_PURPOSES: dict[Use, Callable[[IdComparison, Traits, Traits], Judgement]] = {
    "data": _data,
    "merge": _merge,
    "distill": _distill,
}
_TOOLS: dict[Use, tuple[str, Callable[[IdComparison, Traits, Traits], Acceptance]]] = {
    "llama.cpp": ("llama.cpp", _llama_cpp),
    "vllm": ("vLLM", _equal_config_sizes),
    "transformers": ("transformers", _assisted_generation),
}
