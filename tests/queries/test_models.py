from dataclasses import FrozenInstanceError, asdict

import pytest

from catalog import Catalog, NoCatalogError, UnknownModelError, UsageError
from tests.builders import rows, write_files, write_model
from tests.places import EXAMPLES


def names(found):
    return [model.name for model in found]


def test_models_are_the_rows_of_the_view(examples):
    in_view = [dict(row) for row in examples.sql("select * from models order by name")]
    assert [asdict(model) for model in examples.models()] == in_view
    assert len(in_view) == 13


def test_results_are_frozen(examples):
    with pytest.raises(FrozenInstanceError):
        examples.models()[0].name = "other"
    with pytest.raises(FrozenInstanceError):
        examples.models().total = 0


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"pattern": "runs/*/checkpoint-5??"}, ["runs/support-bot/checkpoint-500"]),
        ({"pattern": "WREN"}, ["acme/wren-encoder"]),
        ({"pattern": "heron_base"}, []),
        ({"tokenizer_class": "BertTokenizerFast"}, ["acme/wren-encoder"]),
        ({"tokenizer_class": "gpt2"}, ["acme/heron-mini"]),
        ({"pad_id": 2}, ["community/heron-reupload", "loose/plover"]),
        ({"pad_id": 2, "eos_id": 1}, ["loose/plover"]),
        ({"has_token": "[PAD]"}, ["acme/wren-encoder", "runs/summary-lora"]),
        ({"has_token": "##ing", "pad_id": 0}, ["acme/wren-encoder"]),
    ],
)
def test_filters(examples, filters, expected):
    assert names(examples.models(**filters)) == expected


def test_a_filter_counts_the_models_that_it_cannot_judge(examples):
    assert examples.models(pad_id=0).unknown == 2
    # Of the three with no vocabulary, two list this token and so are known to have it.
    assert examples.models(has_token="<pad>").unknown == 1


def test_a_limit_keeps_the_total(examples):
    found = examples.models(limit=2)
    assert (len(found), found.total) == (2, 13)


def test_show_gives_each_role_with_its_source(examples):
    wren = examples.show("wren")
    roles = {role.role: (role.token, role.id, role.status, role.source) for role in wren.roles}
    assert roles["pad"] == ("[PAD]", 0, "known", "class BertTokenizer")
    assert roles["eos"][:3] == (None, None, "none")
    assert (wren.vocab_size, wren.embedding_rows, wren.id_ranges) == (24, 24, ((0, 23),))


def test_show_points_at_a_pad_token_that_no_file_names(examples):
    assert examples.show("tern").notes == (
        "It has <pad> at id 32002, but no file makes that the pad token.",
    )
    assert examples.show("heron-base").notes == ()


def test_a_whole_last_part_wins_over_a_longer_name(catalog, tmp_path):
    for name in ("org/gpt", "org/distilgpt", "org/gpt-large"):
        write_model(tmp_path / "models" / name)
    catalog.ingest(tmp_path / "models")
    assert catalog.show("gpt").name == "org/gpt"
    assert catalog.show("LARGE").name == "org/gpt-large"


def test_an_ambiguous_or_unknown_name_gets_suggestions(examples):
    with pytest.raises(UnknownModelError, match=r"could be .*checkpoint-1000, .*checkpoint-500"):
        examples.show("support-bot")
    with pytest.raises(UnknownModelError, match="Did you mean acme/heron-chat"):
        examples.show("heron-caht")


def test_remove_takes_only_full_names_and_globs(examples):
    with pytest.raises(UnknownModelError, match="Nothing was removed"):
        examples.remove("acme/heron-base", "wren")
    assert examples.stats().models == 13
    assert len(examples.remove("acme/wren-encoder", "*/checkpoint-*")) == 3
    assert examples.stats().models == 10


def test_stats_agree_with_the_views(examples):
    stats = examples.stats()
    assert (stats.models, stats.vocabularies, stats.unreadable_files) == (13, 3, 1)
    assert rows(examples, "select count(*) from tokens where added") == [(stats.added_tokens,)]
    assert rows(examples, "select count(*) from vocabularies") == [(stats.vocabulary_tokens,)]


def test_only_ingest_creates_a_catalog(catalog):
    with pytest.raises(NoCatalogError, match="tokcat ingest"):
        catalog.models()
    assert not catalog.path.exists()


def test_the_path_comes_from_the_environment_or_the_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert Catalog().path == tmp_path / "catalog.db"
    monkeypatch.setenv("TOKCAT_DB", "other.db")
    assert Catalog().path == tmp_path / "other.db"


@pytest.mark.parametrize("filters", [{"pad_id": 2**70}, {"limit": -1}, {"has_token": "\ud800"}])
def test_an_impossible_argument_is_refused(examples, filters):
    with pytest.raises(UsageError):
        examples.models(**filters)


def test_a_model_is_found_by_the_path_it_came_from(examples):
    assert examples.show(str(EXAMPLES / "acme/../acme/heron-v2")).name == "acme/heron-v2"


@pytest.mark.parametrize(
    ("ids", "fingerprint"),
    [
        ({"a": 0, "é": 1, "\0": 2}, "0744a181cc3e69bd2f01f7e5d487b22f"),
        ({"a": 0, "é": 300, "b": 70_000}, "53570ed18d2b3f883c5e9b5d2b4d7e94"),
    ],
)
def test_a_fingerprint_never_changes(catalog, tmp_path, ids, fingerprint):
    """A changed fingerprint would split families, and break the joins of earlier exports."""
    catalog.ingest(write_files(tmp_path / "m", {"vocab.json": ids}))
    assert catalog.show("m").vocabulary == fingerprint


def test_half_a_surrogate_pair_is_no_models_name(examples):
    with pytest.raises(UnknownModelError, match="ud800"):
        examples.show("\ud800")


def test_a_misspelt_name_carries_its_suggestions(catalog, tmp_path):
    write_model(tmp_path / "m" / "tea or coffee")
    catalog.ingest(tmp_path / "m", jobs=1)
    with pytest.raises(UnknownModelError, match="Did you mean tea or coffee") as raised:
        catalog.show("tea or cofee")
    assert raised.value.suggestions == ("tea or coffee",)
