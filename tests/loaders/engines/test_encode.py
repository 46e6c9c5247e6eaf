import hashlib
import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from catalog import UsageError
from tests.builders import lfs_pointer, write_files
from tests.faults import injected
from tests.loaders.engines import planted
from tests.loaders.engines.models import (
    AB,
    GENERIC,
    SPACE_AB,
    byte_model,
    needs_transformers,
    saved,
    word_model,
)
from tests.places import EXAMPLES
from tests.sources.conftest import hub, loopback_only  # noqa: F401

pytestmark = needs_transformers
LOWER = {"type": "Lowercase"}


def ids_by_model(found):
    return {each.model.rpartition("/")[2]: each.ids or each.problem for each in found}


def test_ids_are_those_of_auto_tokenizer(engines):
    from transformers import AutoTokenizer

    text = "hello  world</s> the end"
    for folder in sorted((EXAMPLES / "acme").iterdir()):
        referee = AutoTokenizer.from_pretrained(folder)
        for special in (True, False):
            (found,) = engines.encode(text, model=folder, special=special)
            assert list(found.ids) == referee.encode(text, add_special_tokens=special)
            assert list(found.tokens) == referee.convert_ids_to_tokens(found.ids)
            assert (found.engine, found.problem, found.files_changed) == (
                "transformers",
                None,
                False,
            )


def test_a_character_goes_to_the_piece_that_completes_it(engines, tmp_path):
    (found,) = engines.encode("é ab\0", model=byte_model(tmp_path))
    assert found.ids == (0xC3, 0xA9, SPACE_AB, 0)
    assert found.pieces == ("", "é", " ab", "\0")


@pytest.mark.parametrize("engine", ["transformers", "tokenizers"])
def test_offsets_are_places_in_the_text_as_it_was_given(engines, tmp_path, engine):
    from transformers import BertTokenizerFast

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "hello", ",", "wor", "##ld"]
    write_files(tmp_path, {"vocab.txt": "\n".join(words)})
    BertTokenizerFast.from_pretrained(tmp_path).save_pretrained(tmp_path)
    (found,) = engines.encode("HÉllo,  World 😀", model=tmp_path, engine=engine)
    assert found.tokens == ("[CLS]", "hello", ",", "wor", "##ld", "[UNK]", "[SEP]")
    assert found.offsets == ((0, 0), (0, 5), (5, 6), (8, 11), (11, 13), (14, 15), (0, 0))


def test_tokens_that_share_a_character_both_have_its_offsets(engines, tmp_path):
    (found,) = engines.encode("é ab", model=byte_model(tmp_path))
    assert found.offsets == ((0, 1), (0, 1), (1, 4))


def test_models_that_cannot_be_trusted_get_a_problem_and_run_nothing(engines, tmp_path):
    ran = tmp_path / "ran"
    code = f"open({str(ran)!r}, 'w')"
    own = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": ["own.Own", None]}}
    write_files(byte_model(tmp_path / "custom", settings=own), {"own.py": code})
    write_files(byte_model(tmp_path / "sound"), {"transformers.py": code, "json.py": code})
    gpt2 = {"tokenizer_config.json": {"tokenizer_class": "GPT2Tokenizer"}}
    write_files(tmp_path / "bare", gpt2)
    write_files(tmp_path / "pointer", gpt2 | {"tokenizer.json": lfs_pointer()})

    assert ids_by_model(engines.encode("ab", model=tmp_path)) == {
        "bare": "the vocabulary is missing",
        "custom": "the tokenizer is custom code",
        "pointer": "tokenizer.json is a Git LFS pointer",
        "sound": (AB,),
    }
    assert not ran.exists()


def test_a_config_that_is_refused_does_not_cost_its_twins(engines, tmp_path):
    for name, side in (("a", "up"), ("b", "left")):
        byte_model(tmp_path / name, settings=GENERIC | {"padding_side": side}, added=["<twin>"])
    found = ids_by_model(engines.encode("ab", model=tmp_path))
    assert found["a"].startswith("transformers cannot load it: Padding side")
    assert found["b"] == (AB,)


