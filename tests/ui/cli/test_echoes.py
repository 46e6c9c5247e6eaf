"""No argument comes back with its escape codes, in an answer or in an error."""

import re

import pytest
import typer
from typer.testing import CliRunner

from catalog.ui.cli.app import app

HOSTILE = "\x1b]0;x\a\x9b2J"
COMMANDS = typer.main.get_command(app).commands
ONE_ENGINE = ["--model=heron-chat", "--engine=tokenizers"]
SOUND = {
    "ingest": ["."],
    "show": ["heron-chat"],
    "tokens": ["heron-chat"],
    "search": ["pad"],
    "shared": ["pad"],
    "diff": ["heron-chat", "heron-base"],
    "compat": ["heron-chat", "heron-base"],
    "encode": ["a", *ONE_ENGINE],
    "count": ["text", *ONE_ENGINE],
    "sql": ["select 1"],
    "remove": ["heron-chat"],
    "export": ["out"],
}
# These would reach for the network.
ADDRESSES = ("--dask", "--host")


def spoilt(name):
    sound = SOUND.get(name, [])
    yield [*sound, f"--{HOSTILE}"]
    for value in (HOSTILE, f"./{HOSTILE}/x", f"{HOSTILE}*", f"heron-chat@{{{HOSTILE}}}"):
        yield [*sound, value]
        for place in (n for n, word in enumerate(sound) if word not in ONE_ENGINE):
            yield [*sound[:place], value, *sound[place + 1 :]]
    for option in COMMANDS[name].params:
        flag = max(option.opts, key=len)
        if flag.startswith("--") and flag not in ADDRESSES:
            yield [*sound, f"{flag}={HOSTILE}"]


@pytest.mark.parametrize("name", COMMANDS)
def test_no_argument_is_echoed_with_its_escape_codes(examples, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text("a")
    # Without a catalog, `serve` ends before it listens.
    db = "none.db" if name == "serve" else str(examples.path)
    echoed = []
    for arguments in [*([name, *each] for each in spoilt(name)), [HOSTILE]]:
        ended = CliRunner().invoke(
            app, arguments, env={"TOKCAT_DB": db}, color=True, catch_exceptions=False
        )
        if re.search("[\x1b\a\x9b]", ended.output):
            echoed.append((arguments, ended.output[-150:]))
    assert echoed == []
