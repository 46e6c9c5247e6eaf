"""The rules about loading, each on an edit that the judges confirm or clear."""

import json
import random

import pytest

from tests.builders import lfs_pointer, protobuf_field, write_files
from tests.loaders.files import CONFIG
from tests.mutation.edits import edits_of
from tests.mutation.folders import SAVED, sound_folders
from tests.mutation.mutants import mutants_of
from tests.mutation.vocabularies import TEXTS

STEPS, MERGES, UNK = "invalid-tokenizer-json", "merge-token-missing", "unk-token-missing"
SETTING, CLASS, FILES = "invalid-setting", "class-cannot-load", "vocabulary-missing"
GONE, MODEL, LAYERS = object(), "config.json", ["full_attention"] * 2
STAGES = ("normalizer", "pre_tok", "post_proc", "decoder", "truncation", "padding", "version")
CUT = {"direction": "Right", "max_length": 8, "strategy": "LongestFirst", "stride": 9}
ROPE = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0}


def replacing(pattern):
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": " "}


# The folder, each changed value by its path, the rule, and the versions that fail.
CASES = [
    ("gpt2", {(SAVED, "pre_tokenizer", "add_prefix_space"): None}, STEPS, "45"),
    ("qwen2", {(SAVED, "pre_tokenizer", "pretokenizers", 0, "pattern", "Regex"): "("}, STEPS, "45"),
    ("t5", {(SAVED, "normalizer", "precompiled_charsmap"): "AA"}, STEPS, "45"),
    ("generic-bpe", {(SAVED, "version"): "2.0"}, STEPS, "45"),
    ("generic-bpe", {(SAVED, "role_to_token"): {}}, STEPS, "45"),
    ("gpt2", {(SAVED, "added_tokens", 0, "lstrip"): GONE}, STEPS, "4"),
    ("llama", {(SAVED, "post_processor", "special_tokens"): {}}, STEPS, "5"),
    ("gpt2", {(SAVED, "pre_tokenizer", "unheard_of"): 1}, STEPS, ""),
    ("generic-wordpiece", {(SAVED, "truncation", "stride"): 255}, STEPS, "45"),
    ("generic-wordpiece", {(SAVED, "truncation", "stride"): 254}, STEPS, ""),
    ("bert", {(SAVED, "truncation"): CUT}, STEPS, "45"),
    ("llama", {(SAVED, "truncation"): CUT}, STEPS, "45"),
    ("generic-bpe", {(SAVED, "normalizer"): replacing("")}, STEPS, "45"),
    ("generic-bpe", {(SAVED, "normalizer"): replacing("^ ?")}, STEPS, "45"),
    ("generic-bpe", {(SAVED, "normalizer"): replacing("$")}, STEPS, ""),
    ("generic-wordpiece", {(SAVED, "normalizer"): replacing("^")}, STEPS, ""),
    ("clip", {(SAVED, "normalizer", "normalizers", 1): replacing("")}, STEPS, "4"),
    ("gpt2", {(SAVED, "model", "vocab", "he"): GONE}, MERGES, "45"),
    ("gpt2", {(SAVED, "model", "continuing_subword_prefix"): "x"}, MERGES, "4"),
    ("gpt2-legacy-files", {("vocab.json", "he"): GONE}, MERGES, "45"),
    ("gpt2", {("vocab.json", "he"): GONE}, MERGES, ""),
    ("generic-wordpiece", {(SAVED, "model", "unk_token"): "<unk>"}, UNK, "45"),
    ("bert", {(SAVED, "model", "unk_token"): "<unk>"}, UNK, "4"),
    ("bert", {(CONFIG, "unk_token"): "<unk>"}, UNK, "5"),
    ("ctc", {("vocab.json", "<unk>"): GONE}, UNK, "45"),
    ("generic-unigram", {(SAVED, "model", "unk_id"): None}, UNK, "45"),
    ("t5", {(SAVED, "model", "unk_id"): 9000}, UNK, "45"),
    ("generic-bpe", {(SAVED, "model", "unk_token"): "<unk>"}, UNK, ""),
    ("gpt2", {(CONFIG, "add_prefix_space"): None}, SETTING, "5"),
    ("llama", {(CONFIG, "add_prefix_space"): None}, SETTING, ""),
    ("generic-bpe", {(CONFIG, "tokenizer_file"): SAVED}, SETTING, "4"),
    ("llama", {(CONFIG, "tokenizer_file"): None}, SETTING, ""),
    ("llama", {(CONFIG, "bos_token"): {"content": "<s>"}}, SETTING, "45"),
    ("llama", {(CONFIG, "add_special_tokens"): False}, SETTING, "45"),
    ("t5", {(CONFIG, "extra_ids"): 100}, SETTING, "4"),
    ("llama", {(MODEL, "use_cache"): None}, SETTING, "5"),
    ("llama", {(MODEL, "hidden_act"): 7}, SETTING, "5"),
    ("llama", {(MODEL, "hidden_size"): 100, (MODEL, "num_attention_heads"): 8}, SETTING, "5"),
    ("qwen2", {(MODEL, "hidden_size"): 100, (MODEL, "num_attention_heads"): 8}, SETTING, ""),
    ("qwen2", {(MODEL, "num_hidden_layers"): 1, (MODEL, "layer_types"): LAYERS}, SETTING, "5"),
    ("qwen2", {(MODEL, "num_hidden_layers"): 2, (MODEL, "layer_types"): LAYERS}, SETTING, ""),
    ("llama", {(MODEL, "layer_norm_eps"): "small"}, SETTING, ""),
    (
        "bert",
        {(MODEL, "problem_type"): "single_label_classification", (MODEL, "num_labels"): 1},
        SETTING,
        "5",
    ),
    ("llama", {(MODEL, "rope_scaling"): ROPE}, SETTING, "5"),
    ("llama", {(MODEL, "rope_scaling"): ROPE | {"high_freq_factor": 4.0}}, SETTING, ""),
    ("llama", {(MODEL, "layer_types"): ["x"], (MODEL, "num_hidden_layers"): 1}, SETTING, "5"),
    ("qwen2-own-files", {(CONFIG, "add_prefix_space"): True}, SETTING, "4"),
    ("llama", {(MODEL, "rms_norm_eps"): float("inf")}, SETTING, ""),
    ("gpt2-no-config", {(MODEL, "num_labels"): None}, SETTING, "5"),
    ("gpt2-no-config", {(MODEL, "num_labels"): "two"}, SETTING, "45"),
    ("gpt2-no-config", {(MODEL, "quantization_config"): None}, SETTING, "4"),
    ("qwen2", {(CONFIG, "add_prefix_space"): []}, SETTING, "5"),
    ("qwen2", {(CONFIG, "auto_map"): []}, SETTING, "4"),
    ("whisper", {(CONFIG, "language"): "Klingon"}, SETTING, "5"),
    ("whisper", {(CONFIG, "language"): "Klingon", (SAVED,): GONE}, SETTING, "45"),
    ("whisper", {(CONFIG, "language"): "English"}, SETTING, ""),
    ("generic-unigram", {(CONFIG, "tokenizer_class"): GONE}, CLASS, "4"),
    ("roberta", {(CONFIG, "sep_token"): None}, CLASS, "5"),
    ("llama", {(CONFIG, "bos_token"): None}, CLASS, "4"),
    ("llama", {(CONFIG, "add_prefix_space"): True, ("tokenizer.model",): GONE}, FILES, "4"),
    ("marian", {("source.spm",): GONE}, FILES, "45"),
]


