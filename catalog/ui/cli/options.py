"""The options and arguments that several commands take."""

import glob
from pathlib import Path
from typing import Annotated, Literal

import typer

import catalog

_COMPLETIONS = 200


def complete_model(ctx: typer.Context, incomplete: str) -> list[str]:
    try:
        with catalog.Catalog(ctx.params.get("db")) as opened:
            found = opened.models(f"{glob.escape(incomplete)}*", limit=_COMPLETIONS)
    except catalog.CatalogError:
        return []
    return [model.name for model in found if model.name.isprintable()]


def model_argument(metavar: str, meaning: str) -> object:
    return typer.Argument(
        metavar=metavar, help=meaning, autocompletion=complete_model, show_default=False
    )


def max_length_option(meaning: str) -> object:
    return typer.Option(min=1, metavar="N", help=meaning)


FormatName = Literal["table", "json", "jsonl", "csv"]

Db = Annotated[
    Path | None,
    typer.Option(
        "--db", metavar="PATH", help="The catalog. By default TOKCAT_DB, or ./catalog.db."
    ),
]
Format = Annotated[FormatName, typer.Option("--format", "-f", help="How to print the answer.")]
Limit = Annotated[
    int | None,
    typer.Option(
        "--limit",
        "-n",
        min=0,
        metavar="N",
        help="Print at most N rows; 0 for all. By default only a table is cut short.",
    ),
]
Raw = Annotated[
    bool, typer.Option("--raw", help="In CSV, write text exactly, even if it looks like a formula.")
]
Timeout = Annotated[
    float | None,
    typer.Option("--timeout", min=0, metavar="SECONDS", help="Give up after this long."),
]
Added = Annotated[bool, typer.Option("--added", help="Only added tokens.")]
Special = Annotated[bool, typer.Option("--special", help="Only special tokens.")]
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        "-m",
        metavar="GLOB",
        help="Only these models: a glob, or a part of a name; may be repeated.",
        autocompletion=complete_model,
    ),
]
Targets = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        "-m",
        metavar="TARGET",
        help="A glob, a name or a path; may be repeated. By default the whole catalog.",
        autocompletion=complete_model,
    ),
]
Field = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The dataset's column to use, if several could be meant."),
]
ResponseTemplate = Annotated[
    str | None, typer.Option(metavar="TEXT", help="Train only on what follows this text in a row.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="How many worker processes to use."),
]
Dask = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Read on the Dask cluster with this scheduler."),
]
ModelName = Annotated[str, model_argument("MODEL", "A model's name, or an unambiguous part.")]
