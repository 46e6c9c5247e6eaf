"""The benchmarks of `tokcat ingest`."""

import json
import os
import shutil
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from benchmarks.agreement import agree
from benchmarks.programs import Program, tokcat
from benchmarks.report import Result, Row, at_most, duration, faster, megabytes
from benchmarks.timing import Run, Timing, interleave, peer, run, scaled, start_up_and_loop, warm
from benchmarks.workspace import CatalogFile, Workspace, require

_TOKENIZER_FILES = {
    *("tokenizer_config.json", "tokenizer.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.json", "vocab.txt", "tekken.json"),
}
_VOCABULARY_SUFFIXES = (".model", ".spm", ".tiktoken")
# Real folders whose vocabulary transformers 5 gets wrong. Any other difference is a failure.
_MISREAD_BY_THE_PEER = {
    "varadkadtan--Abstractive-Text-Summarization-Model": "AutoTokenizer drops `vocab.json`",
    "ManiPolipogu15--Code_Llama2_Finetune": "transformers 5 adds `<FILL_ME>` and 4.57 does not",
}
# These ratios lie near their targets, and the median of three rounds swings by more than that.
_REAL_ROUNDS = 7
_SAMPLE = 60
_MOST_MEMORY = 500e6
_LARGEST_SHARE_OF_INPUT = 0.05


def real(space: Workspace) -> Result:
    require("transformers")
    root, catalog = space.real, CatalogFile(space.folder / "real.db")
    folders = sorted(path for path, _, names in os.walk(root) if any(map(_is_tokenizer, names)))
    size = warm(root)
    ingest = partial(_ingest_real, catalog.path, root)
    with_gguf = ingest(tokcat)
    ours, loop = space.in_turns(
        [lambda program: ingest(program, "--exclude", "*.gguf")],
        _auto_tokenizer(space, folders),
        fewest=_REAL_ROUNDS,
    )
    loaded, known = _loaded(loop), _pad_ids_and_sizes(catalog)
    stored = {path for (path,) in catalog.rows("select path from models")}
    agree(
        "which of the folders that AutoTokenizer loads are in the catalog",
        {folder: folder in stored for folder in loaded},
        dict.fromkeys(loaded, True),
    )
    misread = {str(root / name): why for name, why in _MISREAD_BY_THE_PEER.items()}
    both = (loaded.keys() & known.keys()) - misread.keys()
    agree(
        "pad ids and vocabulary sizes against AutoTokenizer",
        {folder: known[folder] for folder in both},
        {folder: loaded[folder] for folder in both},
    )
    work = f"first ingest of {ours.last.json()['models']:,} real folders, checks included"
    start_up, _ = start_up_and_loop(loop)
    note = (
        f"Real folders: both sides were given the same {len(folders):,}, and AutoTokenizer loaded"
        f" {len(loaded):,}; its time includes {duration(start_up)} of start-up and imports. CPU:"
        f" {duration(ours.cpu_seconds)} against its {duration(loop.cpu_seconds)}. With the GGUF"
        f" files too, which it was not given ({with_gguf.json()['models']:,} models,"
        f" {megabytes(size)}), one run took {duration(with_gguf.seconds)}:"
        f" {loop.seconds / with_gguf.seconds:.2f}× faster."
        f" Pad ids and vocabulary sizes agree on the {len(both):,}"
        " that it loaded and whose whole vocabulary is in the files."
    )
    for path in sorted(misread.keys() & loaded.keys()):
        note += f" One more is not compared, because {misread[path]}."
    rows = [
        faster(work, ours, "AutoTokenizer loop", loop.each, times=2.5),
        _loadable(space, sorted(loaded)),
    ]
    return Result(rows, [note])


def _ingest_real(catalog: Path, root: Path, program: Program, *options: str) -> Run:
    # Real folders hold unreadable files, for which the exit status is 1.
    return CatalogFile.of(program, catalog).first_ingest(root, *options, worst_status=1)


def _loadable(space: Workspace, folders: list[str]) -> Row:
    """Copy each model alone, because tokcat would also read the models that lie within it."""
    root, catalog = space.folder / "loadable", CatalogFile(space.folder / "loadable.db")
    shutil.rmtree(root, ignore_errors=True)
    copies = [root / f"{number}-{Path(folder).name}" for number, folder in enumerate(folders)]
    for folder, copy in zip(folders, copies, strict=True):
        copy.mkdir(parents=True)
        for file in Path(folder).iterdir():
            if file.is_file() and file.suffix != ".gguf":
                shutil.copyfile(file, copy / file.name)
    ours, loop = space.in_turns(
        [partial(_ingest_real, catalog.path, root)],
        _auto_tokenizer(space, list(map(str, copies))),
        fewest=_REAL_ROUNDS,
    )
    stored = {path for (path,) in catalog.rows("select path from models")}
    agree(
        "which of the copies both sides read",
        {path: path in stored and path in _loaded(loop) for path in map(str, copies)},
        dict.fromkeys(map(str, copies), True),
    )
    work = f"the same, only the {len(copies):,} that the loop loads"
    return faster(work, ours, "AutoTokenizer loop", loop.each, times=4)


