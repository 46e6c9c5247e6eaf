"""The commands that set models side by side: conflicts, diff, compat and families."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

import catalog
from catalog.core.choices import ConflictsBy, Use
from catalog.errors import UsageError
from catalog.ui.cli.failures import BAD_NEWS
from catalog.ui.cli.options import Db, Format, Limit, Models, Raw, model_argument
from catalog.ui.cli.output import Output

if TYPE_CHECKING:
    from catalog.records import Diff

_ROWS_IN_A_DIFF_SECTION = 3
_NAMES_OF_A_CONFLICT = 3
_NAMES_OF_A_FAMILY = 12
# Runs of conflicts fold into one row, so a table takes in more of them than it has rows.
_CONFLICTS_IN_A_ROW = 10
_NAME_OR_PATH = "A model's name, or a path."

_Probe = Annotated[
    bool, typer.Option("--probe", help="Search for a text that the two split differently.")
]
_Text = Annotated[
    str | None,
    typer.Option("--text", metavar="FILE", help="Search this file's lines for such a text."),
]


def conflicts(
    by: Annotated[
        ConflictsBy,
        typer.Option(help="token: tokens with several ids. id: ids with several tokens."),
    ] = "token",
    model: Models = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """List added tokens that have different ids in different models.

    With --by id, list ids that stand for different added tokens. A table shows a series such as
    <extra_id_0>…<extra_id_99> as one row, unless --limit is 0.

    \b
    Examples:
      tokcat conflicts
      tokcat conflicts --by id --model 'acme/*'
    """
    from catalog.records import Conflict
    from catalog.ui.text import conflicts as render

    output = Output(format, limit, raw)
    rows = output.limit()
    most = rows and min(rows * _CONFLICTS_IN_A_ROW, sys.maxsize)
    names_each = output.names_each(_NAMES_OF_A_CONFLICT)
    found = catalog.Catalog(db).conflicts(by=by, model=model, limit=most, names_each=names_each)
    output.records(Conflict, found, lambda: render.conflicts(found, by, rows))


def diff(
    a: Annotated[str, model_argument("MODEL", _NAME_OR_PATH)],
    b: Annotated[str, model_argument("OTHER", "The model or path to compare it with.")],
    probe: _Probe = False,
    text: _Text = None,
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit with status 1 unless they are identical.")
    ] = False,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Show how the tokenizers of two models differ. Two paths need no catalog.

    A table shows the first few rows of each section; --limit changes how many.

    \b
    Examples:
      tokcat diff heron-base heron-chat
      tokcat diff ./examples/acme/heron-base ./examples/acme/heron-chat --limit 0
      tokcat diff heron-base heron-chat --probe
    """
    from catalog.ui.text import comparison

    output = Output(format, limit, raw)
    most = output.limit(in_a_table=_ROWS_IN_A_DIFF_SECTION)
    found = catalog.Catalog(db).diff(a, b, limit=most, probe=probe, text=text)
    columns = ("section", "key", "a", "b")
    output.one(found, columns, _diff_rows(found), lambda: comparison.diff(found, most))
    if exit_code and found.verdict != "identical":
        raise typer.Exit(BAD_NEWS)


def _diff_rows(found: "Diff") -> Iterator[tuple[object, ...]]:
    for run in found.runs:
        for offset, token in enumerate(run.tokens):
            ids = (None if first is None else first + offset for first in (run.a_id, run.b_id))
            yield run.change, token, *ids
    yield from ((change.section, change.key, change.a, change.b) for change in found.changes)
    yield from (("chat_templates", each.name, None, each.diff) for each in found.templates)
    if witness := found.witness:
        yield "witness", witness.text, list(witness.a), list(witness.b)


def compat(
    a: Annotated[str, model_argument("MODEL", _NAME_OR_PATH)],
    b: Annotated[
        str | None, model_argument("OTHER", "Without it, list the catalog's models that fit.")
    ] = None,
    use: Annotated[
        Use,
        typer.Option("--for", help="The use to ask about. It sets the exit status."),
    ] = "data",
    unknown: Annotated[
        bool,
        typer.Option("--unknown", help="With one model, list those whose answer is unknown."),
    ] = False,
    probe: _Probe = False,
    text: _Text = None,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Say whether two models can be used together, and for what.

    \b
    --for chooses the question:
      data      Can OTHER use data that MODEL has tokenized?
      merge     Can their weights be merged, or an adapter moved between them?
      distill   Can one be trained on the logits of the other?
      llama.cpp, vllm, transformers
                Can OTHER be a draft model for MODEL, in speculative decoding there?

    The exit status is 1 if the answer is no or unknown.

    \b
    Examples:
      tokcat compat heron-base heron-chat
      tokcat compat heron-base heron-mini --for vllm
      tokcat compat heron-base --for distill
    """
    from dataclasses import astuple, fields

    from catalog.records import Fit, Verdict
    from catalog.ui.text import compat as render

    output = Output(format, limit, raw)
    opened = catalog.Catalog(db)
    if b is None:
        fits = opened.compat(a, use=use, limit=output.limit(), probe=probe, text=text)
        if unknown:
            output.unknown(fits.unknown_models)
            return
        output.records(Fit, fits, lambda: render.fits(fits, a, use))
        if not fits and fits.unknown >= max(opened.models(limit=0).total - 1, 1):
            raise typer.Exit(BAD_NEWS)  # Every other model's answer is unknown.
        return
    if unknown:
        raise UsageError("--unknown lists models of the catalog, so name only one model with it.")
    found = opened.compat(a, b, use=use, probe=probe, text=text)
    columns = [field.name for field in fields(Verdict)]
    output.one(found, columns, map(astuple, found.verdicts), lambda: render.compat(found))
    if not found:
        raise typer.Exit(BAD_NEWS)


def families(
    model: Annotated[
        str | None,
        model_argument("MODEL", "Only the vocabularies that are related to this model's."),
    ] = None,
    only: Models = None,
    unknown: Annotated[
        bool, typer.Option("--unknown", help="List the models whose vocabulary is unknown.")
    ] = False,
    db: Db = None,
    format: Format = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Group the models by vocabulary, and show which vocabularies extend others.

    A vocabulary that starts with all the tokens of another, at the same ids, is shown below that
    one. Added tokens are not compared.

    \b
    Examples:
      tokcat families
      tokcat families heron-chat --limit 0
      tokcat families --model 'acme/*'
    """
    from catalog.records import Family
    from catalog.ui.text import families as render

    output = Output(format, limit, raw)
    names_each = output.names_each(_NAMES_OF_A_FAMILY)
    found = catalog.Catalog(db).families(
        model, only=only, limit=output.limit(), names_each=names_each
    )
    if unknown:
        output.unknown(found.unknown_models)
    else:
        output.records(Family, found, lambda: render.families(found))
