"""Times tokcat beside its peers, checks that their answers agree, and prints Markdown.

The exit status is 1 if an answer differs or a command fails. Standard error says whether each
row met its target, and a note under the table names those that did not. The report so far is
saved after each part, as a file in the work folder.
It needs Linux, and at a scale of 1 about 12 GB of disk and as much memory for the page cache.
"""

import argparse
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import (
    buckets,
    chats,
    checks,
    counts,
    data,
    earlier,
    history,
    ingests,
    million,
    new_rules,
    queries,
    questions,
)
from benchmarks.agreement import Disagreement
from benchmarks.programs import tokcat, unpack
from benchmarks.report import Result, markdown
from benchmarks.timing import CommandFailed
from benchmarks.workspace import Skipped, Workspace, say

BENCHMARKS: dict[str, Callable[[Workspace], Result]] = {
    "real": ingests.real,
    "against": earlier.config_only,
    "check": checks.without_template,
    "check-chat": checks.with_template,
    "new-rules": new_rules.decodes,
    "fine-tunes": ingests.fine_tunes,
    "scaling": ingests.scaling,
    "unchanged": ingests.unchanged,
    "million": million.writer_memory,
    "history": history.versions,
    "s3": buckets.from_s3,
    "show": partial(queries.table, questions.show, 2),
    "search-exact": partial(queries.table, questions.search_exact, 2),
    "search-id": partial(queries.table, questions.search_id, 2),
    "models": partial(queries.table, questions.models_by_pad_id, 2),
    "shared": partial(queries.table, questions.shared_pad, 2),
    "search": partial(queries.table, questions.search_substring, 5),
    "diff": partial(queries.table, questions.diff, 5),
    "families": partial(queries.table, questions.families, 5),
    "conflicts": partial(queries.table, questions.conflicts, 5),
    "compat": partial(queries.table, questions.compat, 5),
    "duckdb": queries.pad_groups_in_duckdb,
    "count": counts.checkpoints,
    "count-memory": counts.large_file,
    "data": data.speed,
    "data-memory": data.memory,
    "data-huge-row": data.huge_row,
    "chat": chats.chat,
    "probing": chats.probing,
    "help": queries.help_page,
}


def main(arguments: list[str] | None = None) -> int:
    options = _parse(arguments)
    options.work.mkdir(parents=True, exist_ok=True)
    space = Workspace(
        options.work.resolve(),
        options.scale,
        options.repeat,
        options.real,
        options.reuse_catalogs,
        options.datasets,
        options.chat_model,
        options.plain_model,
    )
    if options.generate_only:
        for tree in space.generate():
            print(tree.root)
        return 0
    try:
        tokcat.prepare()
        if options.against:
            space.earlier = unpack(options.against, space.folder / "commits")
            space.earlier.prepare()
    except CommandFailed as failure:
        say(failure)
        return 1
    saved = space.folder / time.strftime("report-%Y%m%d-%H%M%S.md")
    against = space.earlier.name if space.earlier else ""
    results, report, status = [], "", 0
    for name in (name for name in options.only if name not in options.skip):
        start = time.monotonic()
        result, failed = _run_part(name, space)
        results.append(result)
        status |= failed
        report = "\n".join([*markdown(results, options.scale, options.repeat, against), ""])
        saved.write_text(report, encoding="utf-8")
        for line in [row.verdict for row in result.rows] or result.notes:
            say(line)
        say(f"`{name}` took {time.monotonic() - start:.0f} s. The report so far is in {saved}")
    print(report, end="")
    return status


def _run_part(name: str, space: Workspace) -> tuple[Result, bool]:
    """Return a part's result, and whether it failed. No failure may cost the other parts."""
    try:
        return BENCHMARKS[name](space), False
    except Skipped as reason:
        return Result([], [f"`{name}` was skipped: {reason}."]), False
    except Exception as failure:
        if not isinstance(failure, Disagreement | CommandFailed):
            traceback.print_exc()
        return Result([], [f"**`{name}` failed**: {failure}"]), True


def _parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    work = Path(tempfile.gettempdir(), "tokcat-benchmarks")
    add("--work", type=Path, default=work, metavar="DIR", help="where trees are kept between runs")
    add(
        "--real", type=_folder, metavar="DIR", help="real models (default: ../shared/models.tar.xz)"
    )
    add("--datasets", type=_folder, metavar="DIR", help="real rows (default: ../shared/datasets)")
    add(
        "--chat-model",
        type=_folder,
        metavar="DIR",
        help="a copy of SmolLM2-135M-Instruct (default: download its tokenizer)",
    )
    add(
        "--plain-model",
        type=_folder,
        metavar="DIR",
        help="a model without a chat template (default: download the tokenizer of gpt2)",
    )
    add("--against", metavar="REV", help="an earlier commit, which takes turns with this checkout")
    add("--scale", type=float, default=1, metavar="F", help="1 is 100,000 models (the default)")
    names = list(BENCHMARKS)
    add("--only", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    add("--skip", nargs="+", choices=names, default=[], metavar="NAME", help="parts to leave out")
    add("--repeat", type=int, default=7, metavar="N", help="rounds of short work (default: 7)")
    add("--generate-only", action="store_true", help="write the trees and time nothing")
    add(
        "--reuse-catalogs",
        action="store_true",
        help="ask an earlier run's catalogs; only sound while the schema stays the same",
    )
    options = parser.parse_args(arguments)
    if not 0 < options.scale <= 4 or options.repeat < 1:
        parser.error("--scale must be above 0 and at most 4, and --repeat at least 1")
    return options


def _folder(path: str) -> Path:
    if not Path(path).is_dir():
        raise argparse.ArgumentTypeError(f"{path} is not a folder")
    return Path(path).resolve()


if __name__ == "__main__":
    sys.exit(main())
