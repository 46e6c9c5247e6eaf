"""A fine-tune held against its base."""

import json
import shutil
import struct
from pathlib import Path

import pytest
from typer.testing import CliRunner

import catalog.checks.base_rules
from catalog import Catalog
from catalog.checks.registry import rules_by_name
from catalog.errors import SourceError
from catalog.queries.check import fine_tunes
from catalog.ui.cli.app import app
from tests.checks.chats import UNSUPPORTED, each_message, named, turns, when
from tests.checks.folders import (
    ABSENT,
    BASE,
    CONFIG,
    GENERATION,
    POINTER,
    TEMPLATE,
    TOKENIZER,
    TURN_TOKENS,
    added,
    bpe,
    chat_model,
    decoder,
    decoder_model,
    gguf,
    numbered,
    safetensors,
    write_folder,
)

WEIGHTS = "adapter_model.safetensors"
_HEADER = json.dumps({"q.lora_A.weight": {"dtype": "U8", "shape": [0], "data_offsets": [0, 0]}})
LORA_ONLY = struct.pack("<Q", len(_HEADER)) + _HEADER.encode()
PAST = [("error", "adapter-token-past-base")]
MAYBE_PAST = [("warning", "adapter-token-past-base")]
RESIZE = [("info", "adapter-resizes-base"), ("info", "base-role-changed")]
NOT_CHECKED = [("info", "base-not-checked")]


def adapter(new=(), settings=None, files=None, base="org/base", **config):
    values = {"base_model_name_or_path": base, "target_modules": ["q"], **config}
    return decoder_model(
        tokenizer={"added_tokens": added(dict(new))},
        settings=settings,
        config=ABSENT,
        files={"adapter_config.json": values, WEIGHTS: LORA_ONLY, **(files or {})},
    )


def new_pad(**rest):
    return adapter({"[PAD]": 8}, {"pad_token": "[PAD]"}, **rest)


def put(folder, files):
    Path(folder).mkdir(parents=True)
    return write_folder(Path(folder), files)


def kinds(found):
    return [(finding.severity, finding.rule) for finding in found]


def stored():
    return [tuple(row) for row in Catalog().sql("select severity, rule from findings")]


@pytest.fixture(autouse=True)
def _apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.delenv("TOKCAT_DB", raising=False)


def against(tuned, base=None):
    """The findings of the paths, which those of the stored models must equal."""
    put("m/tuned", tuned), put("m/base", base or decoder_model())
    found = Catalog().check("./m/tuned", base="./m/base")
    Catalog().ingest("m", jobs=1)
    assert list(Catalog().check("tuned", base="./m/base")) == list(found)
    return found


def test_every_rule_is_listed_and_explained():
    modules = Path(catalog.checks.base_rules.__file__).parent.glob("[a-z]*.py")
    names = {
        name for name, rule in rules_by_name().items() if "base_rules" in rule.check.__module__
    }
    assert names == {path.stem.replace("_", "-") for path in modules}
    for name in names:
        [rule] = Catalog().rules(name)
        assert all(text.endswith(".") for text in (rule.summary, rule.explanation, rule.fix))


@pytest.mark.parametrize(
    ("tuned", "expected"),
    [
        (adapter(), []),
        (new_pad(), PAST),
        (new_pad(files={WEIGHTS: ABSENT}), PAST),
        (new_pad(modules_to_save=["lm_head"]), PAST),
        (new_pad(trainable_token_indices=[4]), PAST),
        (new_pad(trainable_token_indices={"lm_head": [8]}), PAST),
        (new_pad(target_modules=["embed_tokens"], token_indices=[4]), PAST),
        (new_pad(modules_to_save=7, target_modules={"a": 10**30}, task_type=[]), PAST),
        (
            adapter(
                {"<x>": 8},
                {"chat_template": "<x>" + each_message("{{ m.content }}{{ m.tool_calls }}</s>")},
            ),
            PAST,
        ),
        (adapter({"<x>": 8}), MAYBE_PAST),
        (new_pad(files={WEIGHTS: ABSENT, "adapter_model.bin": b"PK"}), MAYBE_PAST),
        (new_pad(files={WEIGHTS: POINTER}), MAYBE_PAST),
        (new_pad(files={WEIGHTS: safetensors(9)}), RESIZE),
        (new_pad(files={WEIGHTS: ABSENT}, modules_to_save=["model.embed_tokens"]), RESIZE),
        (new_pad(target_modules=r".*\.(q|embed_tokens)"), RESIZE),
        (new_pad(trainable_token_indices=[8]), RESIZE),
        (new_pad(trainable_token_indices={"embed_tokens": [8]}), RESIZE),
        (adapter(files={WEIGHTS: safetensors(16)}), [("warning", "adapter-resizes-base")]),
    ],
)
def test_an_adapter_against_the_rows(tuned, expected):
    assert kinds(against(tuned)) == expected


