"""Two models side by side."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import cast, get_args

from catalog.api import Catalog
from catalog.core.arguments import one_of
from catalog.records import Section, TokenRun, Use
from catalog.ui.web.html import Page
from catalog.ui.web.id_map import draw
from catalog.ui.web.links import Query
from catalog.ui.web.names import all_names, chosen_model, is_earlier
from catalog.ui.web.paging import page_of_all, page_of_first, rows_needed

_TOKEN_RUNS = 8
_TOKEN_CHANGES = ("added", "removed", "renumbered")


def compare(catalog: Catalog, query: Query) -> Page:
    # `diff` and `compat` take paths too, so they only ever get a name that `show` has given.
    models = [chosen_model(catalog, query, side) for side in "ab" if query.get(side, "").strip()]
    names = [details.name for details in models]
    use = cast("Use", one_of("use", query.get("use") or "data", get_args(Use)))
    chosen = dict(zip("ab", names, strict=False), use=use)
    form = {"chosen": chosen, "offered": all_names(catalog)}
    if not names:
        return Page("choose", form | {"fits": None})
    if len(names) == 1:
        fits = catalog.compat(names[0], use=use, limit=rows_needed(query))
        if query.get("unknown"):
            shown = page_of_all(query, fits.unknown_models.items())
        else:
            shown = page_of_first(query, ((fit.model, fit.reason) for fit in fits), fits.total)
        return Page("choose", {**form, "fits": shown, "unknown": fits.unknown})
    diff = catalog.diff(*names, limit=_TOKEN_RUNS)
    values = {
        "maps": list(zip(models, draw(*models), strict=True)),
        "compat": catalog.compat(names[0], names[1]),
        "can_split": not any(is_earlier(catalog, name) for name in names),
        "diff": diff,
        "runs": [(key, list(runs)) for key, runs in groupby(diff.runs, attrgetter("change"))],
        "changes": [(key, list(of)) for key, of in groupby(diff.changes, attrgetter("section"))],
    }
    return Page("compare", form | values)


def diff(catalog: Catalog, query: Query) -> Page:
    """Show one part of a diff, with nothing folded or cut short."""
    part = one_of("part", query.get("part", "added"), (*_TOKEN_CHANGES, *get_args(Section)))
    a, b = (chosen_model(catalog, query, side).name for side in "ab")
    found = catalog.diff(a, b, limit=rows_needed(query))
    values = {"diff": found, "part": part, "tokens": None, "changes": None}
    if part in _TOKEN_CHANGES:
        tokens = _unfolded(run for run in found.runs if run.change == part)
        return Page("diff", values | {"tokens": page_of_first(query, tokens, getattr(found, part))})
    changes = [change for change in found.changes if change.section == part]
    return Page("diff", values | {"changes": page_of_all(query, changes)})


def _unfolded(runs: Iterable[TokenRun]) -> Iterator[tuple[int | None, int | None, str]]:
    """Yield each token's id in the first model, its id in the second, and its text."""
    for run in runs:
        for step, token in enumerate(run.tokens):
            a_id, b_id = (None if first is None else first + step for first in (run.a_id, run.b_id))
            yield a_id, b_id, token
