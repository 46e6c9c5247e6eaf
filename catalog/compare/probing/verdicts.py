"""Corrects the verdicts of `diff` and `compat` for a witness. Finding none changes no verdict."""

from collections.abc import Callable
from dataclasses import replace

from catalog.compare.pair import ModelPair
from catalog.core.text import visible
from catalog.records import Compat, Diff, Probing, Verdict, Witness

_LONGEST_QUOTE = 40


def bears_on_data(pair: ModelPair) -> Callable[[Witness], bool]:
    """Return a test of whether a witness disproves the `data` use.

    That use promises nothing about bos and eos, or about a token that only one model has.
    """
    a, b, tokens = pair.a.tokenizer, pair.b.tokenizer, pair.tokens
    only_a, only_b = ({i for i, *_ in own} for own in (tokens.removed, tokens.added))
    own_tokens = [token for *_, token in (*tokens.removed, *tokens.added) if token]
    ends = {role.id for role in (*a.roles, *b.roles) if role.role in ("bos", "eos")}

    def bears(witness: Witness) -> bool:
        in_a, in_b = (
            [i for i in ids if not (witness.special and i in ends)]
            for ids in (witness.a, witness.b)
        )
        if in_a == in_b or not (only_a.isdisjoint(in_a) and only_b.isdisjoint(in_b)):
            return False
        return not any(token in witness.text for token in own_tokens)

    return bears


def probed_diff(found: Diff, witness: Witness | None, probing: Probing) -> Diff:
    if witness and found.verdict == "identical":
        summary = f"Same tokens and ids, and no difference is known, yet {_shown_by(witness)}."
        found = replace(found, verdict="same-ids", summary=summary)
    return replace(found, witness=witness, probing=probing)


def probed_compat(found: Compat, witness: Witness | None, probing: Probing) -> Compat:
    verdicts = tuple(_refuted(each, witness) if witness else each for each in found.verdicts)
    asked = next(each for each in verdicts if each.use == found.use)
    found = replace(found, verdict=asked.verdict, reason=asked.reason, verdicts=verdicts)
    return replace(found, witness=witness, probing=probing)


def _refuted(verdict: Verdict, witness: Witness) -> Verdict:
    if verdict.use != "data" or verdict.verdict == "no":
        return verdict
    before = "no difference is known" if verdict.verdict == "yes" else verdict.reason
    return replace(verdict, verdict="no", reason=f"{_shown_by(witness)}; {before}")


def _shown_by(witness: Witness) -> str:
    is_short = len(witness.text) <= _LONGEST_QUOTE
    quoted = visible(witness.text)
    quoted = quoted if quoted.startswith('"') else f'"{quoted}"'
    return f"{f'the text {quoted}' if is_short else 'a long text'} gets other ids"
