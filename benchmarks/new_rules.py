"""What a release that changes only a rule makes an ingest decode again."""

import shutil
import sys

from benchmarks.agreement import agree
from benchmarks.programs import tokcat
from benchmarks.report import Result, Row, duration
from benchmarks.timing import Run, run
from benchmarks.workspace import CatalogFile, Workspace

_COUNTING_INGEST = """
import json, sys
sys.path.insert(0, sys.argv[1])
from catalog import Catalog
from catalog.formats.decode_cache import RecentDecodes

fetch, decoded = RecentDecodes.fetch, []

def counted(decode):
    result = decode()
    decoded.append(bool(result.vocabulary or result.merges))
    return result

def counting_fetch(self, label, raw, decode):
    return fetch(self, label, raw, lambda: counted(decode))

RecentDecodes.fetch = counting_fetch
reads = [0]
Catalog(sys.argv[2]).ingest(sys.argv[3], jobs=1, progress=lambda done, _: reads.append(done))
print(json.dumps({"decoded": sum(decoded), "read": reads[-1]}))
"""


def decodes(space: Workspace) -> Result:
    release, file = space.folder / "next-release", CatalogFile(space.folder / "new-rules.db")
    shutil.rmtree(release, ignore_errors=True)
    for folder in "catalog", "migrations":
        shutil.copytree(tokcat.root / folder, release / folder)
    file.path.unlink(missing_ok=True)

    def ingest() -> Run:
        return run(sys.executable, "-P", "-c", _COUNTING_INGEST, release, file.path, space.real)

    first = ingest()
    with (release / "catalog/checks/rules/pad_is_eos.py").open("a") as rule:
        rule.write("# The next release.\n")
    again = ingest()
    agree("what was read", {"files": again.json()["read"]}, {"files": first.json()["read"]})
    count = again.json()["decoded"]
    row = Row(
        "vocabularies and merge lists decoded after a release that changed only a rule",
        f"{count:,}",
        f"first ingest: {first.json()['decoded']:,}",
        "",
        "none",
        count == 0,
    )
    times = f"{duration(again.seconds)}, against {duration(first.seconds)} for the first"
    return Result(
        [row], [f"After that release, reading the real folders on one core took {times}."]
    )
