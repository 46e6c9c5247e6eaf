"""`tokcat log` and `tokcat trim`."""

from typing import Annotated

import typer

import catalog
from catalog.ui.cli.options import Db, Format, Limit, Raw, model_argument
from catalog.ui.cli.output import Output

_Model = Annotated[
    str | None, model_argument("MODEL", "A name, a part of one or a glob. By default all models.")
]


def log(
    model: _Model = None,
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="Only from this day or time on, in UTC.")
    ] = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Show what was added, changed, moved and removed, newest first.

    The version before the current one is MODEL@{1}, and the one at the end of a day is
    MODEL@{2026-12-01}. show, tokens, diff, compat and chat take these as models.

    \b
    Examples:
      tokcat log heron-chat
      tokcat log --since 2026-12-01 --format json
    """
    from catalog.records import Event
    from catalog.ui.text import lists

    output = Output(format, limit, raw)
    found = catalog.Catalog(db).log(model, since=since, limit=output.limit())
    output.records(Event, found, lambda: lists.log(found))


def trim(
    model: _Model = None,
    keep: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Keep the latest N earlier versions of each model."),
    ] = None,
    before: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Drop only versions that were replaced before this."),
    ] = None,
    db: Db = None,
    format: Format = "table",
    raw: Raw = False,
) -> None:
    """Drop earlier versions of models to free their space. The log stays.

    \b
    Examples:
      tokcat trim --keep 3
      tokcat trim 'runs/*' --before 2026-06-01
    """
    from catalog.core.text import counted

    names = catalog.Catalog(db).trim(model, keep=keep, before=before)
    line = f"Dropped {counted(len(names), 'earlier version')}."
    Output(format, None, raw).rows(["version"], ([name] for name in names), lambda: [line])
