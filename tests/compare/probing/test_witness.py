"""`diff` and `compat` with `--probe` and `--text`."""

import json
from collections import Counter
from copy import deepcopy

import pytest

from catalog import SourceError, UsageError
from catalog.ui.text import comparison, compat
from tests.builders import added_token, write_files, write_model
from tests.compare.probing.mutation import FOUND, MISSED, WRONGLY_PROVED, outcomes
from tests.loaders.llama_cpp import files as gguf
from tests.loaders.llama_cpp.referee import encode, needs_llama_cpp
from tests.mutation.folders import SAVED, sound_folders
from tests.mutation.judges import Judges


@pytest.fixture
def pair(prober, tmp_path):
    """Writes a sound folder, and a copy in whose files `edit` has changed something."""

    def write(name, edit=lambda files: None):
        files = sound_folders()[name]
        edit(copy := deepcopy(files))
        return write_files(tmp_path / "a", files), write_files(tmp_path / "b", copy)

    return write


def join_digits(files):
    files[SAVED]["pre_tokenizer"]["pretokenizers"][0]["individual_digits"] = False


def add_nfkc(files):
    files[SAVED]["normalizer"] = {"type": "NFKC"}


def add_token(files):
    tokens = files[SAVED]["added_tokens"]
    tokens.append({"id": tokens[-1]["id"] + 1, **added_token("world")})


def drop_bos(files):
    files[SAVED]["post_processor"] = None


def test_a_witness_is_short_and_true_and_turns_unknown_into_no(prober, pair):
    from transformers import AutoTokenizer

    paths = pair("generic-bpe", add_nfkc)
    plain, probed = prober.compat(*paths), prober.compat(*paths, probe=True)
    assert (plain.verdict, plain.witness, plain.probing) == ("unknown", None, None)
    assert "--probe" in "\n".join(compat.compat(plain))

    witness = probed.witness
    assert (probed.verdict, len(witness.text), witness.a_engine) == ("no", 1, "transformers")
    assert probed.verdicts[1:] == plain.verdicts[1:]
    for path, ids in zip(paths, (witness.a, witness.b), strict=True):
        loaded = AutoTokenizer.from_pretrained(path)
        assert tuple(loaded.encode(witness.text, add_special_tokens=False)) == ids
    assert [*map(str, witness.a)] in [line.split() for line in compat.compat(probed)]
    assert 0 < probed.probing.agreed < probed.probing.tried


def test_finding_none_changes_no_verdict(prober, pair):
    # A later step cuts digits apart anyway, which the files alone do not tell.
    paths = pair("generic-bpe", join_digits)
    found = prober.compat(*paths, probe=True)
    assert (found.verdict, found.witness) == ("unknown", None)
    assert found.probing.agreed == found.probing.tried > 100
    assert "but one may exist" in "\n".join(compat.compat(found))


@pytest.mark.parametrize(("edit", "special"), [(add_token, False), (drop_bos, True)])
def test_what_data_does_not_promise_is_a_witness_only_for_diff(prober, pair, edit, special):
    paths = pair("generic-bpe", edit)
    assert prober.diff(*paths, probe=True).witness.special is special
    found = prober.compat(*paths, probe=True)
    assert (found.verdict, found.witness) == ("yes", None)


def test_the_saved_file_is_tried_where_the_class_rebuilds_it(prober, pair):
    witness = prober.diff(*pair("gpt2", add_nfkc), probe=True).witness
    assert (witness.a_engine, witness.b_engine) == ("tokenizers", "tokenizers")


def test_a_limit_on_words_is_tried(prober, pair):
    def edit(files):
        files[SAVED]["model"]["max_input_chars_per_word"] += 1

    assert len(prober.diff(*pair("generic-wordpiece", edit), probe=True).witness.text) == 101


def test_a_model_that_cannot_encode_is_not_taken_for_agreement(prober, pair):
    found = prober.diff(*pair("generic-bpe", lambda files: files.pop(SAVED)), probe=True)
    assert (found.witness, found.probing.agreed, found.probing.engines) == (None, 0, ())
    assert [problem[:2] for problem in found.probing.problems] == ["b:"]
    assert "No text could be tried on both models" in list(comparison.diff(found, None))


