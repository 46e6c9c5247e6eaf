import json
import re

import pytest

from tests.builders import WORDS, lfs_pointer, write_files, write_model

LONG = "a-folder-whose-name-makes-the-path-long"


@pytest.fixture
def store(catalog, tmp_path):
    for name in ("one", "two", "pointer"):
        write_model(tmp_path / "store" / name)
    write_files(tmp_path / "store/pointer", {"tokenizer.json": lfs_pointer()})
    catalog.ingest(tmp_path / "store")
    return catalog


def test_no_sentence_calls_a_model_a_or_b(examples):
    for model in examples.models():
        for pair in (("acme/heron-chat", model.name), (model.name, "acme/heron-base")):
            diff, compat = examples.diff(*pair), examples.compat(*pair)
            sentences = [diff.summary, *(verdict.reason for verdict in compat.verdicts)]
            assert all(sentence.endswith(".") for sentence in sentences)
            assert not re.search(
                r"(?<!\. )\bA\b|\bB\b", ". ".join([*sentences, *diff.not_compared])
            )


@pytest.mark.parametrize(
    ("a", "b", "names"),
    [
        ("org/base", "org/chat", "org/base and org/chat"),
        (f"{LONG}/org/base", f"{LONG}/org/chat", "base and chat"),
        (f"{LONG}/sft/checkpoint-5", f"{LONG}/dpo/tokenizer", "sft/checkpoint-5 and dpo/tokenizer"),
        (f"{LONG}/old/base", f"{LONG}/new/base", "old/base and new/base"),
        (f"old/{LONG}/org/base", f"new/{LONG}/org/base", "old/…/base and new/…/base"),
        ("base", "base", "base (first) and base (second)"),
        ("a b", "c\x1b", '"a b" and c\\x1b'),
    ],
)
def test_models_get_short_distinct_names(catalog, tmp_path, monkeypatch, a, b, names):
    monkeypatch.chdir(tmp_path)
    for path in {a, b}:
        write_model(tmp_path / path)
    assert catalog.diff(a, b).summary.startswith(f"{names} are identical")


def test_the_summary_says_first_that_a_vocabulary_is_missing(catalog, tmp_path):
    whole = write_model(tmp_path / "whole")
    bare = write_files(tmp_path / "bare", {"added_tokens.json": {WORDS[0]: 900}})
    found = catalog.diff(whole, bare)
    assert (found.verdict, found.complete) == ("different-ids", False)
    assert found.summary.startswith("whole and bare can be compared only in part.")
    assert "Not all tokens of bare are known" in found.summary


@pytest.mark.parametrize(
    ("other", "headline"),
    [
        ("two", "Yes: two can use data that one has tokenized."),
        ("pointer", "It is unknown whether pointer can use data that one has tokenized."),
    ],
)
def test_compat_leads_with_the_answer(store, tokcat, other, headline):
    assert tokcat("compat", "one", other).stdout.splitlines()[0] == headline


@pytest.mark.parametrize(
    ("command", "models"),
    [("compat one", ["pointer"]), ("compat pointer", ["one", "two"]), ("families", ["pointer"])],
)
def test_a_count_of_unknown_models_leads_to_them_and_their_cause(store, tokcat, command, models):
    cause = "tokenizer.json is a Git LFS pointer"
    before, last = tokcat(*command.split()).stdout.splitlines()[-2:]
    assert cause in before + last and last.endswith(", ".join(models))
    listed = json.loads(tokcat(*command.split(), "--unknown", "-f", "json").stdout)
    assert [row["model"] for row in listed if cause in row["cause"]] == models


def test_unknown_is_refused_for_a_pair(store, tokcat):
    assert tokcat("compat", "one", "two", "--unknown").exit_code == 2