def fine_tunes(space: Workspace) -> Result:
    require("transformers")
    tree = space.fine_tunes
    catalog, size = space.catalog(tree), warm(tree.root)
    sample = [str(tree.root / model.name) for model in tree.models[:_SAMPLE]]
    ours, hashing, loop = space.in_turns(
        [partial(space.first_ingest, tree)],
        lambda: peer("sha256", tree.root),
        _auto_tokenizer(space, sample),
    )
    catalog.check_against(tree)
    known = _pad_ids_and_sizes(catalog)
    agree(
        "pad ids and vocabulary sizes against AutoTokenizer",
        {folder: known[folder] for folder in sample},
        _loaded(loop),
    )
    digests = catalog.rows(
        "select path || '/' || files.name, sha256 from files join models on model = models.name"
    )
    agree("file hashes against hashlib", dict(digests), hashing.last.json())

    start_up, looping = start_up_and_loop(loop)
    for_all = scaled(loop, len(tree.models) / len(sample))
    work, share = f"first ingest of {len(tree.models):,} fine-tunes", catalog.size() / size
    rows = [
        faster(work, ours, "AutoTokenizer loop, scaled", for_all, times=30),
        at_most(work, ours, "sha256", hashing.each, times=5),
        Row(
            "size of their catalog",
            megabytes(catalog.size()),
            f"input: {megabytes(size)}",
            f"{share:.1%}",
            f"under {_LARGEST_SHARE_OF_INPUT:.0%}",
            share < _LARGEST_SHARE_OF_INPUT,
        ),
    ]
    note = (
        f"Fine-tunes: AutoTokenizer loaded {len(sample)} in {duration(looping)}, which is scaled to"
        f" all; its {duration(start_up)} of start-up and imports count once. It and sha256"
        f" (hashlib) are one process each. tokcat used {duration(ours.cpu_seconds)} of CPU."
    )
    return Result(rows, [note])


def scaling(space: Workspace) -> Result:
    many, few = space.configs, space.configs_tenth
    size = warm(many.root)
    warm(few.root)
    # This takes minutes, so it gets one round.
    ours, tenth = (Timing([space.first_ingest(tree)]) for tree in (many, few))
    for tree in (many, few):
        space.catalog(tree).check_against(tree)
    largest = ours.last
    peak, tenth_peak = largest.peak_bytes, tenth.last.peak_bytes
    work = f"first ingest of {len(many.models):,} config-only models"
    beside = f"{len(few.models):,} of them"
    rows = [
        at_most(work, ours, beside, tenth.each, times=12),
        Row(
            "peak memory of its largest process",
            megabytes(peak),
            f"{beside}: {megabytes(tenth_peak)}",
            f"{peak / tenth_peak:.2f}×",
            f"under {megabytes(_MOST_MEMORY)}",
            peak < _MOST_MEMORY,
        ),
    ]
    note = (
        f"Config-only models: {megabytes(size)} with"
        f" {len({model.tokenizer for model in many.models}):,} sets of added tokens make a catalog"
        f" of {megabytes(space.catalog(many).size())}, in {duration(ours.cpu_seconds)} of CPU."
    )
    if largest.process_peaks:
        each = ", ".join(map(megabytes, largest.process_peaks))
        note += f" Peak memory of each process, the writer first: {each}."
    return Result(rows, [note])


def unchanged(space: Workspace) -> Result:
    tree = space.configs
    catalog, models = space.filled_catalog(tree), len(tree.models)
    catalog.ingest(tree.root)  # To warm the cache.
    ours, find = interleave(
        space.repeat,
        lambda: catalog.ingest(tree.root),
        lambda: run("find", tree.root, "-type", "f", "-printf", r"%s %T@ %p\n"),
    )
    agree(
        "counts against the generator and find",
        {
            "unchanged": min(each.json()["unchanged"] for each in ours.runs),
            "files": catalog.rows("select count(*) from files")[0][0],
        },
        {"unchanged": models, "files": find.last.output.count(b"\n")},
    )
    work = f"ingest again, nothing changed, {models:,} config-only models"
    return Result([at_most(work, ours, "`find -printf`", find.each, times=3)], [])


def _is_tokenizer(name: str) -> bool:
    return name in _TOKENIZER_FILES or name.endswith(_VOCABULARY_SUFFIXES)


def _auto_tokenizer(space: Workspace, folders: list[str]) -> Callable[[], Run]:
    listing = space.folder / "folders.json"
    _warm_transformers(listing)
    listing.write_text(json.dumps(folders))
    return lambda: peer("auto_tokenizer", listing)


@cache
def _warm_transformers(listing: Path) -> None:
    """The first round must not pay for a cold import."""
    listing.write_text("[]")
    peer("auto_tokenizer", listing)


def _loaded(loop: Timing) -> dict[str, tuple[int | None, int]]:
    return {folder: tuple(facts) for folder, facts in loop.last.json()["loaded"].items()}


def _pad_ids_and_sizes(catalog: CatalogFile) -> dict[str, tuple[int | None, int]]:
    """Where a vocabulary is missing, AutoTokenizer makes one up and tokcat says "unknown"."""
    rows = catalog.rows("select path, pad_id, vocab_size from models where vocab_size is not null")
    return {path: (pad_id, size) for path, pad_id, size in rows}