def test_a_model_gets_the_same_answer_alone_as_beside_its_twins(engines, tmp_path):
    sound = {"model_type": "llama", "hidden_size": 64, "num_attention_heads": 4}
    edits = {
        "a-sound": {},
        "side": {"tokenizer_config.json": GENERIC | {"padding_side": "Left"}},
        "length": {"tokenizer_config.json": GENERIC | {"model_max_length": "long"}},
        "templates": {"tokenizer_config.json": GENERIC | {"chat_template": [{"name": "a"}]}},
        "jinja": {"chat_template.jinja": "{{ x }}".encode("utf-16")},
        "width": {"config.json": sound | {"hidden_size": "wide"}},
        "heads": {"config.json": sound | {"num_attention_heads": 5}},
        "z-sound": {"config.json": sound | {"hidden_size": 128}},
    }
    from transformers import AutoTokenizer

    expected = {}
    for name, files in edits.items():
        folder = write_files(byte_model(tmp_path / name, config=sound), files)
        try:
            expected[name] = tuple(AutoTokenizer.from_pretrained(folder).encode("ab"))
        except Exception:
            expected[name] = None
    assert (expected["a-sound"], expected["side"], expected["jinja"]) == ((AB,), None, None)

    together = engines.encode("ab", model=tmp_path)
    assert {each.model: each.ids for each in together} == expected
    # By now the worker holds the sound tokenizer, and must not answer from it either.
    for each in together:
        (alone,) = engines.encode("ab", model=tmp_path / each.model)
        assert (alone.ids, alone.problem) == (each.ids, each.problem)
    (tmp_path / "text").write_text("ab")
    counts = engines.count(tmp_path / "text", model=tmp_path)
    assert {each.model for each in counts if each.tokens} == set(filter(expected.get, expected))


def test_the_model_type_can_choose_another_tokenizer_for_the_same_files(engines, tmp_path):
    from transformers import AutoTokenizer

    folders = [
        byte_model(tmp_path / kind, settings={}, config={"model_type": kind})
        for kind in ("gpt2", "roberta")
    ]
    expected = [tuple(AutoTokenizer.from_pretrained(folder).encode("ab<s>")) for folder in folders]
    assert [each.ids for each in engines.encode("ab<s>", model=folders)] == expected
    assert expected[0] != expected[1]


def test_checkpoints_are_loaded_once(catalog, plant, tmp_path):
    for step in range(4):
        config = {"model_type": "gpt2", "n_layer": step + 1}
        settings = GENERIC | {"model_max_length": 10 + step}
        folder = byte_model(tmp_path / f"m/{step}", settings=settings, config=config)
        write_files(folder, {"trainer_state.json": {"step": step}})
    catalog.ingest(tmp_path / "m")
    plant(injected.log_opened, tmp_path / "m", tmp_path / "opened")

    assert [each.ids for each in catalog.encode("ab")] == [(AB,)] * 4
    opened = [line.split("/") for line in (tmp_path / "opened").read_text().split()]
    assert {path[-2] for path in opened if path[-1] != "config.json"} == {"0"}


def test_a_model_that_crashes_or_hangs_its_engine_costs_only_itself(catalog, plant, tmp_path):
    byte_model(tmp_path / "m/a-dies", merges=[])
    byte_model(tmp_path / "m/b-sound")
    byte_model(tmp_path / "hangs", normalizer=LOWER)
    plant(injected.kill_on_opening, tmp_path / "m/a-dies")
    plant(injected.hang_on_opening, tmp_path / "hangs", tmp_path / "mark")

    (hung,) = catalog.encode("ab", model=tmp_path / "hangs", timeout=0.5)
    assert (hung.ids, hung.problem) == (None, "transformers gave no answer in 0.5 seconds")
    assert ids_by_model(catalog.encode("ab", model=tmp_path / "m")) == {
        "a-dies": "transformers crashed, or ran out of memory",
        "b-sound": (AB,),
    }