def test_a_files_lines_take_the_place_of_the_probes(prober, pair, tmp_path):
    paths, text = pair("generic-bpe", add_nfkc), tmp_path / "text.txt"
    text.write_bytes((b"the hen " * 25 + b"\r\n\r\n") * 1_400)
    found = prober.compat(*paths, text=text)
    assert (found.verdict, found.probing.agreed) == ("unknown", 1_400)
    text.write_text("one\nan area of 5 m² or so", encoding="utf-8")
    assert prober.compat(*paths, text=text).witness.text == "²"
    with pytest.raises(SourceError, match=r"gone\.txt"):
        prober.diff(*paths, text=tmp_path / "gone.txt")


def test_a_witness_corrects_a_proof_that_the_files_have_outlived(pair, catalog):
    paths = pair("generic-bpe")
    catalog.ingest(*paths, jobs=1)
    pair("generic-bpe", add_nfkc)
    assert (catalog.diff("a", "b").verdict, catalog.compat("a", "b").verdict) == (
        "identical",
        "yes",
    )
    found = catalog.diff("a", "b", probe=True)
    assert found.verdict == "same-ids"
    assert "b: its files have changed" in found.probing.problems[0]
    assert catalog.compat("a", "b", probe=True).verdict == "no"


def test_one_model_cannot_be_probed(examples):
    with pytest.raises(UsageError, match="two models"):
        examples.compat("heron-base", probe=True)


def test_the_command_prints_a_witness(pair, tokcat):
    paths = pair("generic-bpe", add_nfkc)
    plain = tokcat("diff", *paths)
    assert "--probe" in plain.stdout
    assert json.loads(tokcat("diff", *paths, "-f", "json").stdout)["witness"] is None
    result = tokcat("compat", *paths, "--text", "-", "-f", "json", input="m²\n")
    witness = json.loads(result.stdout)["witness"]
    assert (result.exit_code, witness["text"], len(witness["a"]), len(witness["b"])) == (
        1,
        "²",
        2,
        1,
    )


def test_exit_code(tokcat, tmp_path):
    a, same = write_model(tmp_path / "a"), write_model(tmp_path / "same")
    other = write_model(tmp_path / "other", added=["<tool>"])
    assert tokcat("diff", a, same, "--exit-code").exit_code == 0
    assert tokcat("diff", a, other, "--exit-code").exit_code == 1
    assert tokcat("diff", a, other).exit_code == 0


@needs_llama_cpp
def test_another_pre_tokenizer_name_in_a_gguf_file(prober, tmp_path):
    keys = gguf.SOUND["gpt2"]
    paths = [gguf.write(tmp_path / f"{p}.gguf", keys | {"pre": p}) for p in ("qwen2", "gpt-2")]
    witness = prober.compat(*paths, probe=True).witness
    assert (witness.text, witness.a_engine) == ("12", "llama.cpp")
    assert [encode(path, "12", "--no-bos").ids for path in paths] == [[*witness.a], [*witness.b]]


@needs_llama_cpp
@pytest.mark.parametrize(("pre", "differs"), [("gpt-2", False), ("qwen2", True)])
def test_a_gguf_file_against_its_source(prober, pair, tmp_path, pre, differs):
    source, _ = pair("gpt2")
    model = sound_folders()["gpt2"][SAVED]["model"]
    tokens = [*model["vocab"], "<tool>"]
    keys = {
        "general.architecture": "llama",
        "model": "gpt2",
        "pre": pre,
        "tokens": tokens,
        "token_type": [gguf.NORMAL] * (len(tokens) - 2) + [gguf.CONTROL] * 2,
        "merges": [m if isinstance(m, str) else " ".join(m) for m in model["merges"]],
        **dict.fromkeys(["bos_token_id", "eos_token_id"], len(tokens) - 2),
    }
    found = prober.compat(source, gguf.write(tmp_path / "a.gguf", keys), probe=True)
    assert found.verdict == ("no" if differs else "unknown")
    assert not differs or (found.witness.a_engine, found.witness.b_engine) == (
        "transformers",
        "llama.cpp",
    )
    assert found.probing.problems == ()


def test_nine_in_ten_edits_that_change_ids_get_a_witness(prober, tmp_path):
    folders = ("generic-bpe", "generic-wordpiece", "generic-unigram", "llama-sentencepiece")
    with Judges() as judges:
        counts = Counter(each for _, each in outcomes(prober, judges, tmp_path, 0, 50, folders))
    assert counts[FOUND] >= max(9 * counts[MISSED], 10)
    assert counts[WRONGLY_PROVED] == 0
