"""`tokcat check` and `tokcat rules`."""

import os
from typing import Annotated, Literal

import typer

import catalog
from catalog.ui.cli.data_files import AFTER_DATA, targets_and_data
from catalog.ui.cli.failures import BAD_NEWS
from catalog.ui.cli.options import (
    Dask,
    Db,
    Field,
    Format,
    Jobs,
    Limit,
    Raw,
    ResponseTemplate,
    complete_model,
    max_length_option,
    model_argument,
)
from catalog.ui.cli.output import Output
from catalog.ui.cli.progress import progress_bar
from catalog.ui.cli.shell import expanded


def check(
    targets: Annotated[
        list[str] | None,
        model_argument("MODEL|PATH", "Names, globs or paths. Without any, the whole catalog."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="Also hold each against this model: a name, a path or an hf:// address.",
            autocompletion=complete_model,
        ),
    ] = None,
    data: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE...",
            help="Also check this training data against each: files, folders, globs or addresses.",
        ),
    ] = None,
    after_data: Annotated[list[str] | None, typer.Option(AFTER_DATA, hidden=True)] = None,
    field: Field = None,
    max_length: Annotated[
        int | None, max_length_option("Where the trainer cuts a row. Else the model's own limit.")
    ] = None,
    response_template: ResponseTemplate = None,
    select: Annotated[
        list[str] | None, typer.Option(metavar="RULES", help="Only these rules or severities.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="RULES", help="Not these rules or severities.")
    ] = None,
    fail_on: Annotated[
        Literal["error", "warning", "info", "never"] | None,
        typer.Option(help="The mildest finding that makes the exit status 1; by default, error."),
    ] = None,
    config: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Settings. Else the nearest tokcat.toml or pyproject.toml."
        ),
    ] = None,
    isolated: Annotated[bool, typer.Option("--isolated", help="Read no settings.")] = False,
    baseline: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Leave out the findings accepted in this file."),
    ] = None,
    write_baseline: Annotated[
        str | None, typer.Option(metavar="FILE", help="Accept what is found, in this file.")
    ] = None,
    fix: Annotated[
        bool,
        typer.Option("--fix", help="Mend the files where that is safe, keeping the originals."),
    ] = False,
    unsafe_fixes: Annotated[
        bool, typer.Option("--unsafe-fixes", help="Also make the fixes that take judgement.")
    ] = False,
    diff: Annotated[
        bool, typer.Option("--diff", help="Write nothing, and print the fixes as a patch.")
    ] = False,
    hook: Annotated[
        bool,
        typer.Option(
            "--hook",
            help="For a Git hook: --fix leaves ignored files alone, and fails if it changed any.",
        ),
    ] = False,
    jobs: Jobs = None,
    dask: Dask = None,
    db: Db = None,
    format: Annotated[
        Literal["table", "json", "jsonl", "csv", "github", "sarif"],
        typer.Option("--format", "-f", help="How to print the answer."),
    ] = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Say what is broken, and how to fix it. A path needs no catalog.

    A path is read now. So is a stored model, if its files or the rules have changed.
    Without --base, an adapter is held against the base that it records, if that is at hand.
    A table tells a finding that many models share once, unless --limit is 0.

    \b
    Examples:
      tokcat check
      tokcat check 'acme/*'
      tokcat check ./examples/acme/heron-chat --fail-on warning
      tokcat check ./examples/runs/support-bot --base heron-base
      tokcat check heron-chat --data examples/support-chats.jsonl --max-length 64
      tokcat check ./examples/acme --diff --unsafe-fixes
      tokcat check ./examples --write-baseline accepted.json
      tokcat check ./examples --baseline accepted.json --format github
      tokcat check --select error --ignore lfs-pointer,unreadable-file
    """
    from catalog.checks.project.settings import project_settings
    from catalog.core.model import SEVERITIES
    from catalog.results import AfterFix
    from catalog.ui.cli.findings import print_annotations, print_findings, report_fixes

    hook = hook or "PRE_COMMIT" in os.environ
    if isolated and config is not None:
        raise catalog.UsageError("Give --config or --isolated, not both.")
    settings = project_settings(not isolated if config is None else config)
    # Like JSON, annotations keep standard output to themselves.
    output = Output("json" if format == "github" or format == "sarif" else format, limit, raw)
    targets, data = targets_and_data(targets or [], data or [], after_data or [])
    label = "Checking bytes of data" if data else "Checking"
    with catalog.Catalog(db) as opened, progress_bar(label) as progress:
        found = opened.check(
            *expanded(targets),
            base=base,
            select=_split(select),
            ignore=_split(ignore),
            config=settings.file or False,
            baseline=baseline,
            write_baseline=write_baseline,
            fix=fix,
            unsafe_fixes=unsafe_fixes,
            diff=diff,
            hook=hook,
            data=expanded(data) or None,
            field=field,
            max_length=max_length,
            response_template=response_template,
            jobs=jobs,
            dask=dask,
            progress=progress,
        )
    if format in ("github", "sarif"):
        print_annotations(found, format, output.limit())
    elif not (diff and format == "table"):
        print_findings(found, output, write_baseline)
    if isinstance(found, AfterFix):
        report_fixes(found, output, dry=diff, hook=hook)
    fail_on = fail_on or settings.fail_on
    failing = () if fail_on == "never" else SEVERITIES[: SEVERITIES.index(fail_on) + 1]
    if any(finding.severity in failing for finding in found):
        raise typer.Exit(BAD_NEWS)


def _split(options: list[str] | None) -> list[str]:
    return [word.strip() for option in options or () for word in option.split(",") if word]


def rules(
    rule: Annotated[str | None, typer.Argument(metavar="RULE", help="Explain this one.")] = None,
    db: Db = None,
    format: Format = "table",
    raw: Raw = False,
) -> None:
    """List the rules of check, or explain one.

    \b
    Examples:
      tokcat rules
      tokcat rules id-out-of-range
    """
    from catalog.records import Rule
    from catalog.ui.text import findings as render

    found = catalog.Catalog(db).rules(rule)
    lines = render.rules(found) if rule is None else render.rule(found[0])
    Output(format, None, raw).records(Rule, found, lambda: lines)
