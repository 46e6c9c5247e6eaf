"""What `check --fix` leaves alone when nobody is watching."""

import json
import subprocess

import pytest

from catalog.core.edits import SetValue
from tests.builders import write_files, write_model
from tests.checks.fix.models import CONFIG, files_in, write_faulty


@pytest.mark.parametrize(
    "target", ["deployed", "deployed/prod", "deployed/prod/", "deployed/prod/m"]
)
def test_nothing_is_written_through_a_link_to_a_folder(catalog, tmp_path, monkeypatch, target):
    real = write_faulty(tmp_path / "runs" / "m")
    before = files_in(real)
    (tmp_path / "deployed").mkdir()
    (tmp_path / "deployed" / "prod").symlink_to("../runs")
    monkeypatch.chdir(tmp_path)
    left = catalog.check(f"./{target}", fix=True)
    assert [f.rule for f in left] == ["negative-token-id"] and files_in(real) == before
    assert f"give its real path: {real}" in left.refused[0].cause

    assert list(catalog.check(f"./{target}", "./runs", fix=True)) == []


@pytest.mark.parametrize("dry", [False, True])
def test_a_file_that_another_model_links_to_is_not_changed_to_its_harm(catalog, models, dry):
    base = write_files(
        write_model(models / "base"), {"generation_config.json": {"pad_token_id": 4}}
    )
    tuned = write_model(models / "tuned", pad_token="a")
    (tuned / "generation_config.json").symlink_to(base / "generation_config.json")
    before = files_in(models)
    left = catalog.check(models, fix=not dry, diff=dry)
    [held] = left.mends[0].held_back
    assert str(tuned) in held.reason and not left.patch and files_in(models) == before


@pytest.mark.parametrize("name", ["config.json", ""])
def test_what_is_marked_read_only_is_left_alone_by_root_too(catalog, models, name):
    before = files_in(write_faulty(models))
    (models / name).chmod(0o555)
    try:
        left = catalog.check(models, fix=True)
    finally:
        (models / name).chmod(0o755)
    assert "is read-only" in left.refused[0].cause and files_in(models) == before


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "--quiet"], check=True)
    (tmp_path / ".gitignore").write_text("runs/\n")
    return tmp_path


@pytest.mark.parametrize("by_variable", [True, False])
def test_a_hook_leaves_ignored_files_and_fails_if_it_changed_others(
    tokcat, repository, monkeypatch, by_variable
):
    ignored, kept = (write_faulty(repository / name / "m") for name in ("runs", "models"))
    before = files_in(ignored)
    if by_variable:
        monkeypatch.setenv("PRE_COMMIT", "1")
    command = ["check", "./", "--fix", *["--hook"] * (not by_variable)]
    ended = tokcat(*command)
    assert ended.exit_code == 1 and "Git ignores config.json" in ended.stdout
    assert files_in(ignored) == before != files_in(kept)
    assert tokcat(*command).exit_code == 0


def test_a_hook_writes_nothing_where_git_cannot_tell(catalog, repository, tmp_path_factory):
    outside = write_faulty(tmp_path_factory.mktemp("elsewhere"))
    before = files_in(outside)
    left = catalog.check(outside, fix=True, hook=True)
    assert "Git cannot tell" in left.refused[0].cause and files_in(outside) == before


def test_a_finding_that_only_became_milder_is_not_called_fixed(catalog, models, with_rule):
    def rule(values):
        if values["config.json"].get("is_better"):
            yield "stubborn", "info", ()
        else:
            yield "stubborn", "error", (SetValue("config.json", ("is_better",), True),)

    with_rule(rule)
    left = catalog.check(write_model(models, config=CONFIG), fix=True)
    assert json.loads((models / "config.json").read_text())["is_better"]
    assert [f.severity for f in left] == ["info"] and left.mends[0].findings == ()
