"""Lists the columns of the public views."""

from catalog.core.arguments import one_of
from catalog.db.views import MEANINGS
from catalog.records import Column
from catalog.results import Listing


def schema(view: str | None) -> Listing[Column]:
    names = MEANINGS if view is None else [one_of("view", view, MEANINGS)]
    return Listing(
        Column(name, MEANINGS[name][0], column, meaning)
        for name in names
        for column, meaning in MEANINGS[name][1].items()
    )
