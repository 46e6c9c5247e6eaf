import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from catalog import UsageError
from tests.builders import WORDS, added_token, write_model

FILE = "accepted.json"


@pytest.fixture
def accepted(checkout, tokcat):
    result = tokcat("check", "./", "--write-baseline", FILE, "--fail-on", "info")
    assert (result.exit_code, result.stdout) == (0, "Accepted 4 findings in accepted.json.\n")
    return checkout / FILE


def entries(file):
    return [(entry["model"], entry["rule"]) for entry in json.loads(file.read_text())["accepted"]]


def test_it_has_a_sorted_line_for_each_finding_whatever_the_target(accepted, catalog):
    assert accepted.read_text().splitlines()[2] == (
        '    {"model": "models/a", "rule": "invalid-side", "severity": "error", '
        '"file": "tokenizer_config.json", "key": "padding_side", "value": "up"},'
    )
    catalog.ingest("models", jobs=1)
    catalog.check("./models/b", "./models/a", write_baseline="by-path.json")
    catalog.check("a", "b", "./models/a", write_baseline="by-name.json")
    for other in ("by-path.json", "by-name.json"):
        assert accepted.with_name(other).read_bytes() == accepted.read_bytes()


def test_it_survives_a_move_and_any_spelling(accepted, tmp_path, found, monkeypatch):
    moved = accepted.parent.rename(tmp_path / "renamed")
    (moved / "tokcat.toml").write_text(f'baseline = "{FILE}"')
    monkeypatch.chdir(moved / "models")
    for target in ("../", "./", "a", moved, moved / "models/b/tokenizer.json"):
        assert found(target) == []
    assert len(found("./", "--isolated")) == 4


def test_a_model_outside_the_checkout_stays_accepted(checkout, tmp_path, catalog, monkeypatch):
    outside = shutil.copytree("models/a", tmp_path / "outside")
    catalog.check(outside, write_baseline=FILE)
    (tmp_path / "deeper").mkdir()
    monkeypatch.chdir(checkout.rename(tmp_path / "deeper/checkout"))
    left = catalog.check(outside, baseline=FILE)
    assert (left, left.accepted) == ((), 2)


def test_it_survives_rewording(accepted, catalog):
    catalog.ingest("models", jobs=1)
    with closing(sqlite3.connect(catalog.path)) as connection, connection:
        connection.execute("update model_finding set message = 'Other words.', fix = 'other'")
    assert (len(catalog.check()), catalog.check(baseline=FILE)) == (4, ())


def test_a_new_model_or_a_graver_finding_is_reported(accepted, found):
    accepted.write_text(accepted.read_text().replace('"error"', '"warning"', 1))
    write_model(accepted.parent / "models/c", pad_token="</s>")
    assert found("./", "--baseline", FILE) == [("a", "invalid-side"), ("c", "pad-is-eos")]


def test_another_wrong_value_is_reported_but_not_an_edit_elsewhere(accepted, found):
    write_model(accepted.parent / "models/a", padding_side="down", pad_token="</s>")
    write_model(accepted.parent / "models/b", legacy=False, padding_side="up", pad_token="</s>")
    assert found("./", "--baseline", FILE) == [("a", "invalid-side")]


def test_one_more_token_without_a_row_is_reported(checkout, catalog):
    config = {"model_type": "llama", "vocab_size": len(WORDS)}
    folder = write_model(checkout / "grown", added=["<one>"], config=config)
    assert catalog.check(folder, select="id-out-of-range", write_baseline=FILE).accepted == 1
    assert catalog.check(folder, select="id-out-of-range", baseline=FILE) == ()
    write_model(folder, added=["<one>", "<two>"], config=config)
    assert len(catalog.check(folder, select="id-out-of-range", baseline=FILE)) == 1


def swapped(folder, a, b):
    """tokenizer_config.json gives two tokens each other's ids."""
    tokens = [*WORDS, "<spare0>", "<spare1>"]
    ids = {token: number for number, token in enumerate(tokens)}
    listed = {ids[a]: added_token(b), ids[b]: added_token(a)}
    return write_model(folder, added=tokens[-2:], added_tokens_decoder=listed)


