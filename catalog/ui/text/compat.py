"""Writes the results of `compat` as text."""

from collections.abc import Iterator
from typing import NamedTuple

from catalog.compare.wording import short_names
from catalog.core.choices import Use
from catalog.core.text import counted, first_few
from catalog.records import Compat, Fit
from catalog.results import Listing
from catalog.ui.text.causes import by_cause, is_cut, the_rest
from catalog.ui.text.table import more_rows, name_cell, spaced, table, token_cell
from catalog.ui.text.witness import TRY_PROBING, outcome
from catalog.ui.text.wrap import Heading, prose

_INDENT = "  "
_CAUSES_SHOWN = 4


class _UseInWords(NamedTuple):
    title: str
    claim: str
    """A clause about the models `a` and `b`, with `can` for "can" or "cannot"."""


def _drafting(tool: str, method: str = "speculative decoding") -> _UseInWords:
    claim = f"{{b}} {{can}} be a draft model for {{a}} in {tool}"
    return _UseInWords(f"{method.capitalize()} in {tool}", claim)


_USES: dict[Use, _UseInWords] = {
    "data": _UseInWords("Reusing tokenized data", "{b} {can} use data that {a} has tokenized"),
    "merge": _UseInWords(
        "Merging weights or moving an adapter", "{b} {can} be merged with {a} as it is"
    ),
    "distill": _UseInWords("Distilling logits", "{b} {can} be distilled from the logits of {a}"),
    "llama.cpp": _drafting("llama.cpp"),
    "vllm": _drafting("vLLM"),
    "transformers": _drafting("transformers", "assisted generation"),
}


def compat(found: Compat) -> Iterator[str]:
    names = short_names(found.a, found.b)
    lead = {"yes": "Yes:", "no": "No:", "unknown": "It is unknown whether"}[found.verdict]
    claim = _claim(found.use, *names, "cannot" if found.verdict == "no" else "can")
    head: list[str] = [Heading(f"{lead} {claim}."), *prose(found.reason, _INDENT)]
    for short, full in zip(names, map(name_cell, (found.a, found.b)), strict=True):
        if short != full and found.a != found.b:
            head += prose(f"({short} is {full})", _INDENT)
    probing = list(outcome(found.witness, found.probing, names))
    is_open = any((each.use, each.verdict) == ("data", "unknown") for each in found.verdicts)
    if is_open and found.complete and not probing:
        probing = [TRY_PROBING]
    return spaced([head, list(_other_uses(found)), probing, list(_differences(found, names))])


def _claim(use: Use, a: str, b: str, can: str = "can") -> str:
    return _USES[use].claim.format(a=a, b=b, can=can)


def _other_uses(found: Compat) -> Iterator[str]:
    previous = found.reason
    for each in found.verdicts:
        if each.use != found.use:
            title = f"{_USES[each.use].title} (--for {each.use}): {each.verdict}"
            if each.reason == previous:
                yield Heading(f"{title}, for the same reason")
            else:
                yield from [Heading(title), *prose(each.reason, _INDENT)]
            previous = each.reason


def _differences(found: Compat, names: tuple[str, str]) -> Iterator[str]:
    if found.first_differences:
        yield Heading("The first ids whose tokens differ")
        rows = ((d.id, _or_none(d.a), _or_none(d.b)) for d in found.first_differences)
        yield from table(("id", *names), rows, _INDENT)


def _or_none(token: str | None) -> str:
    return "none" if token is None else token_cell(token)


def fits(found: Listing[Fit], model: str, use: Use) -> Iterator[str]:
    subject = counted(found.total, "model") if found else "no model was found that"
    yield Heading(f"In the catalog, {_claim(use, name_cell(model), subject)}.")
    if not found:
        yield "To see why a model is not listed, name it as the second model."
    yield from table(("model", "why"), ((name_cell(fit.model), fit.reason) for fit in found))
    yield from more_rows(len(found), found.total)
    if causes := by_cause(found.unknown_models):
        yield from ("", f"The answer is unknown for {counted(found.unknown, 'model')}:")
        for reason, size, names in causes[:_CAUSES_SHOWN]:
            yield from prose(reason, _INDENT)
            yield from prose(first_few(names, total=size), _INDENT * 2)
        yield from the_rest(causes[_CAUSES_SHOWN:])
        if is_cut(causes):
            yield "Add --unknown to list them all, each with its cause."
