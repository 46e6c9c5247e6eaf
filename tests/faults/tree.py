import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest

from catalog import Catalog
from catalog.ingest.batches import BATCH_BYTES
from tests.builders import WORDS, write_model
from tests.faults.inspection import contents, row_counts


@dataclass
class Tree:
    """Models that fill several batches, and what an undisturbed ingest makes of them."""

    folder: Path
    contents: dict
    row_counts: dict

    def whole_models_in(self, db):
        found = contents(db)
        assert found == {name: self.contents[name] for name in found}
        return list(found)

    def assert_next_ingest_completes(self, db):
        kept = len(self.whole_models_in(db))
        report = Catalog(db).ingest(self.folder, jobs=1)
        assert (report.added, report.unchanged) == (len(self.contents) - kept, kept)
        self.assert_all_in(db)

    def assert_all_in(self, db):
        assert contents(db) == self.contents
        # A worker that remembers a whole file from an earlier ingest notes none of its pieces.
        counts = row_counts(db)
        assert 0 < counts.pop("decoded") <= self.row_counts["decoded"]
        assert {**self.row_counts, **counts} == self.row_counts


@pytest.fixture(scope="session")
def tree(tmp_path_factory):
    root = tmp_path_factory.mktemp("tree")
    # Spaces make a file weigh half a batch, and cost next to nothing to read.
    ballast = root / "ballast"
    ballast.write_text(json.dumps({"eos_token_id": 2}) + " " * (BATCH_BYTES // 2))
    for number in range(8):
        words = WORDS + [f"w{number % 3}-{i}" for i in range(300)]
        folder = root / "models" / f"m{number}"
        template = f"{{{{ messages }}}} {number}"
        write_model(folder, words, added=[f"<x{number}>"], chat_template=template)
        # The first batch is smaller. With a light first model, each batch has two.
        if number:
            os.link(ballast, folder / "generation_config.json")
    Catalog(root / "undisturbed.db").ingest(root / "models", jobs=1)
    found = contents(root / "undisturbed.db")
    assert len(found) == 8
    return Tree(root / "models", found, row_counts(root / "undisturbed.db"))
