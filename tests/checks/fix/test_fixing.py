"""`check --fix`: what it fixes, what it holds back and what it refuses."""

import hashlib
import json
import pickle
import shutil
import subprocess

import pytest

from catalog import SourceError, UsageError
from catalog.core.edits import SetValue
from tests.builders import write_files, write_model
from tests.checks.fix.models import CONFIG, files_in, originals_in, write_faulty


def set_key(key, value, file="config.json"):
    return (SetValue(file, (key,), value),)


def config_of(folder):
    return json.loads((folder / "config.json").read_text())


def test_a_fix_changes_the_values_and_keeps_the_originals(catalog, models):
    before = files_in(write_faulty(models))
    (models / "config.json").chmod(0o640)
    left = catalog.check(models, fix=True)
    assert list(left) == list(catalog.check(models)) == []
    assert files_in(models) == {n: data.replace(b"-1", b"3") for n, data in before.items()}
    assert (models / "config.json").stat().st_mode & 0o777 == 0o640
    (mend,) = left.mends
    assert {finding.rule for finding in mend.findings} == {"negative-token-id"}
    assert originals_in(models) == {name: before[name] for name in mend.files}
    assert mend.originals.startswith(str(models))
    assert pickle.loads(pickle.dumps(left)).mends == left.mends
    assert catalog.check(models, fix=True).mends == ()


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_the_originals_are_no_model_and_no_change(catalog, models):
    write_faulty(models)
    for command in (["init", "-q"], ["add", "."]):
        subprocess.run(["git", *command], cwd=models, check=True)
    catalog.check(models, fix=True)
    untracked = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=models)
    assert untracked == b""
    assert catalog.ingest(models).added == 1


def test_the_command_marks_counts_and_reports(tokcat, models):
    write_faulty(models)
    listed = tokcat("check", models).stdout
    assert "Fix [safe]: set" in listed and "--fix` can fix" in listed
    fixed = tokcat("check", models, "--fix", "--fail-on", "warning")
    assert fixed.exit_code == 0
    assert "Fixed models: negative-token-id" in fixed.stdout
    assert ".tokcat-originals" in fixed.stdout


def test_json_is_the_findings_that_are_left(tokcat, models):
    write_files(write_faulty(models), {"special_tokens_map.json": "{"})
    ended = tokcat("check", models, "--fix", "--format", "json")
    assert "unreadable-file" in {finding["rule"] for finding in json.loads(ended.stdout)}
    assert ended.exit_code == 1


@pytest.mark.parametrize("choice", [{"ignore": "negative-token-id"}, {"select": "error"}])
def test_only_the_chosen_findings_are_fixed(catalog, models, choice):
    before = files_in(write_faulty(models))
    catalog.check(models, fix=True, **choice)
    assert files_in(models) == before


def test_judgement_needs_unsafe_fixes(catalog, models):
    before = files_in(write_model(models, pad_token=None))
    assert [finding.fixable for finding in catalog.check(models, fix=True)] == ["unsafe"]
    catalog.check(models, unsafe_fixes=True)
    assert files_in(models) == before
    assert list(catalog.check(models, fix=True, unsafe_fixes=True)) == []


def test_what_a_fix_uncovers_is_fixed_too(catalog, models, with_rule):
    def rule(files):
        if (step := files["config.json"].get("step", 0)) < 3:
            yield f"step-{step}", "error", set_key("step", step + 1)

    with_rule(rule)
    assert list(catalog.check(write_model(models, config=CONFIG), fix=True)) == []
    assert config_of(models)["step"] == 3


@pytest.mark.parametrize(
    ("consequence", "why"),
    [
        (("worse", "warning", ()), "a new warning, worse"),
        (("back", "error", set_key("bad", False)), "undo each other"),
    ],
)
def test_edits_that_do_harm_are_held_back_and_the_rest_kept(
    catalog, models, with_rule, consequence, why
):
    def rule(files):
        config = files["config.json"]
        yield consequence if config.get("bad") else ("harmful", "error", set_key("bad", True))
        if "good" not in config:
            yield "harmless", "error", set_key("good", True)

    with_rule(rule)
    left = catalog.check(write_model(models, config=CONFIG), fix=True)
    assert config_of(models) == {**CONFIG, "good": True}
    [(finding, reason)] = ((held.finding, held.reason) for held in left.mends[0].held_back)
    assert list(left) == [finding] and finding.rule == "harmful" and why in reason


def test_a_file_that_changed_since_it_was_read_is_left_alone(catalog, models, with_rule):
    def rule(files):
        if "good" in files["config.json"]:
            write_files(models, {"config.json": {"mine": 1}})
        else:
            yield "fault", "error", set_key("good", True) + set_key("x", 1, "tokenizer_config.json")

    with_rule(rule)
    before = files_in(write_model(models, config=CONFIG))
    left = catalog.check(models, fix=True)
    assert "config.json changed since it was read" in left.refused[0].cause
    assert config_of(models) == {"mine": 1}
    assert files_in(models)["tokenizer_config.json"] == before["tokenizer_config.json"]
    assert [finding.rule for finding in left] == ["fault"]


