"""The benchmarks of `tokcat ingest s3://`."""

import json
import shutil
import tempfile
from pathlib import Path

from benchmarks.agreement import agree
from benchmarks.programs import Program
from benchmarks.report import Result, Row, duration, faster, megabytes
from benchmarks.slow_s3 import serving
from benchmarks.timing import Run, warm
from benchmarks.workspace import CatalogFile, Workspace, require

_BUCKET = "s3://models"
_DELAY = 0.05
_ROWS, _WIDTH = 125_000, 4_000
_MOST_FETCHED = 1e6


def from_s3(space: Workspace) -> Result:
    require("s3fs")
    tree = space.bucket
    catalog, size = space.catalog(tree), warm(tree.root)
    on_disk = space.first_ingest(tree)

    def ingest(program: Program, *options: str) -> Run:
        return space.catalog(tree, program).first_ingest(_BUCKET, *options)

    with serving(tree.root, _DELAY) as server:
        ours, one_job = space.in_turns([ingest, lambda program: ingest(program, "--jobs", "1")])
        catalog.check_against(tree)
        server.answers.clear()
        again = catalog.ingest(_BUCKET)
    pages = len(server.answers)
    fetched = sum(bool(key) for key, _ in server.answers)
    agree("what a second ingest fetches", {"files": fetched}, {"files": 0})
    # The least that any reader must ask, so that needless requests cannot raise the ratio.
    requests = pages + len(server.sizes)
    work = f"first ingest of {len(tree.models):,} models from S3, {duration(_DELAY)} a request"
    peer = f"{requests:,} requests, one at a time"
    delays = [requests * _DELAY] * len(ours.runs)
    note = (
        f"S3: {megabytes(size)}, from a server of the benchmark's own on loopback. The peer's time"
        " is not measured: it is the delay alone, for one request a file and one a page of the"
        f" listing. From disk the same models take {duration(on_disk.seconds)}. Peak memory with"
        f" `--jobs 1`: {megabytes(one_job.last.peak_bytes)}. A second ingest took"
        f" {duration(again.seconds)} and fetched no file."
    )
    rows = [
        faster(work, ours, peer, delays, times=8),
        faster("the same with `--jobs 1`", one_job, peer, delays, times=8),
        _large_weights(tree.root / tree.models[0].name),
    ]
    return Result(rows, [note])


def _large_weights(model: Path) -> Row:
    size = 2 * _ROWS * _WIDTH
    tensor = {"dtype": "F16", "shape": [_ROWS, _WIDTH], "data_offsets": [0, size]}
    header = json.dumps({"model.embed_tokens.weight": tensor}).encode()
    with tempfile.TemporaryDirectory() as folder:
        root, catalog = Path(folder, "models"), CatalogFile(Path(folder, "catalog.db"))
        with open(shutil.copytree(model, root / "large") / "model.safetensors", "wb") as file:
            file.write(len(header).to_bytes(8, "little") + header)
            file.truncate(file.tell() + size)
        with serving(root, 0) as server:
            catalog.ingest(_BUCKET)
        stored = dict(catalog.rows("select name, embedding_rows from models"))
    agree("embedding rows against the header", stored, {"large": _ROWS})
    fetched = sum(length for key, length in server.answers if key.endswith(".safetensors"))
    cells = f"{fetched / 1e3:.0f} kB", f"the file: {megabytes(size)}", f"{fetched / size:.3%}"
    return Row("fetched of a 1 GB weight file", *cells, "under 1 MB", fetched < _MOST_FETCHED)