def test_the_finding_names_the_token_and_a_pad_that_has_a_row():
    [found] = against(new_pad())
    assert "[PAD] has id 8" in found.message and "8 embedding rows" in found.message
    assert "the base's <pad>" in found.fix


def test_a_spare_row_takes_a_new_pad():
    found = against(new_pad(), decoder_model(config={"vocab_size": 16}))
    assert kinds(found) == [("info", "base-role-changed")]


def test_a_token_that_has_no_row_in_the_base_either_is_not_the_adapters_fault():
    base = decoder_model(tokenizer={"added_tokens": added({"<image>": 8})})
    assert list(against(adapter({"<image>": 8}), base)) == []


@pytest.mark.parametrize("rows", [{CONFIG: {"vocab_size": 8}}, {"a.safetensors": safetensors(8)}])
def test_a_base_without_a_tokenizer_tells_its_rows(rows):
    assert kinds(against(new_pad(), rows)) == PAST + NOT_CHECKED


def test_an_adapter_without_a_vocabulary_is_checked_as_far_as_it_goes():
    tokens = decoder({**numbered(BASE[:4]), "[PAD]": 8})
    settings = {"pad_token": "[PAD]", "added_tokens_decoder": tokens}
    found = against(adapter((), settings, {TOKENIZER: ABSENT}))
    assert kinds(found) == [*PAST, ("info", "not-checked"), *NOT_CHECKED]


def with_tokens(*tokens, **rest):
    return decoder_model(tokenizer={"model": bpe(numbered(tokens))}, **rest)


def with_added(*tokens):
    ids = {token: i for i, token in enumerate(tokens, len(BASE))}
    return decoder_model(tokenizer={"added_tokens": added(ids)}, config={"vocab_size": 12})


@pytest.mark.parametrize(
    ("tuned", "base", "severity", "says"),
    [
        (with_tokens(*BASE[:4], "b", "a", *BASE[6:]), None, "error", "a from 4 to 5"),
        (with_added("<new>", "<x>"), with_added("<x>"), "error", "<x> from 8 to 9"),
        (with_tokens(*BASE[:6], "ba", BASE[7]), None, "warning", "ab at id 6 is now ba"),
        (with_added(), with_added("<x>"), "warning", "<x> at id 8 is gone"),
        (with_added("<x>"), with_added("<unused0>"), "info", "now <x>"),
    ],
)
def test_ids_that_moved(tuned, base, severity, says):
    [found] = against(tuned, base)
    assert (found.severity, found.rule) == (severity, "base-ids-moved")
    assert says in found.message


def test_an_ordinary_chat_fine_tune_is_only_told_of_its_new_eos():
    tuned = chat_model(stop=9, settings={"eos_token": "<|turn_end|>"}, config={"eos_token_id": 9})
    assert kinds(against(tuned)) == [("info", "base-role-changed")]


def test_an_eos_that_only_the_base_numbers_is_looked_up_there():
    tuned = adapter((), {"eos_token": "<|turn_end|>"}, {TOKENIZER: ABSENT})
    assert kinds(against(tuned, chat_model()))[-2:] == [*NOT_CHECKED, ("info", "base-role-changed")]


def test_a_lost_bos_is_a_warning():
    [found] = against(decoder_model(settings={"bos_token": None}))
    assert (found.severity, found.rule, found.key) == ("warning", "base-role-changed", "bos_token")


