"""The rows whose peer is an earlier commit: ingesting a store of config-only models."""

from benchmarks.agreement import agree
from benchmarks.programs import tokcat
from benchmarks.report import Result, at_most, duration
from benchmarks.timing import interleave, warm
from benchmarks.workspace import Skipped, Workspace

_MOST_TIMES = 1.15


def config_only(space: Workspace) -> Result:
    if not (earlier := space.earlier):
        raise Skipped("no earlier commit was given with `--against`")
    tree = space.configs_for_commits
    ours, theirs = space.catalog(tree, tokcat), space.catalog(tree, earlier)
    warm(tree.root)
    first, their_first = interleave(
        space.repeat, lambda: ours.first_ingest(tree.root), lambda: theirs.first_ingest(tree.root)
    )
    ours.check_against(tree)
    pad_ids = "select name, pad_id from models"
    agree(
        f"models and pad ids against {earlier.name}",
        dict(ours.rows(pad_ids)),
        dict(theirs.rows(pad_ids)),
    )
    again, their_again = interleave(
        space.repeat, lambda: ours.ingest(tree.root), lambda: theirs.ingest(tree.root)
    )
    unchanged = {
        program.name: min(each.json()["unchanged"] for each in timing.runs)
        for program, timing in ((tokcat, again), (earlier, their_again))
    }
    agree("unchanged models", unchanged, dict.fromkeys(unchanged, len(tree.models)))
    work = f"first ingest of {len(tree.models):,} config-only models"
    rows = [
        at_most(work, first, earlier.name, their_first.each, times=_MOST_TIMES),
        at_most(
            "the same again, nothing changed",
            again,
            earlier.name,
            their_again.each,
            times=_MOST_TIMES,
        ),
    ]
    note = (
        f"Both commits stored the same {len(tree.models):,} config-only models, with the same pad"
        f" ids. CPU: {duration(first.cpu_seconds)} against {duration(their_first.cpu_seconds)},"
        f" and then {duration(again.cpu_seconds)} against {duration(their_again.cpu_seconds)}."
    )
    return Result(rows, [note])
