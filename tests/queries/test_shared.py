from collections import Counter

import pytest

from catalog import UsageError
from tests.builders import WORDS, write_model


def groups(found):
    return {
        group.token or group.id: [member.model.rpartition("/")[2] for member in group.models]
        for group in found.groups
    }


def test_groups_come_largest_first_with_each_token(examples):
    found = examples.shared("pad")
    assert [(group.id, group.size) for group in found.groups] == [(0, 8), (2, 2)]
    assert [(member.model, member.token) for member in found.groups[1].models] == [
        ("community/heron-reupload", "</s>"),
        ("loose/plover", "<pad>"),
    ]


@pytest.mark.parametrize(
    ("role", "source", "counts"),
    [
        ("pad", "tokenizer", (10, 1, 0, 2)),
        ("eos", "tokenizer", (9, 1, 1, 2)),
        ("bos", "tokenizer", (9, 1, 2, 1)),
        ("mask", "tokenizer", (0, 1, 11, 1)),
        ("pad", "config", (8, 1, 0, 4)),
        ("eos", "config", (8, 0, 1, 4)),
    ],
)
def test_every_model_is_accounted_for_once(examples, role, source, counts):
    found = examples.shared(role, source=source)
    grouped = sum(group.size for group in found.groups)
    assert (grouped, found.alone, found.none, found.unknown) == counts


def test_unknown_comes_with_its_reason(examples):
    reasons = {g.models[0].model: g.reason for g in examples.shared("pad").why_unknown}
    assert reasons.keys() == {"community/kestrel-clone", "loose/tern_added_tokens"}
    assert "Git LFS pointer" in reasons["community/kestrel-clone"]


def test_by_token(examples):
    found = examples.shared("pad", by="token")
    assert groups(found)["[PAD]"] == ["wren-encoder", "summary-lora"]
    # A token can be known where its id is not.
    assert found.unknown == 1


def test_with_one_model(examples):
    assert groups(examples.shared("pad", with_model="plover")) == {2: ["heron-reupload", "plover"]}
    lonely = examples.shared("pad", with_model="summary-lora")
    assert (lonely.groups, lonely.alone, lonely.unknown) == ((), 1, 0)
    assert examples.shared("pad", with_model="tern").unknown == 1


def test_a_config_may_claim_several_ids(examples):
    found = examples.shared("eos", source="generation")
    assert groups(found) == {
        2: ["heron-chat", "heron-reupload", "heron-tutor"],
        61: ["heron-chat", "heron-tutor"],
    }
    assert (found.groups[0].models[0].token, found.alone, found.unknown) == ("</s>", 0, 10)


def test_a_claimed_id_never_stands_in_for_the_tokenizers(catalog, tmp_path):
    for name in "ab":
        write_model(tmp_path / name, pad_token=None, config={"pad_token_id": 3})
    catalog.ingest(tmp_path)
    assert (catalog.shared("pad").groups, catalog.shared("pad").none) == ((), 2)
    assert groups(catalog.shared("pad", source="config")) == {3: ["a", "b"]}


def test_a_limit_is_shared_out_so_that_small_groups_show(catalog, tmp_path):
    for number in range(12):
        write_model(tmp_path / f"m{number:02}", pad_token=WORDS[3 if number < 10 else 0])
    catalog.ingest(tmp_path)
    found = catalog.shared("pad", limit=6)
    assert [(len(group.models), group.size) for group in found.groups] == [(4, 10), (2, 2)]


def test_a_stale_model_is_marked(catalog, tokcat, tmp_path):
    for name in "ab":
        write_model(tmp_path / name)
    catalog.ingest(tmp_path)
    (tmp_path / "b" / "tokenizer_config.json").write_text('{"pad_token": ')
    catalog.ingest(tmp_path)
    assert [member.stale for member in catalog.shared("pad").groups[0].models] == [False, True]
    assert "b (stale)" in tokcat("shared", "pad").stdout


def test_a_misspelt_role_is_not_answered(examples):
    with pytest.raises(UsageError, match="No model has a role 'pda'"):
        examples.shared("pda")


def meanings(group):
    return [(meaning.id, meaning.token, meaning.size) for meaning in group.meanings]


@pytest.mark.parametrize(
    "options", [{}, {"by": "token"}, {"source": "config"}, {"source": "generation"}]
)
def test_meanings_count_the_whole_group_whatever_the_limit(examples, options):
    whole, cut = examples.shared("eos", **options), examples.shared("eos", limit=1, **options)
    assert whole.groups
    for group, short in zip(whole.groups, cut.groups, strict=True):
        pairs = Counter((member.id, member.token) for member in group.models)
        assert {(id, token): size for id, token, size in meanings(short)} == pairs


def test_one_id_gives_its_group_even_of_one_model(examples):
    (group,) = examples.shared("pad", id=2).groups
    assert meanings(group) == [(2, "</s>", 1), (2, "<pad>", 1)]
    assert groups(examples.shared("pad", id=2, model="plover")) == {2: ["plover"]}
    assert examples.shared("pad", id=12345).groups == ()
    with pytest.raises(UsageError, match="--by token"):
        examples.shared("pad", id=2, by="token")


@pytest.mark.parametrize("source", ["tokenizer", "config"])
def test_only_some_models_are_grouped_and_counted(examples, source):
    names = {model.name for model in examples.models("acme/*")}
    found = examples.shared("pad", model="acme/*", source=source)
    grouped = [member.model for group in found.groups for member in group.models]
    assert set() < set(grouped) <= names
    assert len(grouped) + found.alone + found.none + found.unknown == len(names)


def test_a_model_is_compared_with_some_others(examples):
    found = examples.shared("pad", with_model="plover", model="community/*")
    assert groups(found) == {2: ["heron-reupload", "plover"]}