def test_a_lost_stop_id_is_a_warning_and_a_gained_one_is_info():
    two = decoder_model(files={GENERATION: {"eos_token_id": [2, 7]}})
    [lost] = against(decoder_model(), two)
    assert (lost.severity, lost.rule) == ("warning", "base-stop-ids-changed")
    assert "[2, 7]" in lost.fix
    assert kinds(Catalog().check("base", base="tuned")) == [("info", "base-stop-ids-changed")]


@pytest.mark.parametrize("settings", [{"eos_token": "<|turn_end|>"}, {"chat_template": TEMPLATE}])
def test_an_adapter_runs_with_the_stop_ids_of_its_base(settings):
    every = against(adapter(TURN_TOKENS, settings), with_added(*TURN_TOKENS))
    [found] = [found for found in every if found.rule != "chat-template-missing"]
    assert (found.severity, found.rule) == ("warning", "base-stop-ids-changed")
    assert "eos_token_id=[2, 9]" in found.fix


@pytest.mark.parametrize(
    ("tuned", "base"),
    [
        (adapter(settings={"pad_token": "[PAD]"}), None),
        (new_pad(files={WEIGHTS: safetensors(8)}), None),
        (new_pad(files={CONFIG: {"vocab_size": 8}}), None),
        (chat_model(stop=2), chat_model()),
        (decoder_model(config={"eos_token_id": 4}), None),
    ],
)
def test_a_fault_of_the_model_itself_is_not_told_twice(tuned, base):
    grave = [found.rule for found in against(tuned, base) if found.severity != "info"]
    assert len(grave) == 1 and not grave[0].startswith(("base-", "adapter-"))


@pytest.mark.parametrize(
    ("recorded", "place"),
    [
        ("{here}/far/base", "far/base"),
        ("../base", "runs/a/base"),
        ("./models/base", "runs/models/base"),
        ("org/base", "hub/models--org--base/snapshots/abc"),
    ],
)
@pytest.mark.parametrize("base", [decoder_model(), {CONFIG: decoder_model()[CONFIG]}])
def test_the_recorded_base_is_found_on_disk(tmp_path, recorded, place, base):
    put(place, base), put("hub/models--org--base/refs", {"main": "abc"})
    put("runs/a/lora", new_pad(base=recorded.format(here=tmp_path)))
    assert kinds(Catalog().check("./runs/a/lora", select="error")) == PAST
    assert not Path("catalog.db").exists()
    Catalog().ingest("runs/a/lora", jobs=1)
    assert kinds(Catalog().check(select="error")) == PAST


def test_the_recorded_base_is_found_from_the_working_folder(monkeypatch):
    put("work/base", decoder_model()), put("lora", new_pad(base="base"))
    monkeypatch.chdir("work")
    assert kinds(Catalog().check("../lora")) == PAST


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"base": "org/base"}, PAST),
        ({"base": "org/base", "revision": "v2"}, NOT_CHECKED),
        ({"base": "org/bas"}, NOT_CHECKED),
        ({"base": "other/base"}, NOT_CHECKED),
        ({"base": "."}, NOT_CHECKED),
        ({"base": "\0\x1b[2J"}, NOT_CHECKED),
    ],
)
def test_the_recorded_base_is_found_in_the_catalog_by_its_whole_name(config, expected):
    put("store/org/base", decoder_model()), put("lora", new_pad(**config))
    Catalog().ingest("store", "lora", jobs=1)
    shutil.rmtree("store")
    assert kinds(Catalog().check("./lora")) == expected
    shutil.rmtree("lora")
    found = Catalog().check(ignore="not-checked")
    assert kinds(found) == expected and found[0].message.isprintable()
    assert stored() == expected


def test_a_folder_above_is_not_searched_for_holding_a_gguf_file():
    put("runs/other", decoder_model()), put("runs/lora", new_pad(base="."))
    Path("runs/stray.gguf").touch()
    [found] = Catalog().check("./runs/lora")
    assert "neither on disk nor in the catalog" in found.message


