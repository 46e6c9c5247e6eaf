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
from catalog.ui.cli.output import Output, print_lines
from catalog.ui.cli.progress import progress_bar
from catalog.ui.cli.shell import expanded


def check(
    targets: Annotated[
        list[str] | None,
        model_argument("MODEL|PATH", "Names, globs or paths. Default: the whole catalog."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="Also compare each model with this base: a name, a path or an hf:// address.",
            autocompletion=complete_model,
        ),
    ] = None,
    data: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE...",
            help="Also check this training data with each model: files, folders, globs or URLs.",
        ),
    ] = None,
    after_data: Annotated[list[str] | None, typer.Option(AFTER_DATA, hidden=True)] = None,
    field: Field = None,
    max_length: Annotated[
        int | None,
        max_length_option(
            "The length at which the trainer truncates a row. Default: the model's own limit."
        ),
    ] = None,
    response_template: ResponseTemplate = None,
    select: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RULES", help="Report only these rules or severities, separated by commas."
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="RULES", help="Leave out these rules or severities.")
    ] = None,
    fail_on: Annotated[
        Literal["error", "warning", "info", "never"] | None,
        typer.Option(
            help="Exit with status 1 on a finding of this severity or worse. Default: error."
        ),
    ] = None,
    config: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="The settings file. Default: the nearest tokcat.toml or pyproject.toml.",
        ),
    ] = None,
    isolated: Annotated[
        bool, typer.Option("--isolated", help="Ignore all settings files.")
    ] = False,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Leave out the findings that --write-baseline saved in this file."
        ),
    ] = None,
    write_baseline: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Save the current findings in this file, as accepted."),
    ] = None,
    fix: Annotated[
        bool,
        typer.Option(
            "--fix", help="Apply the safe fixes to the files, and keep a copy of the originals."
        ),
    ] = False,
    unsafe_fixes: Annotated[
        bool,
        typer.Option(
            "--unsafe-fixes", help="With --fix or --diff, include the fixes that you should review."
        ),
    ] = False,
    diff: Annotated[
        bool, typer.Option("--diff", help="Write nothing, and print the fixes as a patch.")
    ] = False,
    hook: Annotated[
        bool,
        typer.Option(
            "--hook",
            help="For a Git hook: --fix skips files that Git ignores, and fails if it changes any.",
        ),
    ] = False,
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Print only how many findings each rule has.")
    ] = False,
    jobs: Jobs = None,
    dask: Dask = None,
    db: Db = None,
    format: Annotated[
        Literal["table", "json", "jsonl", "csv", "markdown", "github", "sarif"],
        typer.Option(
            "--format",
            "-f",
            help="How to print the answer. markdown is a report for a pull request, "
            "and github gives annotations for GitHub Actions.",
        ),
    ] = "table",
    limit: Limit = None,
    raw: Raw = False,
) -> None:
    """Say what is broken, and how to fix it. A path needs no catalog.

    A model in the catalog is read again if its files or the rules have changed.
    Without --base, an adapter is compared with the base in its adapter_config.json, if that
    base is on disk or in the catalog.
    A finding that many models share is printed once, unless --limit is 0.

    \b
    Examples:
      tokcat check
      tokcat check --statistics
      tokcat check 'acme/*' --format markdown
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
    from catalog.ui.cli import findings as printing
    from catalog.ui.text import fixes

    hook = hook or "PRE_COMMIT" in os.environ
    if isolated and config is not None:
        raise catalog.UsageError("Give --config or --isolated, not both.")
    if statistics and format in ("github", "sarif"):
        raise catalog.UsageError(f"--format {format} lists findings, so it has no --statistics.")
    if statistics and (fix or diff):
        raise catalog.UsageError("--statistics cannot be combined with --fix or --diff.")
    settings = project_settings(not isolated if config is None else config)
    # Like JSON, annotations and reports keep standard output to themselves.
    output = Output(
        "json" if format == "github" or format == "sarif" or format == "markdown" else format,
        limit,
        raw,
    )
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
    fail_on = fail_on or settings.fail_on
    failing = () if fail_on == "never" else SEVERITIES[: SEVERITIES.index(fail_on) + 1]
    has_failed = any(finding.severity in failing for finding in found)
    notes = printing.baseline_notes(found, baseline or settings.baseline, write_baseline)
    if format in ("github", "sarif"):
        printing.print_annotations(found, format, output)
    elif format == "markdown":
        # The report says "passed" or "failed" only where the findings decide the exit status.
        decides = failing and write_baseline is None and not isinstance(found, AfterFix)
        if isinstance(found, AfterFix):
            notes += fixes.total(found.mends, dry=diff)
        verdict = has_failed if decides else None
        printing.print_report(found, output, notes, has_failed=verdict, statistics=statistics)
    elif write_baseline is not None and format == "table":
        print_lines(notes)
    elif statistics:
        printing.print_statistics(found, output, notes)
    elif not (diff and format == "table"):
        printing.print_findings(found, output, notes)
    if isinstance(found, AfterFix):
        printing.report_fixes(found, output, dry=diff, hook=hook)
    if has_failed:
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
