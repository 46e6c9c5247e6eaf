"""What the id map says of each id."""

import random

import pytest

from catalog.ui.web.id_ranges import id_ranges
from tests.builders import write_files, write_model
from tests.ui.web.models import write_numbered

ROLES = [(i, i, "role", False) for i in range(4)]


def outline(catalog, folder):
    catalog.ingest(folder)
    ranges = id_ranges(catalog.show(folder.name))
    return [(each.ids[0], each.ids[-1], each.kind, each.has_no_row) for each in ranges]


@pytest.mark.parametrize(
    ("rows", "rest"),
    [
        (None, [(9, 11, "added", False)]),
        (12, [(9, 11, "added", False)]),
        (16, [(9, 11, "added", False), (12, 15, "unused", False)]),
        (11, [(9, 10, "added", False), (11, 11, "added", True)]),
        (9, [(9, 11, "added", True)]),
    ],
)
def test_the_embedding_ends_before_at_or_after_the_last_token(catalog, tmp_path, rows, rest):
    config = rows and {"vocab_size": rows}
    folder = write_model(tmp_path / "m", added=["<a>", "<b>", "<c>"], config=config)
    assert outline(catalog, folder) == [*ROLES, (4, 8, "base", False), *rest]


def test_a_gap_past_the_embedding_is_no_fault_but_a_token_is(catalog, tmp_path):
    assert outline(catalog, write_numbered(tmp_path / "m", [4_000_000_000], rows=20))[4:] == [
        (4, 8, "base", False),
        (9, 19, "gap", False),
        (20, 3_999_999_999, "gap", False),
        (4_000_000_000, 4_000_000_000, "base", True),
    ]


def test_ids_of_a_missing_vocabulary_are_unknown_and_not_gaps(catalog, tmp_path):
    files = {"added_tokens.json": {"<x>": 100}, "config.json": {"vocab_size": 128}}
    assert outline(catalog, write_files(tmp_path / "m", files)) == [
        (0, 99, "unknown", False),
        (100, 100, "added", False),
        (101, 127, "unknown", False),
    ]


@pytest.mark.parametrize("seed", range(8))
def test_scattered_ids_give_few_ranges_that_agree_with_the_tokens(catalog, tmp_path, seed):
    chance = random.Random(seed)
    scattered = chance.sample(range(9, 2000), chance.choice([5, 50, 1500]))
    rows = chance.randrange(1, 2500)
    ranges = outline(catalog, write_numbered(tmp_path / "m", scattered, rows=rows))
    used = {token.id for token in catalog.tokens("m")}

    assert len(ranges) <= 32
    covered = [i for first, last, *_ in ranges for i in range(first, last + 1)]
    assert covered == list(range(max(rows, max(used) + 1)))
    for first, last, kind, has_no_row in ranges:
        ids = set(range(first, last + 1))
        assert last < rows or first >= rows
        assert has_no_row == (first >= rows and bool(ids & used))
        if kind != "mixed":
            assert ids & used == (ids if kind in ("base", "role") else set())
