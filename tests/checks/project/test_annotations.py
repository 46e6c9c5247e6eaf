import json
import shutil

import pytest

from tests.builders import write_files, write_model

CONFIG = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "<pad>", "padding_side": "up"}


def results(tokcat, *args):
    log = json.loads(tokcat("check", *args, "--format", "sarif").stdout)
    (run,) = log["runs"]
    assert log["version"] == "2.1.0"
    described = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert described == {result["ruleId"] for result in run["results"]}
    return run["results"]


def place(result):
    physical = result["locations"][0].get("physicalLocation")
    return physical and (physical["artifactLocation"]["uri"], physical["region"]["startLine"])


@pytest.mark.parametrize("target", ["./a", "a"], ids=["path", "stored"])
def test_the_file_is_named_from_the_top_with_its_line(
    checkout, catalog, tokcat, monkeypatch, target
):
    write_files(checkout / "models/a", {"tokenizer_config.json": json.dumps(CONFIG, indent=2)})
    catalog.ingest("models", jobs=1)
    monkeypatch.chdir(checkout / "models")
    result = tokcat("check", target, "--format", "github")
    assert result.exit_code == 1
    assert result.stdout.startswith(
        "::error title=tokcat (invalid-side),file=models/a/tokenizer_config.json,line=4::a: "
    )
    assert list(map(place, results(tokcat, target))) == [("models/a/tokenizer_config.json", 4)]


def test_a_broken_file_has_its_line_and_a_missing_one_a_stand_in(checkout, tokcat):
    write_files(checkout / "models/a", {"config.json": '{\n  "a": 1,\n  "b": @\n}'})
    write_files(checkout / "bare", {"tokenizer_config.json": {"tokenizer_class": "BertTokenizer"}})
    found = results(tokcat, "./", "--select", "unreadable-file,vocabulary-missing")
    assert list(map(place, found)) == [
        ("models/a/config.json", 3),
        ("bare/tokenizer_config.json", 1),
    ]


def test_a_stored_model_whose_files_are_gone_has_no_place(checkout, catalog, tokcat):
    catalog.ingest("models", jobs=1)
    shutil.rmtree("models/a")
    assert list(map(place, results(tokcat, "a"))) == [None, None, None]
    assert "::notice title=tokcat (pad-is-eos)::a: " in tokcat("check", "a", "-f", "github").stdout


def test_hostile_text_stays_text(checkout, tokcat):
    write_model(checkout / "odd/a,b: 5%\n::error::#é", padding_side="{0}[x](y)%0A\n\x1b")
    (line,) = tokcat("check", "./odd", "--format", "github").stdout.splitlines()
    assert ",file=odd/a%2Cb%3A 5%25\\n%3A%3Aerror%3A%3A#é/tokenizer_config.json,line=" in line
    assert "%250A" in line
    assert line.isprintable()
    (result,) = results(tokcat, "./odd")
    assert (
        place(result)[0] == "odd/a%2Cb%3A%205%25%0A%3A%3Aerror%3A%3A%23%C3%A9/tokenizer_config.json"
    )
    assert r"{{0}}\[x\](y)" in result["message"]["text"]


def test_a_clean_run_is_an_empty_log(checkout, tokcat):
    assert results(tokcat, "./", "--select", "warning") == []
    assert tokcat("check", "./", "--select", "warning", "--format", "github").stdout == ""
