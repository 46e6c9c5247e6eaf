"""The rules on stop ids, where the runtimes differ."""

import pytest

from catalog import Catalog
from tests.checks.clauses import assert_severity, clauses
from tests.checks.folders import (
    ABSENT,
    GENERATION,
    TEMPLATE,
    chat_model,
    decoder_model,
    write_folder,
)
from tests.loaders.llama_cpp.files import CONTROL, SOUND, appended, write

RULE = "stop-token-missing"
SAMPLING = {GENERATION: {"do_sample": True}}
ENDS_IN_EOS = {"eos_token": "<|turn_end|>"}
TURN_END = len(SOUND["llama"]["tokens"])


def without_stop_ids(**config):
    return decoder_model(config=config, files=SAMPLING)


@clauses(
    hides_those_of_the_config=(without_stop_ids(), "warning"),
    with_a_template=(chat_model(config={"eos_token_id": [2, 9]}, files=SAMPLING), "error"),
    none_anywhere=(without_stop_ids(eos_token_id=ABSENT), None),
    stop_strings=(decoder_model(files={GENERATION: {"stop_strings": ["</s>"]}}), None),
    own_code=(without_stop_ids(auto_map={"AutoModel": "own.Own"}), None),
    inner_model_generates=(without_stop_ids(model_type="qwen2_5_omni"), None),
    classifier=(without_stop_ids(architectures=["LlamaForSequenceClassification"]), None),
)
def test_a_generation_config_without_stop_ids(findings, files, severity):
    assert_severity(findings(files, RULE), severity)


@pytest.mark.parametrize(
    ("files", "stops"),
    [
        (without_stop_ids(), "[2]"),
        (without_stop_ids(eos_token_id=4), "[2]"),
        (chat_model(files=SAMPLING), "[2, 9]"),
    ],
)
def test_the_fix_restores_the_right_ids(findings, files, stops):
    [found] = findings(files, RULE)
    assert (found.file, found.fixable) == (GENERATION, "safe")
    assert stops in found.fix and "config.json is not read" in found.message


@pytest.mark.parametrize(
    ("files", "rule", "differ"),
    [
        (chat_model(stop=2), RULE, False),
        (chat_model(stop=2, settings=ENDS_IN_EOS), RULE, True),
        (without_stop_ids(), RULE, True),
        (decoder_model(config={"eos_token_id": 4}), "config-id-mismatch", True),
        (chat_model(stop=2, settings=ENDS_IN_EOS, config={"vocab_size": 8}), RULE, False),
    ],
)
def test_the_runtimes_are_named_where_they_differ(findings, files, rule, differ):
    [found] = findings(files, rule)
    assert ("transformers" in found.message, "vLLM" in found.message) == (differ, differ)


def against(tmp_path, tuned, base):
    for name, files in {"tuned": tuned, "base": base}.items():
        (tmp_path / name).mkdir()
        write_folder(tmp_path / name, files)
    found = Catalog().check(tmp_path / "tuned", base=str(tmp_path / "base"))
    return [each for each in found if each.rule == "base-stop-ids-changed"]


def test_vllm_still_stops_at_a_lost_id_that_is_the_eos(tmp_path):
    [found] = against(tmp_path, chat_model(stop=9), chat_model())
    assert "transformers no longer stops at 2" in found.message and "vLLM does" in found.message


def test_the_generation_config_of_an_adapter_is_not_read(tmp_path):
    files = {"adapter_config.json": {"task_type": "CAUSAL_LM"}, "config.json": ABSENT}
    [found] = against(tmp_path, chat_model(files=files), chat_model(ABSENT, stop=2))
    assert found.severity == "warning" and f"own {GENERATION} is not read" in found.message


def gguf_findings(tmp_path, end="<|turn_end|>", more=(), **keys):
    sound = appended(SOUND["llama"], dict.fromkeys([end, *more], CONTROL))
    template = {"tokenizer.chat_template": TEMPLATE.replace("<|turn_end|>", end)}
    return Catalog().check(write(tmp_path / "m.gguf", sound | template | keys), select=RULE)


@pytest.mark.parametrize(
    ("keys", "severity"),
    [
        ({}, "error"),
        ({"general.name": "Tiny Base"}, "warning"),
        ({"more": ["<|done|>"], "eos_token_id": TURN_END + 1}, "warning"),
        ({"eos_token_id": TURN_END}, None),
        ({"eot_token_id": TURN_END}, None),
        ({"end": "<|eot_id|>"}, None),
        ({"end": "<|end|>", "more": ["<|calls|>", "<|flush|>"]}, None),
        ({"llama.pooling_type": 1}, None),
    ],
)
def test_a_turn_end_in_a_gguf_file(tmp_path, keys, severity):
    assert_severity(gguf_findings(tmp_path, **keys), severity)


@pytest.mark.parametrize(
    ("keys", "fix"),
    [
        ({}, f"m.gguf fixed-m.gguf --special-token-by-id eot {TURN_END}`"),
        ({"eot_token_id": 2}, f"gguf-set-metadata m.gguf tokenizer.ggml.eot_token_id {TURN_END}`"),
        ({"eot_token_id": 1}, f"--special-token-by-id eom {TURN_END}`"),
        ({"eot_token_id": 1, "eom_token_id": 0}, "as a stop string"),
    ],
)
def test_the_fix_for_a_gguf_file_loses_no_stop(tmp_path, keys, fix):
    [found] = gguf_findings(tmp_path, **keys)
    assert fix in found.fix and found.fixable is None
