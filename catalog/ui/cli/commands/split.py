"""`tokcat encode`, `tokcat decode` and `tokcat count`."""

from collections.abc import Iterable
from typing import Annotated

import typer

import catalog
from catalog.core.choices import EngineChoice
from catalog.ui.cli.failures import BAD_NEWS
from catalog.ui.cli.options import (
    Dask,
    Db,
    Field,
    Format,
    Jobs,
    Limit,
    Raw,
    Targets,
    max_length_option,
)
from catalog.ui.cli.output import Output
from catalog.ui.cli.progress import progress_bar
from catalog.ui.cli.shell import expanded

_NAMES_EACH = 5

_Engine = Annotated[
    EngineChoice | None,
    typer.Option(help="The library to run. By default llama.cpp for GGUF, else transformers."),
]
_Timeout = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", help="Give up on a model that takes longer than this."),
]


def encode(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The text, or - for stdin.")],
    model: Targets = None,
    engine: _Engine = None,
    no_special: Annotated[
        bool, typer.Option("--no-special", help="Add no special tokens, such as bos.")
    ] = False,
    timeout: _Timeout = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Show the ids and tokens that each model gives a text.

    Models that agree are shown together; --limit 0 names them all. It needs the `text` extra, or
    llama.cpp for a GGUF file. The exit status is 1 if no model gives an answer.

    \b
    Examples:
      tokcat encode 'Hello  world' --model 'acme/*'
      tokcat encode 'Hello  world' --model ./examples/acme/heron-chat --engine all
    """
    from catalog.loaders.engines.passages import whole_text
    from catalog.records import Encoding
    from catalog.ui.text import splits

    output = Output(format, limit, raw)
    with catalog.Catalog(db) as opened:
        found = opened.encode(
            whole_text(text) if text == "-" else text,
            model=model or (),
            engine=engine,
            special=not no_special,
            timeout=timeout,
        )
    output.records(Encoding, found, lambda: splits.encodings(found, output.limit(_NAMES_EACH)))
    _require_an_answer(each.problem for each in found)


def decode(
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="The ids, or - for stdin.")],
    model: Targets = None,
    engine: _Engine = None,
    timeout: _Timeout = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Show the text that some ids stand for in each model, and each id's token.

    Paste one row of ids as you have it: numbers with spaces or commas, a list, a printed tensor,
    or a tokenizer's printed output. Special tokens are marked. So are -100 and other ids that
    have no token, which are left out of the text.

    Models that agree are shown together; --limit 0 names them all. It needs the `text` extra, or
    llama.cpp for a GGUF file. The exit status is 1 if no model gives an answer.

    \b
    Examples:
      tokcat decode -100 -100 27 36 53 25 59 61 --model heron-chat
      tokcat decode 'tensor([[1, 27, 36, 53, 25, 59]])' --model 'acme/*'
    """
    from catalog.loaders.engines.passages import whole_text
    from catalog.records import Decoding
    from catalog.ui.text.decodings import decodings

    output = Output(format, limit, raw)
    pasted = whole_text("-") if ids == ["-"] else " ".join(ids)
    with catalog.Catalog(db) as opened:
        found = opened.decode(pasted, model=model or (), engine=engine, timeout=timeout)
    output.records(Decoding, found, lambda: decodings(found, output.limit(_NAMES_EACH)))
    _require_an_answer(each.problem for each in found)


def count(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="Text files, or a dataset's files; - for stdin."),
    ],
    model: Targets = None,
    field: Field = None,
    max_length: Annotated[
        int | None, max_length_option("Also count the rows that have more tokens than this.")
    ] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Count a file as text, even if it is JSON or CSV.")
    ] = False,
    engine: _Engine = None,
    timeout: _Timeout = None,
    jobs: Jobs = None,
    dask: Dask = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Count the tokens of some text, or of a dataset, in each model, fewest first.

    A dataset is JSON Lines, JSON, CSV, Parquet or Arrow: a file, a folder, a glob or an address.
    A conversation is counted with the chat template applied, and plain text with no special
    tokens added. Models that drop text, or turn it into unknown tokens, come last.

    It needs the `text` extra, or llama.cpp for a GGUF file. The exit status is 1 if no model
    gives an answer.

    \b
    Examples:
      tokcat count examples/README.md --model 'acme/*'
      tokcat count examples/support-chats.jsonl --model heron-chat --max-length 64
    """
    from catalog.records import Count
    from catalog.ui.text.counts import counts

    output = Output(format, limit, raw)
    with catalog.Catalog(db) as opened, progress_bar("Counting bytes") as progress:
        found = opened.count(
            *expanded(files),
            model=model or (),
            field=field,
            max_length=max_length,
            plain=plain,
            engine=engine,
            timeout=timeout,
            jobs=jobs,
            dask=dask,
            progress=progress,
        )
    names_each = output.names_each(_NAMES_EACH)
    output.records(Count, found, lambda: counts(found, output.limit(), names_each))
    _require_an_answer(each.problem for each in found)


def _require_an_answer(problems: Iterable[str | None]) -> None:
    if set(map(bool, problems)) == {True}:
        raise typer.Exit(BAD_NEWS)
