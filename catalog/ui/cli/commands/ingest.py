"""`tokcat ingest`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import catalog
from catalog.ui.cli.failures import BAD_NEWS
from catalog.ui.cli.options import Dask, Db, Format, Jobs, Limit, Raw
from catalog.ui.cli.output import Output, warn
from catalog.ui.cli.progress import progress_bar
from catalog.ui.cli.shell import expanded

_CHANGES_SHOWN = 20


def ingest(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE",
            help="Folders, files, s3://bucket/prefix or hf://org/model[@revision].",
        ),
    ] = None,
    hf_cache: Annotated[
        bool, typer.Option("--hf-cache", help="Also read the Hugging Face cache.")
    ] = False,
    ollama: Annotated[bool, typer.Option("--ollama", help="Also read Ollama's models.")] = False,
    from_file: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A list of sources, one on each line; - for stdin."),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Skip these names or paths.")
    ] = None,
    prune: Annotated[
        bool,
        typer.Option("--prune", help="Remove models whose files are gone, but keep their history."),
    ] = False,
    jobs: Jobs = None,
    dask: Dask = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Read models into the catalog, and create it if need be.

    Only what has changed is read again. The exit status is 1 if a tokenizer or config file cannot
    be read; the rest is ingested all the same.

    \b
    Examples:
      tokcat ingest models/
      tokcat ingest models/ --prune --exclude 'checkpoint-*'
      tokcat ingest hf://openai-community/gpt2 hf://google-t5/t5-small
      tokcat ingest --hf-cache --ollama
    """
    from dataclasses import asdict

    from catalog.ui.text import ingest as render

    listed = _read_list(from_file) if from_file else []
    with catalog.Catalog(db) as opened, progress_bar("Reading models") as progress:
        report = opened.ingest(
            *expanded(sources),
            *listed,
            hf_cache=hf_cache,
            ollama=ollama,
            exclude=exclude or (),
            prune=prune,
            jobs=jobs,
            dask=dask,
            progress=progress,
        )
    as_table = Output("table", limit)
    for line in render.problems(report, as_table.limit()):
        warn(line)
    counts = {key: value for key, value in asdict(report).items() if isinstance(value, int)}
    lines = render.summary(report, as_table.limit(_CHANGES_SHOWN))
    Output(format, None, raw).one(report, list(counts), [list(counts.values())], lambda: lines)
    if report.refused:
        raise typer.Exit(BAD_NEWS)


def _read_list(path: Path) -> list[str]:
    """Read a list of sources, leaving out empty lines and those that start with #."""
    data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    encoding = json.detect_encoding(data)
    # A path need not be valid UTF-8.
    text = data.decode(encoding, "surrogateescape" if "utf-8" in encoding else "replace")
    lines = map(str.strip, text.splitlines())
    return [line for line in lines if line and not line.startswith("#")]
