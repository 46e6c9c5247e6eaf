"""The answers that are one table each."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import groupby, islice
from operator import attrgetter

from catalog.core.text import counted, first_few, printable, visible
from catalog.core.tokenizer import FLAGS
from catalog.records import Column, DecodedToken, Event, Model, Stats, Token
from catalog.results import Listing, Row, Stream
from catalog.ui.text.causes import by_cause, in_brief, is_cut, unknown_note
from catalog.ui.text.table import UNKNOWN, Cell, known, more_rows, name_cell, table, text_cell
from catalog.ui.text.wrap import Heading, prose

# Counting the rest of a query's rows means making them, so it stops here.
_MOST_ROWS_COUNTED = 500_000
NO_MODEL = "No model matches. `tokcat models` alone lists every model in the catalog."
_PREVIOUS = (
    'The column "previous" names the version before a change, as in '
    "`tokcat diff 'MODEL@{1}' MODEL`."
)
_STATS_LABELS = {
    "stale": "models whose files have become unreadable",
    "with_vocabulary": "models with a vocabulary",
    "vocabularies": "distinct vocabularies",
    "vocabulary_tokens": "tokens in those vocabularies",
    "infos": "info findings",
}


def models(found: Listing[Model]) -> Iterator[str]:
    rows = (
        (
            name_cell(model.name, model.stale),
            known(model.tokenizer_class),
            known(model.vocab_size),
            _role_cell(model.pad_token, model.pad_id, model.pad_status),
            _role_cell(model.eos_token, model.eos_id, model.eos_status),
        )
        for model in found
    )
    yield from table(("model", "class", "tokens", "pad", "eos"), rows)
    yield from more_rows(len(found), found.total) if found else [NO_MODEL]
    others = counted(found.unknown, "other model")
    yield from unknown_note(f"It is unknown whether {others} would match:", found.unknown_models)


def _role_cell(token: str | None, token_id: int | None, status: str) -> str:
    if token is None:
        return status
    return f"{visible(token)} {'(id unknown)' if token_id is None else token_id}"


def flags_cell(token: Token) -> str:
    """Return the names of the flags that are set."""
    flags = {flag: getattr(token, flag) for flag in FLAGS}
    words = ["added"] * token.added + [flag for flag, is_set in flags.items() if is_set]
    if token.added and None in flags.values():
        words.append(f"(flags {UNKNOWN})")
    return " ".join(words)


def _origin_cell(token: Token) -> str:
    moved = "" if token.written_id is None else f" (the file says id {token.written_id})"
    return text_cell(token.source) + moved


def tokens(
    found: Stream[Token],
    limit: int | None,
    stale: Container[str],
    with_model: bool,
    hints: Iterable[str] = (),
) -> Iterator[str]:
    """Show the tokens. `hints` are read only if there are none."""
    skip = 0 if with_model else 1
    shown = list(islice(found, limit))
    rows: list[tuple[Cell, ...]] = [
        (
            name_cell(t.model, t.model in stale),
            t.id,
            visible(t.token),
            *([visible(t.text)] if isinstance(t, DecodedToken) else []),
            flags_cell(t),
            _origin_cell(t),
        )
        for t in shown
    ]
    header = ("model", "id", "token", *["text"] * ("text" in found.columns), "flags", "source")
    yield from table(header[skip:], (row[skip:] for row in rows))
    yield from more_rows(len(rows), found.total or 0) if rows else ["No token matches."]
    yield from () if rows else hints
    yield from stale_note([t.model for t in shown if t.model in stale])
    if with_model:
        whose, what = counted(found.unknown, "model"), "more" if rows else "matches"
        headline = f"There may be {what} in {whose} whose tokens are not all known:"
        yield from unknown_note(headline, found.unknown_models)
    else:
        for cause in found.unknown_models.values():
            yield printable(f"This model may have more tokens, which are unknown: {cause}.")


def stale_note(names: Iterable[str]) -> Iterator[str]:
    if listed := first_few([name_cell(name) for name in dict.fromkeys(names)]):
        yield f"Stale: {listed}. A file has become unreadable, so these tokens were read earlier."


def log(found: Listing[Event]) -> Iterator[str]:
    rows = (
        (
            event.time[:16].replace("T", " ") if event.time else UNKNOWN,
            name_cell(event.model),
            event.change,
            text_cell(event.summary),
            "@" + event.previous.rpartition("@")[2] if event.previous else "",
        )
        for event in found
    )
    yield from table(("time (UTC)", "model", "change", "summary", "previous"), rows)
    yield from more_rows(len(found), found.total) if found else ["Nothing is in the log."]
    if any(event.previous for event in found):
        yield _PREVIOUS
    if found.unknown:
        causes = by_cause(found.unknown_models)
        yield f"The first ingest has no date for {counted(found.unknown, 'other model')}:"
        yield from in_brief(causes)
        yield from ["Leave out --since to list them all."] * is_cut(causes)


def sql(found: Stream[Row], limit: int | None) -> Iterator[str]:
    rows = [[_sql_cell(value) for value in row] for row in islice(found, limit)]
    yield from table(found.columns, rows) if rows else ["No rows."]
    rest = sum(1 for _ in islice(found, _MOST_ROWS_COUNTED))
    yield from more_rows(0, rest, at_least=rest == _MOST_ROWS_COUNTED)


def _sql_cell(value: Cell | bytes | None) -> Cell:
    if value is None:
        return "NULL"
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    if isinstance(value, str):
        return '"NULL"' if value == "NULL" else text_cell(value)
    return value


def schema(columns: Sequence[Column]) -> Iterator[str]:
    width = max(len(column.column) for column in columns)
    for index, (view, of_view) in enumerate(groupby(columns, attrgetter("view", "one_row_per"))):
        yield from [""] * bool(index)
        yield Heading("{}: one row per {}".format(*view))
        for column in of_view:
            yield from prose(column.meaning, f"  {column.column:{width}}  ")


def stats(found: Stats) -> Iterator[str]:
    rows = [
        (
            _STATS_LABELS.get(key, key.replace("_", " ")),
            f"{value:,}" if isinstance(value, int) else name_cell(value),
        )
        for key, value in asdict(found).items()
    ]
    yield from table(None, rows)
    if found.unreadable_files:
        query = "select model, name, problem from files where problem is not null"
        yield "The unreadable files include those that loading does not need. To list them:"
        yield f'  tokcat sql "{query}"'
    if found.errors or found.warnings or found.infos:
        yield "`tokcat check` lists the findings."
