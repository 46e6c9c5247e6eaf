"""How the files are written, and what a failure leaves behind."""

import os
import resource
import subprocess
import sys
import tracemalloc

import pyarrow.parquet as pq
import pytest

from tests.builders import WORDS, write_model


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def large(catalog, tmp_path):
    words = [*WORDS, *(os.urandom(16).hex() for _ in range(30_000))]
    catalog.ingest(write_model(tmp_path / "large", words=words))
    return catalog


def test_the_command_lists_the_files_and_spares_others(filled, tokcat, tmp_path):
    out = tmp_path / "a b" / "out"
    assert tokcat("export", out).exit_code == 0
    (out / "notes.txt").write_text("mine")
    filled.remove("bare")

    result = tokcat("export", out)

    assert result.stdout.splitlines()[1].rsplit(maxsplit=1) == [str(out / "models.parquet"), "5"]
    assert pq.read_table(out / "models.parquet").num_rows == 5
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_memory_stays_far_below_the_size_of_a_file(large, tmp_path, format):
    large.export(tmp_path / "out", format=format)
    tracemalloc.start()
    try:
        large.export(tmp_path / "out", format=format)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < (tmp_path / "out" / f"vocabularies.{format}").stat().st_size / 2


def test_parquet_is_written_in_row_groups(large, tmp_path, monkeypatch):
    monkeypatch.setattr("catalog.queries.export.parquet._ROW_GROUP_BYTES", 300_000)
    large.export(tmp_path / "out")
    written = pq.read_metadata(tmp_path / "out" / "vocabularies.parquet")
    assert written.num_row_groups > 3
    assert written.num_rows == 30_000 + len(WORDS)


def test_a_change_during_an_export_is_in_none_of_its_files(filled, tmp_path, monkeypatch):
    filled.export(tmp_path / "before", format="csv")

    def remove_all_after_the_first_file(_):
        monkeypatch.undo()
        filled.remove("*")

    monkeypatch.setattr(os, "fsync", remove_all_after_the_first_file)
    filled.export(tmp_path / "during", format="csv")

    assert not filled.models()
    assert contents(tmp_path / "during") == contents(tmp_path / "before")


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_running_out_of_room_leaves_the_earlier_export(large, tmp_path, format):
    out = tmp_path / "out"
    large.export(out, format=format)
    earlier = contents(out)
    large.ingest(write_model(tmp_path / "newcomer"))

    result = subprocess.run(
        [sys.executable, "-m", "catalog", "export", out, "-f", format, "--db", large.path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )

    assert result.returncode == 2
    failed = out / f"vocabularies.{format}"
    assert result.stderr == f"Error: {failed}: cannot be written: File too large\n"
    assert contents(out) == earlier


def test_ctrl_c_leaves_nothing(filled, tokcat, tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    assert tokcat("export", tmp_path / "out").exit_code == 130
    assert contents(tmp_path / "out") == {}


@pytest.mark.parametrize(
    ("target", "cause"), [("taken", "it is not a folder"), ("taken/out", "Not a directory")]
)
def test_a_file_in_the_folders_place_is_named(filled, tokcat, tmp_path, target, cause):
    (tmp_path / "taken").write_text("mine")
    result = tokcat("export", tmp_path / target)
    assert result.exit_code == 2
    assert f"{tmp_path / target}: cannot be written: {cause}" in result.stderr


def test_without_pyarrow_it_says_how_to_install_it(filled, tokcat, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    result = tokcat("export", tmp_path / "out")
    assert result.exit_code == 2
    assert 'pip install ".[parquet]"' in result.stderr
    assert not (tmp_path / "out").exists()
    assert tokcat("export", tmp_path / "out", "--format", "csv").exit_code == 0


def test_without_a_catalog_nothing_is_made(tokcat, tmp_path):
    result = tokcat("export", tmp_path / "out")
    assert result.exit_code == 2
    assert "tokcat ingest" in result.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["export"], "must be on disk, and s3:// is an address"),
        (["count"], "not a bucket's name"),
        (["diff", "heron-base", "heron-mini", "--text"], "not a bucket's name"),
    ],
)
def test_an_address_is_not_taken_for_a_path(
    examples, tokcat, tmp_path, monkeypatch, command, cause
):
    monkeypatch.chdir(tmp_path)
    result = tokcat(*command, "s3://key:hunter2@bucket/out")
    assert result.exit_code == 2 and cause in result.stderr
    assert "hunter2" not in result.output and not (tmp_path / "s3:").exists()