@pytest.mark.parametrize("is_stored", [False, True])
def test_another_fault_at_the_same_place_is_reported(checkout, catalog, is_stored):
    def check(**options):
        if is_stored:
            catalog.ingest("m", jobs=1)
        return catalog.check("m" if is_stored else "./m", select="token-id-conflict", **options)

    swapped(checkout / "m", "<unk>", "<s>")
    assert check(write_baseline=FILE).accepted == 1 and check(baseline=FILE) == ()
    swapped(checkout / "m", "<pad>", "</s>")
    assert len(check(baseline=FILE)) == 1

    written = json.loads((checkout / FILE).read_text())
    del written["accepted"][0]["evidence"]
    (checkout / FILE).write_text(json.dumps(written))
    assert check(baseline=FILE) == ()


def test_more_moved_ids_than_were_accepted_are_reported(checkout, catalog):
    base = write_model(checkout / "base")
    tuned = write_model(checkout / "tuned", words=[*WORDS[:-2], *WORDS[:-3:-1]])
    catalog.check(tuned, base=base, write_baseline=FILE)
    assert catalog.check(tuned, base=base, baseline=FILE) == ()
    write_model(tuned, words=[*WORDS[:4], *WORDS[:3:-1]])
    assert [f.rule for f in catalog.check(tuned, base=base, baseline=FILE)] == ["base-ids-moved"]


def test_a_finding_that_became_milder_stays_accepted(accepted, found):
    accepted.write_text(accepted.read_text().replace('"info"', '"error"'))
    assert found("./", "--baseline", FILE) == []


def test_one_more_at_the_same_place_is_reported(accepted, catalog):
    catalog.ingest("models/a", jobs=1)
    with closing(sqlite3.connect(catalog.path)) as connection, connection:
        connection.execute(
            "update model_finding set rule = 'invalid-side', severity = 'error', "
            "key = 'padding_side'"
        )
    assert len(catalog.check(baseline=FILE)) == 2


def test_writing_again_changes_only_what_was_checked(accepted, catalog):
    write_model(accepted.parent / "models/a")
    catalog.check("./models/a", select="error", write_baseline=FILE)
    of_b = [("models/b", "invalid-side"), ("models/b", "pad-is-eos")]
    assert entries(accepted) == [("models/a", "pad-is-eos"), *of_b]
    shutil.rmtree("models/b")
    catalog.check("./", write_baseline=FILE)
    assert entries(accepted) == []


@pytest.mark.parametrize("text", ['{"model_type": "llama"}', "<<<<<<< HEAD", '{"accepted": [1]}'])
def test_another_file_is_neither_read_nor_overwritten(checkout, catalog, text):
    (checkout / FILE).write_text(text)
    for argument in ("baseline", "write_baseline"):
        with pytest.raises(UsageError, match=r"accepted\.json: it is not a baseline"):
            catalog.check("./models", **{argument: FILE})
    assert (checkout / FILE).read_text() == text


def test_a_missing_file_is_an_error(checkout, catalog):
    with pytest.raises(UsageError, match="--write-baseline makes one"):
        catalog.check("./", baseline=FILE)
    with pytest.raises(UsageError, match=r"gone/accepted\.json: it cannot be written"):
        catalog.check("./", write_baseline=f"gone/{FILE}")


def test_a_fix_leaves_ignored_and_accepted_findings_alone(checkout, catalog, tokcat):
    for name in ("accepted", "ignored", "new"):
        write_model(checkout / "saved" / name, config={"model_type": "gpt2", "n_positions": 64})
    catalog.check("./saved/accepted", write_baseline=FILE)
    settings = f'baseline = "{FILE}"\nper-model-ignores.ignored = ["max-length-unset"]'
    (checkout / "tokcat.toml").write_text(settings)
    tokcat("check", "./saved", "--fix", "--unsafe-fixes")
    left = catalog.check("./saved", select="max-length-unset")
    assert sorted(finding.model for finding in left) == ["accepted", "ignored"]
