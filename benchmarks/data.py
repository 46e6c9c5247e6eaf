"""The benchmarks of `count` and `check --data` on a dataset of conversations."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.agreement import agree
from benchmarks.conversations import read_conversations, write_repeated
from benchmarks.programs import Program, tokcat
from benchmarks.report import Result, Row, at_most, duration, faster, megabytes
from benchmarks.timing import Run, interleave, peer, start_up_and_loop
from benchmarks.workspace import Workspace, require

_ROWS = 6_000
_TIMES_THE_ROWS = 10
_MOST_GROWTH = 1.3
# This is twice the limit for a row.
_HUGE_ROW_BYTES = 20_000_000


def speed(space: Workspace) -> Result:
    require("transformers")
    data, model = _written(space, rows := _rows(space)), space.chat_model
    job = space.folder / "dataset.json"
    job.write_text(json.dumps({"data_file": str(data), "folder": str(model)}))
    count, check, loop = space.in_turns(
        [partial(_count, model, data), partial(_check, model, data)],
        partial(peer, "apply_chat_template_count", job),
    )
    (ours,), theirs = count.last.json(), loop.last.json()["counts"]
    agree("counts against apply_chat_template", {key: ours[key] for key in theirs}, theirs)
    _agree_on_tool_calls(check.last, data)
    against = "`apply_chat_template` loop", loop.each
    note = (
        f"Conversations: {len(read_conversations(space.datasets))} real ones are repeated to"
        f" {rows:,} rows ({megabytes(data.stat().st_size)}, {theirs['tokens']:,} tokens in"
        f" {model.name}). Each message starts with its row's number, so no two rows are equal, but"
        " their words repeat more than a real dataset's, which helps the tokenizer on both sides."
        f" The loop only counts, and {duration(start_up_and_loop(loop)[0])} of its time is"
        f" start-up. CPU: `count` {duration(count.cpu_seconds)}, `check`"
        f" {duration(check.cpu_seconds)}, the loop {duration(loop.cpu_seconds)}."
    )
    timed = [
        faster(f"`count` of {rows:,} conversations", count, *against, times=1.8),
        faster(f"`check --data` of {rows:,} conversations", check, *against, times=1.3),
    ]
    return Result(timed, [note])


def memory(space: Workspace) -> Result:
    few, many = _rows(space), _rows(space) * _TIMES_THE_ROWS
    small, large, model = _written(space, few), _written(space, many), space.chat_model

    def growth(name: str, command: Callable[[Path, Path], Run]) -> tuple[Row, Run]:
        before, after = command(model, small), command(model, large)
        ratio = after.total_peak_bytes / before.total_peak_bytes
        row = Row(
            f"peak memory of `{name}` of {many:,} conversations, all processes",
            megabytes(after.total_peak_bytes),
            f"{few:,} of them: {megabytes(before.total_peak_bytes)}",
            f"{ratio:.2f}×",
            f"under {_MOST_GROWTH}×",
            ratio < _MOST_GROWTH,
        )
        return row, after

    counting, count = growth("count", _count)
    checking, check = growth("check --data", _check)
    agree("the rows that were counted", {"rows": count.json()[0]["rows"]}, {"rows": many})
    _agree_on_tool_calls(check, large)
    note = (
        "Memory on conversations is the sum of each process's peak, from one run. On"
        f" {many:,} rows, `count` took {duration(count.seconds)} and `check --data`"
        f" {duration(check.seconds)}."
    )
    return Result([counting, checking], [note])


def huge_row(space: Workspace) -> Result:
    sound, model = _written(space, 1), space.chat_model
    line = sound.read_bytes()
    text = (words := "The quick brown fox. ") * (_HUGE_ROW_BYTES // len(words))
    messages = [{"role": "user", "content": text}, {"role": "assistant", "content": "Yes."}]
    huge = space.folder / "huge-row.jsonl"
    huge.write_bytes(line + json.dumps({"messages": messages}).encode() + b"\n")
    refusing, without = interleave(
        space.repeat, partial(_check, model, huge), partial(_check, model, sound)
    )
    refused = [each["rows"] for each in refusing.last.json() if "MB" in each["message"]]
    agree("the rows that are too large", {"rows": refused}, {"rows": [[2]]})
    work = f"`check --data` refuses a row of {megabytes(_HUGE_ROW_BYTES)}"
    return Result([at_most(work, refusing, "without that row", without.each, times=2)], [])


def _rows(space: Workspace) -> int:
    return max(round(_ROWS * space.scale), 100)


def _written(space: Workspace, rows: int) -> Path:
    path = space.folder / f"conversations-{rows}.jsonl"
    write_repeated(path, read_conversations(space.datasets), rows)
    return path


def _count(model: Path, data: Path, program: Program = tokcat) -> Run:
    return program("count", data, "--model", model, "--format", "json")


def _check(model: Path, data: Path, program: Program = tokcat) -> Run:
    return program("check", model, "--data", data, "--format", "json", worst_status=1)


def _agree_on_tool_calls(check: Run, data: Path) -> None:
    """The template drops tool calls, so a check that read every row reports all that have one."""
    with data.open("rb") as lines:
        rows = map(json.loads, lines)
        calling = sum(any("tool_calls" in each for each in row["messages"]) for row in rows)
    reported = [finding["row_count"] for finding in check.json()]
    found = calling if calling in reported else reported
    agree("the rows whose tool calls are dropped", {"rows": found}, {"rows": calling})