def edited(name, changes):
    files = json.loads(json.dumps(sound_folders()[name], default=lambda _: None))
    files |= {file: data for file, data in sound_folders()[name].items() if isinstance(data, bytes)}
    for (*path, key), value in changes.items():
        holder = files
        for step in path:
            holder = holder[step]
        holder[key] = value
        if value is GONE:
            del holder[key]
    return files


@pytest.mark.parametrize(("name", "changes", "rule", "failing"), CASES)
def test_a_finding_names_just_the_versions_that_fail(
    judges, catalog, tmp_path, capfd, name, changes, rule, failing
):
    folder = write_files(tmp_path / name, edited(name, changes))
    judged = judges.judge(folder, TEXTS)
    for version in judges.versions:
        assert bool(judged[version].problem) == (version[-1] in failing), judged[version].problem
    found = catalog.check(folder, select=rule)
    severity = "error" if "5" in failing else "warning"
    assert [f.severity for f in found] == [severity] * bool(failing)
    assert all(f"transformers {' and '.join(failing)} cannot" in f.message for f in found)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("edit", ["'pieces' 1 'piece' ''", "'pieces' 0 'type' 2"])
def test_a_sentencepiece_model_that_the_library_refuses(judges, catalog, tmp_path, edit):
    files, matching = sound_folders()["marian"], f"source.spm: {edit}"
    mutant = next(mutants_of("marian", files, judges, tmp_path, matching=matching))
    [found] = catalog.check(mutant.edited.path, select="invalid-sentencepiece")
    assert (found.severity, set(mutant.refusals)) == ("error", set(judges.versions))


