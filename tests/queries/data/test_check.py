"""`check` with datasets: its models, its settings and its baselines. The rules have own tests."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from catalog import UsageError
from tests.builders import write_files
from tests.queries.chat_models import PLAIN
from tests.queries.data.helpers import (
    CUT,
    ROWS,
    about_data,
    faults,
    of_length,
    write_model,
    write_rows,
)

CUT_OFF = [("data-end-cut-off", (2, 4))]


@pytest.fixture
def data(model):
    return write_rows(Path("data/d.jsonl"))


def test_sound_rows_add_no_finding(catalog, model, data):
    found = catalog.check(model, data=data)
    assert list(found) == list(catalog.check(model))
    [checked] = found.data
    assert (checked.rows, checked.shape, checked.max_length) == (4, "conversation", None)


def test_the_models_own_limit_is_the_default(catalog, model, data):
    write_model(model, model_max_length=CUT)
    found = catalog.check(model, data=data)
    assert faults(found) == CUT_OFF
    assert "the model's own limit" in found.data[0].max_length_source


def test_rows_are_counted_through_batches_and_the_first_hundred_listed(catalog, model):
    rows = [of_length(30)] * 1_950 + [of_length(50)] * 2_100
    [found] = about_data(catalog.check(model, data=rows, max_length=CUT))
    assert (found.rows, found.row_count) == (tuple(range(1_951, 2_051)), 2_100)


def test_each_stored_model_is_checked_as_it_is_now_and_nothing_is_stored(catalog, model, data):
    longer = write_model(model.with_name("longer"))
    (write_model(model.with_name("empty")) / "tokenizer.json").unlink()
    catalog.ingest("models", jobs=1)
    write_model(longer, "x" * 15 + PLAIN)
    before = Path(catalog.path).read_bytes()

    found = about_data(catalog.check(data=data, max_length=CUT + 1))

    assert {(each.model, each.rule, each.rows) for each in found} == {
        ("m", "data-end-cut-off", (2, 4)),
        ("longer", "data-end-cut-off", (1, 2, 4)),
        ("empty", "not-checked", None),
    }
    assert Path(catalog.path).read_bytes() == before
    assert about_data(catalog.check()) == []


def test_a_tokenizer_object(catalog, model, data):
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(model)
    found = catalog.check(tokenizer, data=data, max_length=CUT)
    assert faults(found) == CUT_OFF
    assert "tokcat chat" not in about_data(found)[0].fix


@pytest.mark.parametrize(
    "option",
    [
        {"field": "text"},
        {"max_length": 5},
        {"response_template": "A:"},
        {"executor": ThreadPoolExecutor(1)},
    ],
)
def test_an_option_about_data_needs_data(catalog, model, option):
    with pytest.raises(UsageError, match="It needs --data"):
        catalog.check(model, **option)


def test_select_ignore_and_settings(catalog, model, data):
    def found(**options):
        return faults(catalog.check(model, data=data, max_length=CUT, **options))

    assert found(select=["data-end-cut-off"]) == CUT_OFF
    assert found(select=["data-row-broken"]) == found(ignore=["data-end-cut-off"]) == []
    Path("tokcat.toml").write_text('ignore = ["data-end-cut-off"]\n')
    assert found(config="tokcat.toml") == []
    assert catalog.rules("data-end-cut-off")[0].summary


def test_a_selected_rule_about_data_does_not_pass_without_data(catalog, model):
    [found] = catalog.check(model, select=["data-end-cut-off"])
    assert (found.rule, "--data" in found.fix) == ("not-checked", True)


def test_a_fix_mends_the_model_and_leaves_the_data(catalog, model):
    config = model / "tokenizer_config.json"
    config.write_bytes(b"\xef\xbb\xbf" + config.read_bytes())
    data = write_rows(model / "d.jsonl")
    data.write_bytes(before := b"\xef\xbb\xbf" + data.read_bytes())
    found = catalog.check(model, data=data, max_length=CUT, fix=True, unsafe_fixes=True)
    assert config.read_bytes().startswith(b"{")
    assert data.read_bytes() == before
    assert (faults(found), len(found.data)) == (CUT_OFF, 1)


class TestBaseline:
    @pytest.fixture
    def new(self, catalog, model, data):
        """Accepts what is found now, and returns a function that gives the faults that are new."""
        Path(".git").mkdir()
        catalog.check(model, data=data, max_length=CUT, write_baseline="accepted.json")

        def new(given=data):
            options = {"max_length": CUT, "baseline": "accepted.json"}
            return faults(catalog.check("./models/m", data=given, **options))

        return new

    def test_any_spelling_of_the_path_is_accepted(self, new, data):
        Path("link").symlink_to("data")
        for given in (data.absolute(), "data", "models/../data/d.jsonl", "link/*.jsonl"):
            assert new(given) == []

    def test_it_moves_with_the_checkout(self, new, tmp_path, tmp_path_factory, monkeypatch):
        monkeypatch.chdir(shutil.copytree(tmp_path, tmp_path_factory.mktemp("moved") / "copy"))
        assert new() == []

    def test_more_faulty_rows_are_new_and_fewer_are_not(self, new, data):
        assert new(write_rows(data, ROWS[:2] + ROWS[:1] * 9)) == []
        assert new(write_rows(data, ROWS + ROWS[3:])) == [("data-end-cut-off", (2, 4, 5))]

    def test_another_file_is_new(self, new):
        assert new(write_rows(Path("other.jsonl"))) == CUT_OFF

    def test_writing_it_keeps_the_data_that_was_not_checked(self, new, catalog, model):
        catalog.check(model, write_baseline="accepted.json")
        catalog.check(model, data=write_rows(Path("other.jsonl")), write_baseline="accepted.json")
        assert new() == []

    def test_writing_it_drops_what_was_mended(self, new, catalog, model, data):
        catalog.check(model, data=data, write_baseline="accepted.json")
        assert new() == CUT_OFF

    def test_a_model_that_gives_no_ids_stays_accepted(self, new, catalog, model, data):
        (model / "tokenizer.json").unlink()
        assert new() == [("not-checked", None)]
        catalog.check(model, data=data, write_baseline="accepted.json")
        catalog.check(model, write_baseline="accepted.json")
        assert new() == []

    def test_an_entry_without_rows_accepts_no_rows(self, new):
        accepted = json.loads(Path("accepted.json").read_text())
        for entry in accepted["accepted"]:
            entry.pop("rows", None)
        write_files(Path(), {"accepted.json": accepted})
        assert new() == CUT_OFF