def test_files_that_have_changed_or_gone_are_reported(catalog, tmp_path):
    for name in ("edited", "gone", "same", "touched"):
        byte_model(tmp_path / "m" / name)
    catalog.ingest(tmp_path / "m")
    assert {each.ids for each in catalog.encode("ab", engine="tokenizers")} == {(AB,)}
    byte_model(tmp_path / "m/edited", merges=[])
    byte_model(tmp_path / "m/touched")
    shutil.rmtree(tmp_path / "m/gone")

    edited, gone, *others = catalog.encode("ab", engine="tokenizers")
    assert (edited.ids, edited.files_changed) == ((97, 98), True)
    assert (gone.ids, gone.problem) == (None, f"its files are gone from {tmp_path / 'm/gone'}")
    assert [(each.ids, each.files_changed) for each in others] == [((AB,), False)] * 2


def test_loose_files_and_ollamas_layers_are_put_in_a_folder(engines, tmp_path):
    loose = write_files(tmp_path / "loose", {"mine.json": saved()})
    files = {"tokenizer.json": saved(), "tokenizer_config.json": GENERIC, "config.json": {}}
    layers = []
    for name, content in files.items():
        digest = hashlib.sha256(json.dumps(content).encode()).hexdigest()
        write_files(tmp_path / "store/blobs", {f"sha256-{digest}": content})
        kind = "application/vnd.ollama.image.json"
        layers.append({"mediaType": kind, "digest": f"sha256:{digest}", "name": name})
    manifest = "manifests/registry.ollama.ai/library/tiny/latest"
    write_files(tmp_path / "store", {manifest: {"layers": layers}})

    found = engines.encode("ab", model=[loose / "mine.json", tmp_path / "store"])
    assert [(each.model, each.engine, each.ids) for each in found] == [
        ("mine", "tokenizers", (AB,)),
        ("tiny:latest", "transformers", (AB,)),
    ]


def test_a_model_on_the_hub_is_fetched(catalog, hub):  # noqa: F811
    files = {"tokenizer.json": saved(), "tokenizer_config.json": GENERIC}
    hub.publish("org/tiny", {name: json.dumps(value).encode() for name, value in files.items()})
    catalog.ingest("hf://org/tiny")
    found = catalog.encode("ab", engine="all")
    assert [(each.ids, each.problem, each.files_changed) for each in found] == [
        ((AB,), None, False)
    ] * 2


def test_threads_get_their_own_answers(engines, tmp_path):
    model = byte_model(tmp_path)
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda n: engines.encode(chr(n), model=model)[0].ids, range(65, 90))
    assert list(found) == [(n,) for n in range(65, 90)]


def test_the_command_groups_models_and_keeps_text_harmless(tokcat, tmp_path, capfd):
    byte_model(tmp_path / "m/a", added=["\x1b[1m"])
    byte_model(tmp_path / "m/b", added=["\x1b[1m"], config={"model_type": "gpt2"})
    word_model(tmp_path / "m/words")
    # Only transformers adds a token that the config alone names.
    byte_model(tmp_path / "m/c", settings=GENERIC | {"pad_token": "[1m"})

    result = tokcat("encode", "-", "--model", tmp_path / "m", "--engine", "all", input="ab\x1b[1m")

    assert result.exit_code == 0
    assert "2 tokens in 2 models" in result.stdout
    assert '  ab  "\\x1b[1m"\n  256 260\n' in result.stdout
    assert "transformers and tokenizers disagree on 1 model\n  c\n" in result.stdout
    assert result.stderr == capfd.readouterr().err == ""


def test_without_the_extra_it_says_how_to_install_it(engines, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    model = byte_model(tmp_path)
    with pytest.raises(UsageError, match=r'pip install "\.\[text\]"'):
        engines.encode("ab", model=model)
    missing, saved_file = engines.encode("ab", model=model, engine="all")
    assert "`text` extra" in missing.problem and saved_file.ids == (AB,)


@pytest.mark.parametrize("wrong", [{"engine": "spm"}, {"timeout": 0}, {"model": [1]}])
def test_wrong_arguments_are_refused(engines, wrong):
    with pytest.raises(UsageError):
        engines.encode("ab", **wrong)


def test_one_run_gives_both_ids_and_offsets(catalog, plant, tmp_path):
    plant(planted.log_runs, log := tmp_path / "runs")
    (found,) = catalog.encode("ab", model=byte_model(tmp_path / "m"), engine="tokenizers")
    assert (found.ids, found.offsets, log.read_text()) == ((AB,), ((0, 2),), "run\n")
