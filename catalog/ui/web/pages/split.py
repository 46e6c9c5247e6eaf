"""A text cut into pieces by a few models."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast, get_args

from catalog.api import Catalog
from catalog.core.arguments import one_of
from catalog.errors import UnknownModelError, UsageError
from catalog.records import Encoding, EngineChoice
from catalog.ui.text.table import text_cell
from catalog.ui.text.witness import first_difference
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query
from catalog.ui.web.mistakes import after_mistake
from catalog.ui.web.names import all_names, chosen_model, is_earlier

_SIDES = "abcd"
# The text travels in the address, anew for each key that is pressed.
_LONGEST_TEXT = 4_000
_SAMPLE = "Hello, world! It's 2024:  naïve café, 你好 🙂\n    return x[0] + 12345"


class _Row(NamedTuple):
    encoding: Encoding
    marks: Sequence[int] = ()
    """The places of the tokens at which a difference starts."""
    remark: str = ""


class _Earlier(NamedTuple):
    """An earlier version in one of the boxes. Its files are not kept, so it cannot split."""

    side: str
    name: str
    today: str | None


def split(catalog: Catalog, query: Query) -> Page:
    """Show the form and the pieces. Without a text, the page's script fetches the pieces later."""
    typed = {side: query[side] for side in _SIDES if query.get(side, "").strip()}
    # A form sends each line break as CRLF, which is not what was typed.
    text = query.get("text", _SAMPLE).replace("\r\n", "\n")
    template, form = "pieces", {}
    if query.get("only") != "pieces":
        template, form = "split", _form(catalog, typed, text)
    try:
        # `encode` takes paths too, so it only ever gets a name that `show` has given.
        chosen = {side: chosen_model(catalog, query, side).name for side in typed}
        answer = {"chosen": chosen, **_answer(catalog, query, chosen, text)}
    except (UnknownModelError, UsageError) as mistake:
        return after_mistake(template, form, mistake)
    return Page(template, {**form, **answer, "message": None}, has_script=True)


def _form(catalog: Catalog, typed: dict[str, str], text: str) -> dict[str, Any]:
    return {
        "chosen": typed,
        "sides": _SIDES[: _SIDES.index(max(typed, default="a")) + 2],
        "offered": all_names(catalog),
        "engines": get_args(EngineChoice),
        "text": text,
        "longest": _LONGEST_TEXT,
    }


def _answer(catalog: Catalog, query: Query, chosen: dict[str, str], text: str) -> dict[str, Any]:
    if engine := query.get("engine") or None:
        one_of("engine", engine, get_args(EngineChoice))
    if len(text) > _LONGEST_TEXT:
        raise UsageError(
            f"This page takes {_LONGEST_TEXT:,} characters, and the text has {len(text):,}."
            " Shorten it, or use `tokcat encode`."
        )
    earlier, names = [], []
    for side, name in chosen.items():
        if is_earlier(catalog, name):
            today = name.rpartition("@")[0]
            earlier.append(_Earlier(side, name, None if is_earlier(catalog, today) else today))
        else:
            names.append(name)
    encodings: list[Encoding] = []
    missing = None
    if names and "text" in query:
        special, by = bool(query.get("special")), cast("EngineChoice | None", engine)
        try:
            encodings += catalog.encode(text, model=names, engine=by, special=special)
        except UsageError as error:
            missing = str(error)
    encodings.sort(key=lambda encoding: names.index(encoding.model))
    splits = _compared(encodings, text)
    return {"names": names, "earlier": earlier, "splits": splits, "missing": missing}


def _compared(encodings: Sequence[Encoding], text: str) -> list[_Row]:
    """Compare each encoding with the first that has ids, and mark that where others differ."""
    first = next((each for each in encodings if each.ids is not None), None)
    rows = [
        _compared_with(first, each, text)
        if first and each is not first and not each.problem
        else _Row(each)
        for each in encodings
    ]
    marks = [mark for row in rows for mark in row.marks]
    return [row._replace(marks=marks) if row.encoding is first else row for row in rows]


def _compared_with(first: Encoding, other: Encoding, text: str) -> _Row:
    """Compare where the text is cut and then the ids, because unrelated models share no id."""
    name = text_cell(first.model) + f" in {first.engine}" * (first.model == other.model)
    place = first_difference(first.ids or (), other.ids or ())
    if first.offsets is not None and other.offsets is not None:
        spans = ([_trimmed(text, *span) for span in of] for of in (first.offsets, other.offsets))
        if (cut := first_difference(*spans)) is not None:
            remark = f"It splits the text differently from {name}, from token {cut + 1:,} on."
            return _Row(other, [cut], remark)
        cuts = f"It splits the text at the same places as {name}, but the ids first differ"
    else:
        cuts = f"The engine gives no offsets, so only ids are compared with {name}. They differ"
    if place is None:
        return _Row(other, (), f"It gives the same ids as {name}.")
    return _Row(other, [place], f"{cuts} at token {place + 1:,}.")


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Return a token's span without the space round it, which only some tokenizers count in."""
    word = text[start:end].lstrip()
    return end - len(word), end - len(word) + len(word.rstrip(" "))
