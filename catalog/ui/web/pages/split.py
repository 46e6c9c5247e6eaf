"""A text cut into pieces by a few models."""

from collections.abc import Sequence
from typing import NamedTuple, cast, get_args

from catalog.api import Catalog
from catalog.core.arguments import one_of
from catalog.errors import UsageError
from catalog.records import Encoding, EngineChoice
from catalog.ui.text.witness import first_difference
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query
from catalog.ui.web.names import all_names, chosen_model

_SIDES = "abcd"
# The text travels in the address, anew for each key that is pressed.
_LONGEST_TEXT = 4_000
_SAMPLE = "Hello, world! It's 2024:  naïve café, 你好 🙂\n    return x[0] + 12345"


class _Row(NamedTuple):
    encoding: Encoding
    marks: Sequence[int] = ()
    """The places of the tokens at which a difference starts."""
    remark: str = ""


def split(catalog: Catalog, query: Query) -> Page:
    """Show the form and the pieces. Without a text, the page's script fetches the pieces later."""
    # `encode` takes paths too, so it only ever gets a name that `show` has given.
    typed = [side for side in _SIDES if query.get(side, "").strip()]
    names = [chosen_model(catalog, query, side).name for side in typed]
    engine = query.get("engine") or None
    if engine:
        one_of("engine", engine, get_args(EngineChoice))
    # A form sends each line break as CRLF, which is not what was typed.
    text = query.get("text", _SAMPLE).replace("\r\n", "\n")
    if len(text) > _LONGEST_TEXT:
        raise UsageError(f"This page takes {_LONGEST_TEXT:,} characters. Use `tokcat encode`.")
    encodings: list[Encoding] = []
    missing = None
    if names and "text" in query:
        special, by = bool(query.get("special")), cast("EngineChoice | None", engine)
        try:
            encodings += catalog.encode(text, model=names, engine=by, special=special)
        except UsageError as error:
            missing = str(error)
    encodings.sort(key=lambda encoding: names.index(encoding.model))
    values = {"names": names, "splits": _compared(encodings), "missing": missing}
    if query.get("only") == "pieces":
        return Page("pieces", values)
    form = {
        "chosen": dict(zip(_SIDES, names, strict=False)),
        "sides": _SIDES[: max(len(names) + 1, 2)],
        "offered": all_names(catalog),
        "engines": get_args(EngineChoice),
        "text": text,
        "longest": _LONGEST_TEXT,
    }
    return Page("split", values | form, has_script=True)


def _compared(encodings: Sequence[Encoding]) -> list[_Row]:
    """Compare each encoding with the first that has ids, and mark that where others differ."""
    first = next((each for each in encodings if each.ids is not None), None)
    rows = [
        _compared_with(first, each)
        if first and each is not first and not each.problem
        else _Row(each)
        for each in encodings
    ]
    marks = [mark for row in rows for mark in row.marks]
    return [row._replace(marks=marks) if row.encoding is first else row for row in rows]


def _compared_with(first: Encoding, other: Encoding) -> _Row:
    """Compare the pieces first and then the ids, because unrelated models share no id."""
    if (place := first_difference(_cuts(first), _cuts(other))) is not None:
        return _Row(other, [place], f"Cut differently from the first, from token {place + 1:,} on.")
    if (place := first_difference(first.ids or (), other.ids or ())) is not None:
        return _Row(other, [place], f"The same pieces, but another id at token {place + 1:,}.")
    return _Row(other, (), "The same ids as the first.")


def _cuts(encoding: Encoding) -> list[str]:
    """Return the pieces without the space that some models put before a text."""
    pieces = list(encoding.pieces or ())
    return [piece.removeprefix(" ") for piece in pieces[:1]] + pieces[1:]
