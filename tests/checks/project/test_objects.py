import shutil
import tempfile

import pytest

from catalog import SourceError, UsageError
from tests.places import EXAMPLES

BASE = EXAMPLES / "acme/heron-base"


class Copying:
    def __init__(self, source):
        self.name_or_path = str(source)

    def save_pretrained(self, folder):
        shutil.copytree(self.name_or_path, folder, dirs_exist_ok=True)


class Failing(Copying):
    def save_pretrained(self, folder):
        super().save_pretrained(folder)
        raise OSError("disk full")


class Empty:
    def save_pretrained(self, folder):
        pass


@pytest.fixture(autouse=True)
def nothing_is_left_behind(tmp_path, monkeypatch):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    yield
    assert list(temporary.glob("tokcat-*")) == []


@pytest.fixture
def load():
    return pytest.importorskip("transformers").AutoTokenizer.from_pretrained


def test_an_object_is_compared_under_its_own_name(examples):
    found = examples.diff(Copying(BASE), "acme/heron-base")
    assert (found.a, found.verdict) == ("<Copying heron-base>", "identical")
    assert examples.compat(BASE, Copying(BASE)).b == "<Copying heron-base>"
    assert "acme/heron-base" in [fit.model for fit in examples.compat(Copying(BASE))]


def test_what_is_no_tokenizer_is_refused_by_name(catalog):
    with pytest.raises(SourceError, match=r"<Failing heron-base>: save_pretrained .*disk full"):
        catalog.diff(Copying(BASE), Failing(BASE))
    with pytest.raises(SourceError, match=r"^<Empty>: "):
        catalog.diff(BASE, Empty())
    with pytest.raises(UsageError, match="or an object with save_pretrained, not 3"):
        catalog.diff(BASE, 3)


def test_a_loaded_tokenizer_differs_from_its_folder_only_once_it_is_changed(catalog, load):
    tokenizer = load(BASE)
    found = catalog.diff(BASE, tokenizer)
    assert found.verdict in ("identical", "same-ids")
    assert [change for change in found.changes if change.section != "pipeline"] == []
    tokenizer.add_tokens(["<brand-new>"])
    found = catalog.diff(BASE, tokenizer)
    assert (found.verdict, found.added) == ("extended", 1)


def test_an_object_is_checked_like_its_files_but_cannot_be_fixed(catalog):
    folder = EXAMPLES / "community/heron-reupload"
    found = catalog.check(Copying(folder), BASE)
    assert [f.rule for f in found] == [f.rule for f in catalog.check(folder, BASE)] != []
    assert {(f.model, f.fixable) for f in found} == {("<Copying heron-reupload>", None)}
    with pytest.raises(UsageError, match="<Copying heron-reupload> is an object"):
        catalog.check(Copying(folder), fix=True)


def test_saving_raises_no_alarm(catalog, load):
    tokenizer = load(BASE)
    tokenizer.add_special_tokens({"additional_special_tokens": ["<brand-new>"]})
    assert catalog.check(tokenizer, ignore="info") == ()


def test_an_object_can_be_the_base(catalog, load):
    tuned = load(BASE)
    tuned.eos_token = "a"
    (found,) = catalog.check(tuned, base=load(BASE), select="base-role-changed")
    assert found.model.endswith(" heron-base>")
    assert found.model in found.message


def test_a_setting_that_was_changed_after_loading_counts(catalog, load):
    changed = load(BASE)
    changed.split_special_tokens = True
    assert catalog.compat(load(BASE), changed).verdict == "unknown"


def test_a_new_token_past_the_base_is_reported(catalog, load):
    tokenizer = load(BASE)
    tokenizer.add_tokens([f"<{number}>" for number in range(4)])
    assert catalog.check(tokenizer, base=BASE, select="token-past-base") == ()
    tokenizer.add_special_tokens({"pad_token": "<fill>"})
    (found,) = catalog.check(tokenizer, base=BASE, select="token-past-base")
    assert "<fill> has no row" in found.message and "(65)" in found.fix
