import json

import pytest

from tests.builders import write_model


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """The working folder: a repository with two models, each with an error and an info."""
    top = tmp_path / "checkout"
    (top / ".git").mkdir(parents=True)
    for name in ("a", "b"):
        write_model(top / "models" / name, padding_side="up", pad_token="</s>")
    monkeypatch.chdir(top)
    return top


@pytest.fixture
def found(tokcat):
    """The model's last name and the rule of each finding that `tokcat check` prints."""

    def run(*args):
        result = tokcat("check", *args, "--format", "json")
        assert result.exit_code in (0, 1), result.stderr
        return sorted((f["model"].split("/")[-1], f["rule"]) for f in json.loads(result.stdout))

    return run
