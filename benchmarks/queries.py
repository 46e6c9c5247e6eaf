"""The benchmarks of the commands that only answer."""

import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from benchmarks.agreement import Disagreement, agree
from benchmarks.programs import Program, tokcat
from benchmarks.questions import Question, pad_groups
from benchmarks.report import Result, Row, at_most, faster, megabytes
from benchmarks.timing import Run, interleave, peer, run, warm
from benchmarks.trees.plans import Model
from benchmarks.workspace import Work, Workspace, require

_IMPORT_LINE = "import sqlalchemy, typer"


def table(ask: Callable[[list[Model]], Question], times: int, space: Workspace) -> Result:
    """The table is timed. The whole answer is checked as JSON first, which also warms the cache."""
    models, catalog = space.store.models, space.filled_catalog(space.store)
    question = ask(models)
    whole = tokcat(*question.arguments, "--db", catalog.path, "--format", "json")
    answer = question.facts_in(whole.json())
    agree(f"`{question.label}` against the generator", answer, question.truth)

    def timed(program: Program) -> Run:
        own = space.filled_catalog(space.store, program)
        ended = program(*question.arguments, "--db", own.path)
        words = {word.strip(",:.") for word in ended.output.decode().split()}
        # A long answer of `shared` has a line for each id, and no names.
        ids = [str(key) for key in question.truth if isinstance(key, int)]
        if not (any(model.name in words for model in models) or not words.isdisjoint(ids)):
            raise Disagreement(f"the table of `{question.label}` names no model or group")
        return ended

    label = question.label.replace("|", r"\|")
    row = _beside_imports(f"`{label}`, {len(models):,} models", timed, times, space)
    return Result([row], [_describe_store(space)])


def pad_groups_in_duckdb(space: Workspace) -> Result:
    require("duckdb")
    tree, catalog = space.store, space.filled_catalog(space.store)
    warm(tree.root, only="tokenizer_config.json")
    ours, duckdb = interleave(
        space.repeat,
        lambda: tokcat("shared", "pad", "--format", "json", "--db", catalog.path),
        lambda: peer("duckdb_pad", tree.root),
    )
    theirs = {
        id: sorted(str(Path(folder).relative_to(tree.root)) for folder in folders)
        for id, folders in duckdb.last.json()
    }
    agree("pad groups against DuckDB", pad_groups(ours.last.json()), theirs)
    work = f"which models share a pad id, in full as JSON, {len(tree.models):,} models"
    note = (
        "DuckDB reads two keys of each `tokenizer_config.json`, on all cores. tokcat answers from"
        " its catalog; the ingest is not in its time."
    )
    row = faster(work, ours, "DuckDB `read_json`", duckdb.each, times=10)
    return Result([row], [_describe_store(space), note])


def help_page(space: Workspace) -> Result:
    if b"ingest" not in tokcat("--help").output:
        raise Disagreement("`tokcat --help` does not list the commands")
    row = _beside_imports("`tokcat --help`", lambda program: program("--help"), 1, space)
    return Result([row], [])


def _beside_imports(work: str, command: Work, times: int, space: Workspace) -> Row:
    ours, imports = space.in_turns([command], lambda: run(sys.executable, "-c", _IMPORT_LINE))
    return at_most(work, ours, f"`{_IMPORT_LINE}`", imports.each, times=times)


def _describe_store(space: Workspace) -> str:
    models = space.store.models
    bases = Counter(model.tokenizer.vocabulary for model in models if model.has_vocabulary)
    return (
        f"Questions go to a catalog of {megabytes(space.catalog(space.store).size())}:"
        f" {len(models):,} models with {len({model.tokenizer for model in models}):,} sets of added"
        f" tokens, of which {bases.total():,} have one of {len(bases)} vocabularies"
        f" ({sum(base.size for base in bases):,} tokens)."
    )
