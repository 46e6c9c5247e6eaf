import pytest

from catalog import UnknownModelError
from tests.builders import WORDS, write_files, write_model


def test_conflicts_by_token_put_the_most_contested_first(examples):
    found = examples.conflicts()
    assert [(side.token, side.id, side.size) for side in found[:3]] == [
        ("<pad>", 0, 9),
        ("<pad>", 2, 1),
        ("<pad>", 32002, 1),
    ]
    assert found[1].models == ("loose/plover",)
    assert "<unk>" not in {side.token for side in found}


def test_conflicts_agree_with_the_view(examples):
    for by, other in (("token", "id"), ("id", "token")):
        contested = (
            f"select {by} from tokens where added group by 1 having count(distinct {other})>1"
        )
        query = f"select token, id, model from tokens where added and {by} in ({contested})"
        found = examples.conflicts(by=by)
        flat = {(side.token, side.id, name) for side in found for name in side.models}
        assert flat == set(examples.sql(query))
        assert examples.conflicts(by=by, limit=1).total == len(found) > 1


def test_a_table_folds_conflicts_that_count_up(catalog, tokcat, tmp_path):
    up = {f"<x_{n}>": 100 + n for n in range(50)}
    down = {f"<x_{n}>": 300 - n for n in range(50)} | {"<x_30>": 900}
    for name, tokens in (("up", up), ("down", down)):
        write_files(tmp_path / name, {"added_tokens.json": tokens})
    catalog.ingest(tmp_path)
    assert [line.split() for line in tokcat("conflicts").stdout.splitlines()[2:]] == [
        ["<x_0>…<x_29>", "100…129", "up"],
        ["300…271", "down"],
        ["<x_30>", "130", "up"],
        ["900", "down"],
        ["<x_31>…<x_49>", "131…149", "up"],
        ["269…251", "down"],
    ]
    assert "and 95 more" in tokcat("conflicts", "--limit", 1).stdout
    assert len(tokcat("conflicts", "--limit", 0).stdout.splitlines()) == 102


def test_families_cross_file_formats_and_ignore_added_tokens(examples):
    found = examples.families()
    assert [family.size for family in found] == [8, 1, 1]
    assert {"acme/heron-base", "acme/heron-mini", "acme/heron-chat"} < set(found[0].models)
    assert found.unknown == 3


def test_a_vocabulary_stands_below_the_longest_that_it_extends(catalog, tmp_path):
    for name, words in {
        "root": WORDS,
        "child": [*WORDS, "x"],
        "grandchild": [*WORDS, "x", "y"],
        "sibling": [*WORDS, "xy", "z"],
        "stranger": [*reversed(WORDS), "x"],
    }.items():
        write_model(tmp_path / name, words)
    catalog.ingest(tmp_path)
    found = catalog.families()
    name_of = {family.vocabulary: family.models[0] for family in found}
    assert [(family.models[0], name_of.get(family.extends), family.depth) for family in found] == [
        ("root", None, 0),
        ("child", "root", 1),
        ("grandchild", "child", 2),
        ("sibling", "root", 1),
        ("stranger", None, 0),
    ]
    assert catalog.families("sibling") == found[:4]


def test_the_family_of_a_model_with_no_vocabulary_is_unknown(examples):
    found = examples.families("plover")
    assert (found, found.unknown) == ((), 1)


def test_conflicts_among_some_models(examples):
    found = examples.conflicts(model="loose/*")
    assert [(side.id, side.models) for side in found if side.token == "<pad>"] == [
        (2, ("loose/plover",)),
        (32002, ("loose/tern_added_tokens",)),
    ]
    assert found.total == len(found)
    assert examples.conflicts(model="plover") == ()


def test_families_of_some_models(examples):
    found = examples.families(only="acme/heron-[bc]*")
    assert [(f.size, f.models) for f in found] == [(2, ("acme/heron-base", "acme/heron-chat"))]
    assert found.unknown == 0
    assert examples.families(only="heron-chat")[0].models == ("acme/heron-chat",)
    assert examples.families(model="heron-chat")[0].size == 8
    with pytest.raises(UnknownModelError, match="No model is named 'acme/\\*'"):
        examples.families("acme/*")


def test_check_takes_globs_and_refuses_one_that_matches_nothing(examples):
    wanted = [finding for finding in examples.check() if finding.model.startswith("community/")]
    assert list(examples.check("community/*")) == wanted != []
    with pytest.raises(UnknownModelError, match="No model matches 'comunity/"):
        examples.check("comunity/*")