@pytest.mark.parametrize(
    ("name", "file"), [("t5-sentencepiece", "spiece.model"), ("marian", "source.spm")]
)
def test_a_piece_that_is_not_utf_8_is_reported_if_loading_fails(
    judges, catalog, tmp_path, name, file
):
    files = sound_folders()[name]
    piece = protobuf_field(1, protobuf_field(1, b"\xff\xfe"))
    folder = write_files(tmp_path / name, {**files, file: files[file] + piece})
    judged = judges.judge(folder, TEXTS)
    fails = {bool(judged[version].problem) for version in judges.versions}
    found = catalog.check(folder, select="invalid-sentencepiece")
    assert fails == {bool(found)} == {name != "marian"}


@pytest.mark.usefixtures("judges")
def test_a_pointer_that_only_version_4_opens_says_so(catalog, tmp_path):
    changes = {(CONFIG, "add_prefix_space"): True, ("tokenizer.model",): lfs_pointer()}
    [found] = catalog.check(write_files(tmp_path / "m", edited("llama", changes)), select="warning")
    assert "transformers 4 needs tokenizer.model" in found.message


@pytest.mark.usefixtures("judges")
def test_custom_code_is_said_to_be_unchecked(catalog, tmp_path):
    changes = {(CONFIG, "auto_map"): {"AutoTokenizer": ["own.Own", None]}, (SAVED, "version"): "9"}
    found = catalog.check(write_files(tmp_path / "m", edited("generic-bpe", changes)))
    assert "not-checked" in {f.rule for f in found} and {f.severity for f in found} == {"info"}


@pytest.mark.usefixtures("judges")
def test_the_table_that_stands_in_for_tokenizers_0_agrees_with_it():
    import tokenizers

    from catalog.loaders.obstacles.shapes.steps import misfit_in

    rng, differing, refused = random.Random(0), [], 0
    assert tokenizers.__version__.startswith("0.")
    for files in (files for files in sound_folders().values() if SAVED in files):
        model = files[SAVED]["model"]
        emptied = model | {key: type(model[key])() for key in ("vocab", "merges") if key in model}
        emptied |= {"unk_id": None} if "unk_id" in model else {}
        start = {SAVED: files[SAVED] | {"model": emptied, "added_tokens": []}}
        edits = [e for e in edits_of(start, rng) if e.what.startswith(STAGES)]
        for edit in rng.sample(edits, 100):
            saved = edit.apply(start)[SAVED]
            try:
                is_refused = not tokenizers.Tokenizer.from_str(json.dumps(saved))
            except BaseException:  # A Rust panic is no Exception.
                is_refused = True
            refused += is_refused
            if is_refused != bool(misfit_in(saved, model["type"])):
                differing.append(str(edit))
    assert refused > 500 and differing == []


def test_damaged_normalization_rules_name_every_version_that_fails(judges, catalog, tmp_path):
    name, edit = "t5-sentencepiece", "'precompiled_charsmap' b'x'"
    mutant = next(mutants_of(name, sound_folders()[name], judges, tmp_path, matching=edit))
    [found] = catalog.check(mutant.edited.path, select="invalid-sentencepiece")
    assert set(mutant.refusals) == set(judges.versions)
    assert "transformers 4 and 5 cannot" in found.message
