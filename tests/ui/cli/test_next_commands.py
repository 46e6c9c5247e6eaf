"""The commands that a message suggests can be run as they are."""

import re
import shlex

import pytest

from tests.checks.fix.models import write_faulty


@pytest.mark.parametrize("target", ["./my models", "m"], ids=["path", "stored"])
def test_the_suggested_fix_names_the_path(tokcat, catalog, tmp_path, monkeypatch, target):
    monkeypatch.chdir(tmp_path)
    catalog.ingest(write_faulty(tmp_path / "my models/m"), jobs=1)
    command = re.search("`tokcat (check .*?--fix.*?)`", tokcat("check", target).stdout)[1]
    assert "./my models" in command
    assert "Fixed m" in tokcat(*shlex.split(command)).stdout


@pytest.mark.parametrize(("word", "meant"), [("list", "models"), ("modls", "models")])
def test_an_unknown_command_gets_the_one_that_was_meant(tokcat, word, meant):
    ended = tokcat(word)
    assert ended.exit_code == 2
    assert f"Did you mean '{meant}'?" in ended.stderr
