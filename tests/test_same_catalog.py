"""The same files give the same catalog, however Python happens to order its sets."""

import importlib.util
import os
import subprocess
import sys

from catalog import Catalog
from catalog.db.views import VIEWS
from tests.builders import rows, write_files
from tests.checks.folders import BASE, LEGACY, SETTINGS, added, decoder, decoder_model, numbered
from tests.places import EXAMPLES


def write_conflicts(folder):
    """Many tokens are at fault in each, and a finding can name only one."""
    in_base = {"a": 6, "b": 4, "ab": 7, "▁": 5}
    ids = {f"<{letter}>": 8 + at for at, letter in enumerate("cdefgh")}
    moved = {token: token_id + 1 for token, token_id in ids.items()}
    saved = {"added_tokens": added(ids)}
    write_files(folder / "with-base", decoder_model(files={LEGACY: in_base}))
    write_files(folder / "with-list", decoder_model(saved, files={LEGACY: moved}))
    settings = {"added_tokens_decoder": decoder(moved | in_base)}
    write_files(folder / "with-decoder", decoder_model(saved, settings))
    # This class never reads vocab.json, so that is the file whose tokens are named.
    stray = {"vocab.json": numbered(BASE), SETTINGS: settings | {"tokenizer_class": "T5Tokenizer"}}
    write_files(folder / "with-stray-base", stray)


def write_broken(folder):
    # The sound folders that these are made from are trained with it.
    if importlib.util.find_spec("sentencepiece"):
        from tests.checks.broken import CASES

        for number, case in enumerate(CASES):
            write_files(folder / f"{case.rule}-{number}", case.files())


def views_after_ingest(models, db, seed):
    command = [sys.executable, "-m", "catalog", "ingest", EXAMPLES, models, "--db", db, "-j", "1"]
    subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True)
    with Catalog(db) as catalog:
        views = VIEWS.keys() - {"history"}
        queries = {view: f"select * from {view}" for view in views}
        # A digest that varied would have an unchanged model written again.
        queries["digests"] = "select name, digest from model"
        return {name: sorted(map(repr, rows(catalog, query))) for name, query in queries.items()}


def test_the_hash_seed_changes_no_view(tmp_path):
    write_conflicts(models := tmp_path / "models")
    write_broken(models)
    first, *others = (views_after_ingest(models, tmp_path / f"{s}.db", s) for s in "123")
    assert sum("token-id-conflict" in row and "with-" in row for row in first["findings"]) >= 4
    for other in others:
        for view, found in first.items():
            assert other[view] == found, view
