"""Reports whether two models can be used together, with a verdict for each use."""

from catalog.compare.ids import IDS_SHOWN
from catalog.compare.pair import ModelPair
from catalog.compare.uses.traits import Traits
from catalog.compare.uses.verdicts import USES, judge
from catalog.core.model import NamedModel
from catalog.records import Compat, Use


def compat(a: NamedModel, b: NamedModel, use: Use) -> Compat:
    ids, traits = ModelPair(a.model, b.model).ids, Traits.of_pair(a, b)
    verdicts = {each: judge(each, ids, *traits) for each in USES}
    differences = [*ids.clashing.first]
    # A model is only known to lack an id if all of its tokens are known.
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
        first_differences=tuple(differences[:IDS_SHOWN]),
        complete=ids.a_complete and ids.b_complete,
    )