def test_a_base_that_cannot_be_read_is_no_pass():
    put("org/base", decoder_model(files={TOKENIZER: POINTER})), put("lora", adapter())
    assert kinds(Catalog().check("./lora")) == NOT_CHECKED
    assert kinds(Catalog().check("./lora", select="base-ids-moved")) == [("error", "not-checked")]
    with pytest.raises(SourceError, match=r"tokenizer\.json: Git LFS pointer"):
        Catalog().check("./lora", base="./org/base")
    with pytest.raises(SourceError, match="nowhere"):
        Catalog().check("./lora", base="./nowhere")


def test_alike_adapters_are_judged_once_and_unlike_ones_apart(monkeypatch):
    put("store/org/base", decoder_model())
    for rank in range(3):
        put(f"store/bad{rank}", new_pad(r=rank, target_modules=[f"layer{rank}"]))
    put("store/saved", new_pad(modules_to_save=["embed_tokens"]))
    put("store/sound", adapter())
    Catalog().ingest("store", jobs=1)
    loaded, load = [], fine_tunes.load_version
    monkeypatch.setattr(fine_tunes, "load_version", lambda c, n: loaded.append(n) or load(c, n))
    assert [f.model for f in Catalog().check(select="error")] == ["bad0", "bad1", "bad2"]
    assert len(loaded) == 3


@pytest.mark.parametrize("format", ["table", "json", "jsonl", "csv"])
def test_the_command(format):
    put("base", decoder_model()), put("lora", new_pad())
    command = ["check", "lora", "--base", "base", "--format", format]
    result = CliRunner().invoke(app, command)
    assert result.exit_code == 1 and "adapter-token-past-base" in result.stdout
    assert CliRunner().invoke(app, [*command, "--ignore", "adapter-token-past-base"]).exit_code == 0


def test_a_new_pad_is_not_advised_against():
    base = decoder_model(settings={"pad_token": "</s>"}, config={"pad_token_id": ABSENT})
    [found] = against(decoder_model(), base)
    assert (found.severity, found.fix) == ("info", "none is needed")

    put("lora", new_pad())
    [found] = Catalog().check("./lora", base="./m/base")
    assert "</s>" not in found.fix


def test_trained_sentinels_are_no_placeholders():
    sentinels, reserved = ["<extra_id_0>", "<extra_id_1>"], ["<unused0>", "<unused1>"]
    [found] = against(
        with_added(*sentinels[::-1], *reserved[::-1]), with_added(*sentinels, *reserved)
    )
    assert found.severity == "error" and found.message.startswith("2 tokens")


def test_a_reserved_token_with_a_job_is_no_placeholder():
    base = with_added("<unused0>", "<unused1>")
    base[CONFIG] = base[CONFIG] | {"image_start_id": 8}
    assert kinds(against(with_added("<unused1>", "<unused0>"), base)) == [
        ("error", "base-ids-moved")
    ]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (TEMPLATE + "{# a note #}", ("info", "No prompt changes on the")),
        ("Be brief." + TEMPLATE, ("info", 'one question, it writes "Be brief.<|turn_start|>')),
        (when("tools", "{{ tools }}") + TEMPLATE, ("info", "For a conversation with tools")),
        (when("tools", "{{ raise_exception('No') }}") + TEMPLATE, ("info", "raises an error (No)")),
        (when("tools", UNSUPPORTED) + TEMPLATE, ("info", "Whether any prompt changes is unknown")),
        (turns("<think></think>{{ m.content }}"), ("info", "<think>")),
        (TEMPLATE.replace("<|turn_start|>", "### "), ("warning", "marks turns differently")),
    ],
)
def test_a_changed_template_says_which_prompt_changes(template, expected):
    [found] = [f for f in against(chat_model(template), chat_model()) if f.rule.startswith("base")]
    assert found.severity == expected[0] and expected[1] in found.message