def write_two_that_share_a_config(folder):
    write_files(folder, {"MLmodel": "", "model/config.json": CONFIG})
    return [write_model(folder / name, name=name) for name in ("processor", "tokenizer")]


@pytest.mark.parametrize("dry", [False, True])
def test_two_models_can_fix_one_file(catalog, models, with_rule, dry, monkeypatch):
    def rule(files):
        if (name := files["tokenizer_config.json"]["name"]) not in files["../model/config.json"]:
            yield "fault", "error", set_key(name, 1, "../model/config.json")

    with_rule(rule)
    write_two_that_share_a_config(models)
    monkeypatch.chdir(models)
    left = catalog.check(models, fix=True, diff=dry)
    if dry:
        assert left.patch.count(b"--- a/model/config.json") == 1
        assert b'+  "processor": 1,\n+  "tokenizer": 1\n' in left.patch
    else:
        assert config_of(models / "model") == {**CONFIG, "processor": 1, "tokenizer": 1}
    assert list(left) == []


def test_a_shared_file_is_not_fixed_to_the_harm_of_a_model_not_named(catalog, models, with_rule):
    def rule(files):
        wants = files["tokenizer_config.json"]["name"] == "tokenizer"
        if files["../model/config.json"].get("flag", False) != wants:
            yield "fault", "error", set_key("flag", wants, "../model/config.json")

    with_rule(rule)
    processor, tokenizer = write_two_that_share_a_config(models)
    left = catalog.check(tokenizer, fix=True)
    assert f"a new error to {processor}" in left.mends[0].held_back[0].reason
    assert config_of(models / "model") == CONFIG


def test_a_link_and_a_hub_cache_are_refused_and_the_others_fixed(tokcat, models, tmp_path):
    write_faulty(models / "plain")
    cached = write_faulty(models / "models--acme--m" / "snapshots" / ("a" * 40))
    linked = write_faulty(models / "linked")
    (linked / "config.json").rename(tmp_path / "blob")
    (linked / "config.json").symlink_to(tmp_path / "blob")
    before = files_in(cached), files_in(linked)
    ended = tokcat("check", models, "--fix")
    assert ended.exit_code == 2
    assert "config.json is a link" in ended.stderr and "in a Hub cache" in ended.stderr
    assert ended.stderr.count("Copy the folder") == 2
    assert (files_in(cached), files_in(linked)) == before
    assert config_of(models / "plain")["pad_token_id"] == 3


def test_an_address_and_an_ollama_store_are_refused(catalog, models, hub):
    files = files_in(write_faulty(models / "plain"))
    hub.publish("acme/m", files)
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    layers = [
        {"mediaType": "application/vnd.ollama.image.json", "digest": f"sha256:{sha}", "name": name}
        for name, sha in digests.items()
    ]
    store = {f"blobs/sha256-{digests[name]}": data for name, data in files.items()}
    store["manifests/registry.ollama.ai/library/m/latest"] = {"layers": layers}
    before = files_in(write_files(models / "store", store))
    left = catalog.check("hf://acme/m", models, fix=True)
    remote, ollama = (problem.cause for problem in left.refused)
    assert "remote address" in remote and "Ollama store" in ollama
    assert [mend.model for mend in left.mends] == ["plain"]
    assert files_in(models / "store") == before


def test_weights_are_never_changed(catalog, models, with_rule):
    with_rule(lambda _: [("fault", "error", set_key("a", 1, "model.safetensors"))])
    write_files(write_model(models), {"model.safetensors": "{}"})
    assert (
        "weights are never changed" in catalog.check(models, fix=True).mends[0].held_back[0].reason
    )


def test_a_name_is_refused_with_the_path_to_give(catalog, models):
    catalog.ingest(write_faulty(models / "faulty"))
    with pytest.raises(UsageError, match=f"Give its path: {models / 'faulty'}"):
        catalog.check("faulty", fix=True)
    with pytest.raises(UsageError, match="Give the path"):
        catalog.check(diff=True)


def test_a_name_whose_path_would_be_refused_gets_the_advice_to_copy(catalog, models, hub):
    cached = write_faulty(models / "models--acme--cached" / "snapshots" / ("a" * 40))
    hub.publish("acme/remote", files_in(cached))
    digest = hashlib.sha256(data := (cached / "tokenizer.json").read_bytes()).hexdigest()
    layer = {"mediaType": "application/vnd.ollama.image.json", "name": "tokenizer.json"}
    manifest = {"layers": [layer | {"digest": f"sha256:{digest}"}]}
    store = {f"blobs/sha256-{digest}": data, "manifests/registry.ollama.ai/library/m/tag": manifest}
    write_files(models / "store", store)
    catalog.ingest(models, "hf://acme/remote", jobs=1)
    for name, place in [("cached", "Hub cache"), ("remote", "address"), ("m:tag", "Ollama")]:
        with pytest.raises(UsageError, match=f"{place}.*Copy the folder"):
            catalog.check(name, fix=True)


def test_a_mistaken_path_stops_a_fix_before_anything_is_written(catalog, models):
    before = files_in(write_faulty(models))
    with pytest.raises(SourceError):
        catalog.check(models, models / "missing", fix=True)
    assert files_in(models) == before
