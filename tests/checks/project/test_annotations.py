import gzip
import json
import shutil
from pathlib import Path

import fsspec
import pytest

from catalog.checks.project.places import FileLine
from catalog.records import Finding
from catalog.ui.text import sarif
from tests.builders import write_files, write_model
from tests.checks.project.github_sarif import accepted_results
from tests.sources.conftest import hub, loopback_only
from tests.sources.helpers import ollama_model

__all__ = ["hub", "loopback_only"]

CONFIG = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "<pad>", "padding_side": "up"}


def results(tokcat, *args):
    return accepted_results(tokcat("check", *args, "--format", "sarif").stdout)


def place(result):
    physical = result["locations"][0]["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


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


def test_a_stored_model_whose_files_are_gone_is_where_they_were(checkout, catalog, tokcat):
    catalog.ingest("models", jobs=1)
    shutil.rmtree("models/a")
    assert {place(result) for result in results(tokcat, "a")} == {
        ("models/a", 1),
        ("models/a/tokenizer_config.json", 1),
    }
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


def uris(tokcat, *args):
    return {place(result)[0] for result in results(tokcat, *args)}


def test_an_address_is_a_relative_path_with_a_fingerprint(checkout, hub, catalog, tokcat):
    files = {file.name: file.read_bytes() for file in (checkout / "models/a").iterdir()}
    hub.publish("org/m", files)
    hub.buckets["org/b"] = {f"é: 1/{name}": content for name, content in files.items()}
    addresses = "hf://org/m", "hf://buckets/org/b"
    found = results(tokcat, *addresses)
    assert {place(result)[0] for result in found} == {
        "hf/org/m/tokenizer_config.json",
        "hf/buckets/org/b/%C3%A9%3A%201/tokenizer_config.json",
    }
    prints = {result["partialFingerprints"]["primaryLocationLineHash"] for result in found}
    assert len(prints) == len(found) == 4
    catalog.ingest(*addresses, jobs=1)
    stored = results(tokcat)
    assert {result["partialFingerprints"]["primaryLocationLineHash"] for result in stored} == prints


def test_files_on_disk_are_named_wherever_they_are(checkout, tokcat, tmp_path):
    assert uris(tokcat, f"file://{checkout}/models/a") == {"models/a/tokenizer_config.json"}
    outside = write_model(tmp_path / "out side", padding_side="up")
    assert uris(tokcat, str(outside)) == {(outside / "tokenizer_config.json").as_uri()}
    ollama_model(checkout / "ollama", "registry.ollama.ai/library/m/latest")
    assert {uri.partition("/")[0] for uri in uris(tokcat, "./ollama")} == {"ollama"}


def test_a_dataset_at_an_address_has_its_row_and_no_secret(checkout, tokcat):
    address = "memory://me:hunter2@host/rows.jsonl?key=hunter2"
    with fsspec.open(address, "wb") as file:
        file.write(b'{"text": "a"}\n{"text": "babababababa"}\n')
    options = "--max-length", "3", "--select", "data-end-cut-off", "--jobs", "1"
    try:
        (result,) = results(tokcat, str(write_model(checkout / "m")), "--data", address, *options)
    finally:
        fsspec.filesystem("memory").rm(address)
    assert place(result) == ("memory/host/rows.jsonl", 2)
    assert "hunter2" not in json.dumps(result)


def test_every_rule_is_described_within_the_limits(catalog):
    rules = catalog.rules()
    findings = (Finding("m", rule.name, rule.severity, None, None, "a", "b") for rule in rules)
    log = sarif.sarif_log([(finding, FileLine(Path("m"), 1)) for finding in findings], rules)
    assert len(accepted_results(log.decode())) == len(rules)


@pytest.mark.parametrize("limit", ["MOST_RESULTS", "MOST_GZIPPED_BYTES"])
def test_a_log_that_is_too_large_keeps_the_gravest(checkout, tokcat, monkeypatch, limit):
    two = tokcat("check", "./", "--format", "sarif", "-n", "2").stdout.encode()
    monkeypatch.setattr(sarif, limit, 2 if limit == "MOST_RESULTS" else len(gzip.compress(two, 6)))
    ended = tokcat("check", "./", "--format", "sarif")
    assert [result["level"] for result in accepted_results(ended.stdout)] == ["error", "error"]
    assert "the gravest 2 of 4 findings" in ended.stderr
    assert len(results(tokcat, "./", "-n", "0")) == 4
