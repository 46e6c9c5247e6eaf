"""Every verdict on one pair of models."""

from catalog.compare.ids import compare_ids
from catalog.compare.tokens_by_id import TokensById
from catalog.compare.uses.traits import Traits
from catalog.compare.uses.verdicts import USES, judge
from catalog.core.model import NamedModel
from catalog.records import Compat, Use

_DIFFERENCES_SHOWN = 8


def compat(a: NamedModel, b: NamedModel, use: Use) -> Compat:
    first, second = a.model.tokenizer, b.model.tokenizer
    ids = compare_ids(TokensById.of(first), TokensById.of(second))
    verdicts = {each: judge(each, ids, Traits.of(a), Traits.of(b)) for each in USES}
    differences = [*ids.clashing.first]
    # That one model lacks an id is only known if all of its tokens are.
    differences += ids.only_a.first if ids.b_complete else ()
    differences += ids.only_b.first if ids.a_complete else ()
    differences.sort(key=lambda difference: difference.id)
    return Compat(
        a=a.name,
        b=b.name,
        use=use,
        verdict=verdicts[use].verdict,
        reason=verdicts[use].reason,
        verdicts=tuple(verdicts.values()),
        first_differences=tuple(differences[:_DIFFERENCES_SHOWN]),
    )
