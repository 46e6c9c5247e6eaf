"""A command must get the same arguments, or the same error, as when Typer validates each value."""

import functools

import pytest
import typer
from typer.core import TyperCommand
from typer.main import get_command

from catalog.ui.cli.app import app
from catalog.ui.cli.plain_values import Command

TEXTS = ["", "json", "JSON", "error", "0", " a b ", "a\nb", "\udcff", "é", "-", "~/a/"]


def returning_its_arguments(function, kind):
    alone = typer.Typer(add_completion=False)
    alone.command(cls=kind)(functools.wraps(function)(lambda **arguments: arguments))
    return get_command(alone)


def outcome(command, words):
    try:
        return command.main(list(words), standalone_mode=False)
    except Exception as error:
        return type(error), str(error).removeprefix("Value error, ")


@pytest.mark.parametrize("listed", app.registered_commands, ids=lambda listed: listed.name)
def test_a_command_takes_and_refuses_what_typer_does(listed, tmp_path):
    (closed := tmp_path / "closed").touch(0)
    texts = [*TEXTS, str(tmp_path), str(closed), str(tmp_path / "absent")]
    ours, typers = (returning_its_arguments(listed.callback, k) for k in (Command, TyperCommand))
    needed = [word for each in ours.params if each.required for word in (*named(each), "a")]
    lines = [[], needed, *([text] * count for text in texts for count in (1, 2, 3))]
    lines += ([*needed, *named(each), text] for each in ours.params for text in texts)

    assert [outcome(ours, words) for words in lines] == [outcome(typers, words) for words in lines]
    assert any(isinstance(outcome(ours, words), dict) for words in lines)


def test_a_refused_value_is_explained_without_the_words_of_pydantic(tokcat):
    assert "'--fail-on': 'warn' is not one of" in tokcat("check", "--fail-on", "warn").stderr


def named(param):
    return [name for name in param.opts[:1] if name.startswith("-")]