@pytest.mark.parametrize(
    ("tuned", "base"),
    [({}, {"stop": 2}), ({"settings": {"eos_token": "<|turn_end|>"}}, {})],
    ids=["a base that is no chat model", "a new eos"],
)
def test_other_turn_markers_are_expected_of_an_instruct_model(tuned, base):
    found = against(
        chat_model(TEMPLATE.replace("<|turn_start|>", "### "), **tuned), chat_model(**base)
    )
    assert ("info", "base-template-changed") in kinds(found)


@pytest.mark.parametrize(
    ("tuned", "base", "rule"),
    [
        (
            chat_model(ABSENT, stop=2),
            chat_model(turns(end="</s>"), stop=2),
            "base-template-changed",
        ),
        (chat_model(), chat_model(named(default=TEMPLATE, rag=TEMPLATE)), "base-template-changed"),
        (chat_model(ABSENT), chat_model(), "chat-template-missing"),
        (chat_model(named(other=TEMPLATE)), chat_model(), "chat-template-missing"),
    ],
)
def test_a_lost_template_is_told_once(tuned, base, rule):
    assert kinds(against(tuned, base)) == [("warning", rule)]


def flagged(**flags):
    return {"added_tokens": [entry | flags for entry in added({"<x>": 8})]}


ADDS_BOS = {
    "type": "TemplateProcessing",
    "single": [
        {"SpecialToken": {"id": "<s>", "type_id": 0}},
        {"Sequence": {"id": "A", "type_id": 0}},
    ],
    "pair": [],
    "special_tokens": {"<s>": {"id": "<s>", "ids": [1], "tokens": ["<s>"]}},
}
PADDING = {"strategy": "BatchLongest", "direction": "Right", "pad_to_multiple_of": 8}
PADDING |= {"pad_id": 3, "pad_type_id": 0, "pad_token": "<pad>"}


@pytest.mark.parametrize(
    ("of_tuned", "of_base", "severity", "says"),
    [
        ({}, {"normalizer": {"type": "NFKC"}}, "warning", "the normalizer"),
        (
            {"pre_tokenizer": {"type": "Digits", "individual_digits": True}},
            {},
            "warning",
            "pre_tok",
        ),
        ({}, {"post_processor": ADDS_BOS}, "warning", "added around a text"),
        ({"decoder": {"type": "Fuse"}}, {}, "warning", "decoded to different text"),
        ({}, {"model": bpe(numbered(BASE)) | {"merges": ["a b"]}}, "warning", "the merges"),
        ({"model": bpe(numbered(BASE)) | {"merges": ["a b"]}}, {}, "info", "the merges"),
        (flagged(special=False), flagged(), "warning", "the flags of <x>"),
        (flagged(lstrip=True), flagged(), "info", "the flags of <x>"),
        ({"padding": PADDING}, {}, None, None),
    ],
)
def test_a_pipeline_that_changed(of_tuned, of_base, severity, says):
    found = against(
        *(decoder_model(part, config={"vocab_size": 9}) for part in (of_tuned, of_base))
    )
    assert kinds(found) == [(severity, "base-pipeline-changed")] * bool(severity)
    assert all(says in finding.message for finding in found)


def test_an_id_that_only_the_configs_state():
    tuned, base = (decoder_model(config={"decoder_start_token_id": i}) for i in (1, 3))
    [found] = against(tuned, base)
    assert (found.severity, found.key) == ("warning", "decoder_start_token_id")


def test_a_gguf_file_gets_no_advice_about_training():
    put("base", decoder_model())
    put("q", gguf(ggml__tokens=[*BASE, "<new>"], ggml__eos_token_id=1, ggml__padding_token_id=1))
    found = Catalog().check("./q", base="./base")
    assert "base-role-changed" in [finding.rule for finding in found]
    assert not [f for f in found if any(word in f.fix for word in ("train", "resize", "tuning"))]


@pytest.mark.parametrize("values", [{}, {"eos_token_id": []}])
def test_a_generation_config_that_has_lost_its_stop_ids(values):
    tuned, base = (
        decoder_model(config={"eos_token_id": ABSENT}, files={GENERATION: v})
        for v in (values, {"eos_token_id": 2})
    )
    [found] = against(tuned, base)
    assert (found.severity, found.rule) == ("warning", "base-stop-ids-changed")
