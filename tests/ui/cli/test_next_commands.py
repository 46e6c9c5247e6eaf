"""The commands that a message suggests can be run as they are."""

import re

import pytest

from tests.checks.fix.models import write_faulty


def test_the_suggested_option_fixes_as_many_findings_as_it_says(tokcat, tmp_path):
    folder = write_faulty(tmp_path / "m")
    options, count = re.search(
        r"`(--fix.*?)` can fix (\d+)", tokcat("check", folder).stdout
    ).groups()
    assert f"Fixed {count} finding" in tokcat("check", folder, *options.split()).output


@pytest.mark.parametrize(("word", "meant"), [("list", "models"), ("modls", "models")])
def test_an_unknown_command_gets_the_one_that_was_meant(tokcat, word, meant):
    ended = tokcat(word)
    assert ended.exit_code == 2
    assert f"Did you mean '{meant}'?" in ended.stderr
