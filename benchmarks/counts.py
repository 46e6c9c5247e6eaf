"""The benchmarks of `tokcat count`."""

import json
import random
from pathlib import Path

from benchmarks.agreement import agree
from benchmarks.programs import Program, tokcat
from benchmarks.report import Result, Row, duration, faster, megabytes
from benchmarks.timing import Run, peer, scaled, start_up_and_loop
from benchmarks.trees.vocabularies import made_up_word
from benchmarks.workspace import Workspace, require

_TOKENIZERS = 6
_SAMPLE = 2 * _TOKENIZERS
_TEXT_BYTES = 1_000_000
_WORDS = 20_000
_MOST_MEMORY = 1e9


def checkpoints(space: Workspace) -> Result:
    require("transformers")
    tree = space.checkpoints
    text = space.folder / "text.txt"
    text.write_bytes(_text(round(_TEXT_BYTES * min(10 * space.scale, 1))))
    folders = [str(tree.root / model.name) for model in tree.models[:_SAMPLE]]
    job = space.folder / "count.json"
    job.write_text(json.dumps({"text_file": str(text), "folders": folders}))

    def count(program: Program) -> Run:
        catalog = space.filled_catalog(tree, program)
        return program("count", text, "--db", catalog.path, "--format", "json")

    ours, loop = space.in_turns([count], lambda: peer("auto_tokenizer_count", job))
    counts = loop.last.json()["counts"]
    agree(
        "token counts against AutoTokenizer",
        {row["model"]: row["tokens"] for row in ours.last.json()},
        {model.name: counts[at % len(counts)] for at, model in enumerate(tree.models)},
    )
    _, looping = start_up_and_loop(loop)
    for_all = scaled(loop, len(tree.models) / len(folders))
    work = (
        f"`count` of {megabytes(text.stat().st_size)} over {len(tree.models):,} checkpoints"
        f" that share {_TOKENIZERS} tokenizers"
    )
    note = (
        f"Checkpoints: each has a `config.json` of its own. AutoTokenizer counted with"
        f" {len(folders)} in {duration(looping)}, which is scaled to all; its start-up counts once."
        f" tokcat used {duration(ours.cpu_seconds)} of CPU, and the ingest is not in its time."
    )
    return Result([faster(work, ours, "AutoTokenizer loop, scaled", for_all, times=20)], [note])


def large_file(space: Workspace) -> Result:
    require("transformers")
    tree = space.checkpoints
    model = next(m for m in tree.models if m.tokenizer.vocabulary.style.name == "gpt2")
    text = space.folder / "large.txt"
    try:
        size = _write_repeated(text, 1e9 * space.scale**2)
        run = tokcat("count", text, "--model", tree.root / model.name, "--format", "json")
    finally:
        text.unlink(missing_ok=True)
    (row,) = run.json()
    agree("the bytes that were counted", {"bytes": row["bytes"]}, {"bytes": size})
    peak = run.total_peak_bytes
    work = f"peak memory of `count` of {megabytes(size)}, all processes"
    cells = megabytes(peak), f"input: {megabytes(size)}", f"{peak / size:.2f}×"
    note = (
        f"The large file is one megabyte of text repeated, and makes {row['tokens']:,} tokens in"
        f" one model. It was counted once, in {duration(run.seconds)}, with"
        f" {duration(run.cpu_seconds)} of CPU."
    )
    return Result([Row(work, *cells, "under 1,000 MB", peak < _MOST_MEMORY)], [note])


def _write_repeated(path: Path, size: float) -> int:
    text = _text(_TEXT_BYTES)
    with path.open("wb") as file:
        return sum(file.write(text) for _ in range(max(round(size / len(text)), 1)))


def _text(size: int) -> bytes:
    """Lines of words in the vocabularies' language, a few common and most of them rare."""
    rng = random.Random("text")
    words = [made_up_word(rng) for _ in range(_WORDS)]
    chosen = rng.choices(words, [1 / rank for rank in range(1, _WORDS + 1)], k=size // 3)
    lines = (" ".join(chosen[at : at + 12]) + ".\n" for at in range(0, len(chosen), 12))
    return "".join(lines).encode()[:size].decode(errors="ignore").encode().ljust(size)
