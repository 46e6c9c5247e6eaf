"""The diff of two chat templates."""

import difflib
import random
import re

import pytest

from tests.builders import write_model


@pytest.fixture
def diff_of(catalog, tmp_path):
    def diff(old, new):
        a = write_model(tmp_path / "a", chat_template="\n".join(old))
        b = write_model(tmp_path / "b", chat_template="\n".join(new))
        return catalog.diff(a, b).templates[0].diff.split("\n")

    return diff


@pytest.mark.parametrize("length", [3, 300, 5_000])
def test_a_few_edits_show_as_difflib_has_them(diff_of, length):
    old = [f"line {n}" for n in range(length)]
    new = ["first", *old[: length // 2], *old[length // 2 + 1 : -1], "last"]
    assert diff_of(old, new) == list(difflib.unified_diff(old, new, "A", "B", n=1, lineterm=""))


@pytest.mark.parametrize("kinds", [2, 300, 10**6])
def test_the_diff_of_long_unlike_texts_turns_one_into_the_other(diff_of, kinds):
    draw = random.Random(kinds).randrange
    old, new = ([str(draw(kinds)) for _ in range(length)] for length in (2_000, 2_900))
    made, at = [], 0
    for line in diff_of(old, new)[2:]:
        if hunk := re.match(r"@@ -(\d+)", line):
            made += old[at : (at := int(hunk[1]) - 1)]
        if line[0] in " -":
            assert old[at] == line[1:]
            at += 1
        if line[0] in " +":
            made.append(line[1:])
    assert made + old[at:] == new
