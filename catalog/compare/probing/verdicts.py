"""Corrects the verdicts of `diff` and `compat` for a witness. Finding none changes no verdict."""

from collections.abc import Callable
from dataclasses import replace

from catalog.compare.ids import IdComparison
from catalog.compare.pair import ModelPair
from catalog.compare.uses.traits import Traits
from catalog.compare.uses.verdicts import suspect_difference
from catalog.compare.wording import short_names
from catalog.core.text import visible
from catalog.records import Compat, Diff, Probing, Verdict, Witness

_LONGEST_QUOTE = 40
_UNEXPLAINED = "No cause was found in their files."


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
        shown = _shown_by(witness, *short_names(found.a, found.b))
        summary = f"{shown}, although they have the same tokens and ids. {_UNEXPLAINED}"
        found = replace(found, verdict="same-ids", summary=summary)
    return replace(found, witness=witness, probing=probing)


def probed_compat(
    found: Compat,
    ids: IdComparison,
    traits: tuple[Traits, Traits],
    witness: Witness | None,
    probing: Probing,
) -> Compat:
    verdicts = tuple(
        _refuted(each, witness, ids, *traits) if witness else each for each in found.verdicts
    )
    asked = next(each for each in verdicts if each.use == found.use)
    found = replace(found, verdict=asked.verdict, reason=asked.reason, verdicts=verdicts)
    return replace(found, witness=witness, probing=probing)


def _refuted(
    verdict: Verdict, witness: Witness, ids: IdComparison, a: Traits, b: Traits
) -> Verdict:
    if verdict.use != "data" or verdict.verdict == "no":
        return verdict
    suspect = suspect_difference(ids, a, b)
    cause = f"A possible cause: {suspect}." if suspect else _UNEXPLAINED
    return replace(verdict, verdict="no", reason=f"{_shown_by(witness, a.name, b.name)}. {cause}")


def _shown_by(witness: Witness, a: str, b: str) -> str:
    quoted = visible(witness.text)
    quoted = quoted if quoted.startswith('"') else f'"{quoted}"'
    text = f"the text {quoted}" if len(witness.text) <= _LONGEST_QUOTE else "a long text"
    return f"{a} and {b} give {text} different ids"
