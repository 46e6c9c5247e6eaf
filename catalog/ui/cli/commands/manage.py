"""`tokcat stats` and `tokcat remove`."""

from typing import Annotated

import catalog
from catalog.ui.cli.options import Db, Format, Raw, model_argument
from catalog.ui.cli.output import Output


def stats(db: Db = None, format: Format = "table", raw: Raw = False) -> None:
    """Count what the catalog holds.

    \b
    Examples:
      tokcat stats
    """
    from catalog.records import Stats
    from catalog.ui.text import lists

    found = catalog.Catalog(db).stats()
    Output(format, None, raw).records(Stats, [found], lambda: lists.stats(found))


def remove(
    models: Annotated[list[str], model_argument("MODEL", "Full names, or globs in quotes.")],
    db: Db = None,
    format: Format = "table",
    raw: Raw = False,
) -> None:
    """Forget models and their history. Their files are not touched.

    \b
    Examples:
      tokcat remove acme/heron-mini
      tokcat remove '*/checkpoint-*'
    """
    from catalog.core.text import counted, first_few, printable

    names = catalog.Catalog(db).remove(*models)
    line = printable(f"Removed {counted(len(names), 'model')}: {first_few(names, 10)}.")
    Output(format, None, raw).rows(["model"], ([name] for name in names), lambda: [line])
