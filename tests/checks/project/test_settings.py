import re
import tomllib

import pytest

from tests.builders import WORDS, write_model
from tests.places import CHECKOUT

SIDES = [("a", "invalid-side"), ("b", "invalid-side")]
PADS = [("a", "pad-is-eos"), ("b", "pad-is-eos")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tokcat.toml", 'ignore = ["pad-is-eos"]'),
        ("tokcat.toml", '\ufeff# ours\r\nselect = ["error"]\r\n'),
        ("pyproject.toml", '[tool.tokcat]\nignore = ["info"]'),
    ],
)
def test_settings_are_found_upwards_past_other_projects(checkout, found, monkeypatch, name, text):
    (checkout / name).write_bytes(text.encode())
    (checkout / "models/pyproject.toml").write_text("[tool.other\n")
    monkeypatch.chdir(checkout / "models")
    assert found("./") == SIDES
    assert found("./", "--isolated") == sorted(SIDES + PADS)


def test_options_win(checkout, found, tokcat):
    (checkout / "other.toml").write_text('ignore = ["error"]')
    (checkout / "tokcat.toml").write_text('ignore = ["info"]\nfail-on = "never"')
    assert found("./") == SIDES
    assert found("./", "--select", "pad-is-eos") == PADS
    assert found("./", "--ignore", "invalid-side") == []
    assert found("./", "--config", "other.toml") == PADS
    assert tokcat("check", "./").exit_code == 0
    assert tokcat("check", "./", "--fail-on", "error").exit_code == 1


def test_settings_that_hide_others_beside_them_are_refused(checkout, found, tokcat):
    (checkout / "pyproject.toml").write_text('[tool.tokcat]\nignore = ["error"]')
    (checkout / "tokcat.toml").write_text('ignore = ["info"]')
    result = tokcat("check", "./")
    assert result.exit_code == 2 and f"ignore in {checkout / 'pyproject.toml'}" in result.stderr
    assert found("./", "--config", "pyproject.toml") == PADS


def test_settings_below_others_may_not_drop_what_makes_a_check_stricter(
    checkout, found, tokcat, monkeypatch
):
    (checkout.parent / "tokcat.toml").write_text('base = "another/project"')
    (checkout / "tokcat.toml").write_text('ignore = ["error"]\nfail-on = "info"')
    (checkout / "models/tokcat.toml").write_text('ignore = ["info"]')
    monkeypatch.chdir(checkout / "models")
    result = tokcat("check", "./")
    assert result.exit_code == 2 and "it hides fail-on in" in result.stderr
    (checkout / "models/tokcat.toml").write_text('ignore = ["info"]\nfail-on = "error"')
    assert found("./") == SIDES


@pytest.mark.parametrize(
    ("name", "make", "said"),
    [
        ("tokcat.toml", lambda file: file.symlink_to("gone.toml"), "a broken link"),
        ("tokcat.toml", lambda file: file.mkdir(), "not a file"),
        ("pyproject.toml", lambda file: file.write_text("[tool.tokcat]", "utf-16"), "not UTF-8"),
        ("pyproject.toml", lambda file: file.write_text("[tokcat]"), "write [tool.tokcat]"),
    ],
)
def test_settings_that_cannot_be_read_are_refused(checkout, tokcat, name, make, said):
    make(checkout / name)
    result = tokcat("check", "./")
    assert result.exit_code == 2 and f"{name}: " in result.stderr and said in result.stderr


def test_python_reads_settings_only_when_asked(checkout, catalog):
    (checkout / "tokcat.toml").write_text('ignore = ["info"]')
    counts = [len(catalog.check("./", config=each)) for each in (False, True, "tokcat.toml")]
    assert (len(catalog.check("./")), counts) == (4, [4, 2, 2])


@pytest.mark.parametrize("glob", ["a", "models/a", "./models/a/", "*/a", "[!b]"])
def test_a_glob_holds_however_the_target_is_spelt(checkout, found, catalog, monkeypatch, glob):
    (checkout / "tokcat.toml").write_text(f'[per-model-ignores]\n"{glob}" = ["error", "info"]')
    catalog.ingest("models", jobs=1)
    of_b = [SIDES[1], PADS[1]]
    assert found("./") == found("models") == found() == of_b
    monkeypatch.chdir(checkout / "models/a")
    assert found(".") == []


def test_the_base_is_relative_to_the_settings(checkout, found, monkeypatch):
    write_model(checkout / "base", words=[*WORDS[:-2], *reversed(WORDS[-2:])])
    (checkout / "tokcat.toml").write_text('base = "base"\nselect = ["base-ids-moved"]')
    monkeypatch.chdir(checkout / "models")
    assert found("./a") == [("a", "base-ids-moved")]
    assert found("./a", "--base", "./b") == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('fail_on = "info"', "tool.tokcat.fail_on: there is no such setting. Choose from select,"),
        ('fail-on = ["info"]', "tool.tokcat.fail-on: it must be one of error,"),
        ('select = "error"', "tool.tokcat.select: it must be a list"),
        ('ignore = ["nope"]', "tool.tokcat.ignore: there is no rule or severity 'nope'"),
        ("baseline = true", "tool.tokcat.baseline: it must be a path"),
        ('base = "./gone"', "tool.tokcat.base: "),
        ("per-model-ignores = []", "tool.tokcat.per-model-ignores: it must be a table"),
        ("per-model-ignores.a = [1]", 'tool.tokcat.per-model-ignores."a": it must be a list'),
        ("select = [", "it is not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_key(checkout, tokcat, text, said):
    (checkout / "pyproject.toml").write_text(f"[tool.tokcat]\n{text}\n")
    result = tokcat("check", "./")
    assert result.exit_code == 2
    assert f"{checkout / 'pyproject.toml'}: {said}" in result.stderr


def test_the_settings_in_the_manual_work(checkout, found):
    manual = (CHECKOUT / "docs/checking.md").read_text(encoding="utf-8")
    text = re.search(r"(?s)```toml\n(.*?)```", manual)[1]
    (checkout / "tokcat.toml").write_text(text)
    write_model(checkout / tomllib.loads(text)["base"])
    (checkout / tomllib.loads(text)["baseline"]).touch()
    assert set(SIDES) <= set(found("./"))
