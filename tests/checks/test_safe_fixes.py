"""Cases in which the plainest fix would do harm."""

import pytest

from tests.builders import WORDS, tokenizer_json, write_files
from tests.checks import chats
from tests.checks.folders import (
    ABSENT,
    BASE,
    CONFIG,
    CUSTOM_CODE,
    GENERATION,
    LEGACY,
    ROLE_MAP,
    SETTINGS,
    added,
    bpe,
    chat_model,
    decoder,
    decoder_model,
    gpt2_model,
    numbered,
    safetensors,
)

NO_PAD = bpe(numbered([token.replace("<pad>", "c") for token in BASE]))


def test_custom_code_is_consulted_before_a_config_is_changed(findings):
    files = decoder_model(settings=CUSTOM_CODE, config={"eos_token_id": 5})
    [found] = findings(files, "config-id-mismatch")
    assert found.fix.startswith("see which eos id the tokenizer's own code gives; only if it is 2,")


def test_empty_roles_do_not_all_get_the_eos_token(findings):
    keys = ["bos_token", "eos_token", "unk_token"]
    files = {
        SETTINGS: {"tokenizer_class": "LlamaTokenizer", **dict.fromkeys(keys, "")},
        ROLE_MAP: dict.fromkeys(keys, "</s>"),
    }
    [found] = findings(files, "empty-special-token")
    assert found.fix == (
        'set "bos_token" to "<s>" and "unk_token" to "<unk>" in tokenizer_config.json and '
        'special_tokens_map.json and set "eos_token" to "</s>" in tokenizer_config.json'
    )


def test_an_eos_without_a_row_is_given_back_to_the_trained_token(findings):
    roles = {"bos_token": "<go>", "eos_token": "<end>"}
    tokens = {"added_tokens": added({"<go>": 8, "<end>": 9})}
    [found] = findings(decoder_model(tokens, roles, files={ROLE_MAP: roles}))
    assert found.fix.startswith(
        'set "eos_token" to "</s>" and "bos_token" to "<s>" in special_tokens_map.json and '
        "tokenizer_config.json, and remove"
    )


def test_an_eos_without_a_row_is_not_given_to_a_plain_word(findings):
    files = gpt2_model({"eos_token": "<end>"}, {"eos_token_id": 2}, {LEGACY: {"<end>": 5}})
    [found] = findings(files, "config-id-mismatch")
    assert found.fix.startswith("resize the embedding so that id 5 has a row, train it, and only")


def test_the_one_config_with_another_pad_is_the_one_to_change(findings):
    pad = {"pad_token": "</s>"}
    files = {ROLE_MAP: pad, GENERATION: {"pad_token_id": 3, "eos_token_id": 2}}
    model = decoder_model({"added_tokens": added({"<pad>": 3})}, pad, {"pad_token_id": 2}, files)
    assert [(found.rule, found.fix) for found in findings(model)] == [
        ("config-id-mismatch", 'set "pad_token_id" to 2 in generation_config.json'),
        ("pad-is-eos", "fix config-id-mismatch first, and check again"),
    ]

    [found] = findings(model | {GENERATION: {"pad_token_id": 2, "eos_token_id": 2}})
    assert found.fix.startswith(
        'before fine-tuning, set "pad_token" to "<pad>" in special_tokens_map.json and '
        'tokenizer_config.json and set "pad_token_id" to 3 in config.json and generation_config'
    )


def test_two_findings_about_a_pad_that_is_eos_give_the_same_advice(findings):
    mismatch, suggestion = findings(decoder_model(settings={"pad_token": "</s>"}))
    assert mismatch.fix == 'set "pad_token" to "<pad>" in tokenizer_config.json'
    assert mismatch.fix in suggestion.fix


def test_a_config_does_not_follow_a_role_that_is_about_to_change(findings):
    files = {ROLE_MAP: {"bos_token": "a"}, GENERATION: {"bos_token_id": 5, "eos_token_id": 2}}
    assert [(found.rule, found.fix) for found in findings(decoder_model(files=files))] == [
        ("config-id-mismatch", "fix role-conflict first, and check again"),
        ("role-conflict", 'set "bos_token" to "<s>" in special_tokens_map.json'),
    ]


def test_a_missing_pad_is_never_made_eos(findings):
    [found] = findings(gpt2_model())
    assert found.fix.startswith("add a pad token")

    spare = {LEGACY: {"<|reserved_0|>": 5}}
    settings = {"additional_special_tokens": ["<|reserved_0|>"]}
    [found] = findings(gpt2_model(settings, {"vocab_size": 6, "pad_token_id": 4}, spare))
    assert found.fix == (
        'set "pad_token" to "<|reserved_0|>" in tokenizer_config.json and '
        'set "pad_token_id" to 5 in config.json'
    )
    settings["pad_token"] = "<|reserved_0|>"
    assert findings(gpt2_model(settings, {"vocab_size": 6, "pad_token_id": 5}, spare)) == []


def test_a_turn_end_joins_a_real_stop_id_and_replaces_a_wrong_one(findings):
    eos = {"eos_token": "<|turn_end|>"}
    [found] = findings(chat_model(stop=2, settings=eos))
    assert found.rule == "stop-token-missing"
    assert found.fix == 'set "eos_token_id" to [2, 9] in generation_config.json'

    [found] = findings(chat_model(stop=4, settings=eos, config={"eos_token_id": 9}))
    assert found.rule == "config-id-mismatch"
    assert found.fix == 'set "eos_token_id" to 9 in generation_config.json'


def test_a_template_may_be_left_over_beside_an_eos_of_the_models_own(findings):
    tokens = added({"<|turn_start|>": 8, "<|turn_end|>": 9, "<|done|>": 10})
    files = chat_model(
        stop=10, tokenizer={"added_tokens": tokens}, settings={"eos_token": "<|done|>"}
    )
    [found] = findings({**files, CONFIG: ABSENT})
    assert found.severity == "warning" and found.fix.startswith("if the model was trained with")


@pytest.mark.parametrize(
    ("named", "rule"),
    [("BertTokenizer", "tokenizer-class-mismatch"), ("GPT2Tokenizer", "config-id-mismatch")],
)
def test_a_wrong_class_is_replaced_by_that_of_the_model_type(findings, named, rule):
    words = [*WORDS, "<mask>", "<|endoftext|>"]
    files = {
        "tokenizer.json": tokenizer_json(words),
        SETTINGS: {"tokenizer_class": named},
        CONFIG: {"model_type": "roberta", "vocab_size": len(words), "eos_token_id": 2},
    }
    [found] = findings(files, rule)
    assert found.fix.endswith('"tokenizer_class" to "RobertaTokenizer" in tokenizer_config.json')


def turns(after_text):
    return chats.turns(end=after_text)


def with_markers(template, *markers, **rest):
    tokens = added({token: i for i, token in enumerate(["<|turn_start|>", *markers], 8)})
    return chat_model(template, stop=2, tokenizer={"added_tokens": tokens}, **rest)


@pytest.mark.parametrize(
    ("marker", "after_text"),
    [
        ("<tool_call>", "{% for c in m.tool_calls %}<tool_call>{{ c | tojson }}{% endfor %}"),
        ("</tool_call>", "{% if m.tool_calls %}{{ m.tool_calls }}</tool_call>{% endif %}"),
        ("<|act|>", "{% if m.action %}<|act|>{{ m.action }}{% endif %}"),
        ("<|tool_calls_end|>", "{% if m.tool_calls %}<|tool_calls_end|>{% endif %}"),
    ],
)
def test_a_token_of_a_tool_call_is_no_end_of_a_turn(findings, marker, after_text):
    assert findings(with_markers(turns(after_text), marker), "stop-token-missing") == []
    [found] = findings(with_markers(turns(after_text + "<|eot|>"), marker, "<|eot|>"))
    assert (found.fix, found.fixable) == (f'set "eos_token_id" to [2, 10] in {GENERATION}', "safe")


def test_a_marker_that_is_not_named_as_an_end_takes_judgement(findings):
    [found] = findings(with_markers(turns("<|sep|>"), "<|sep|>"))
    assert (found.rule, found.fixable) == ("stop-token-missing", "unsafe")


def test_two_templates_ask_for_one_list_of_stop_ids(findings):
    templates = [
        {"name": "default", "template": turns("<|eot|>")},
        {"name": "other", "template": turns("<|end|>")},
    ]
    found = findings(with_markers(templates, "<|eot|>", "<|end|>"))
    assert [f.fix for f in found] == [f'set "eos_token_id" to [2, 9, 10] in {GENERATION}'] * 2


@pytest.mark.parametrize(
    ("token", "fixable"),
    [("<|done|>", "unsafe"), ("DONE", "unsafe"), ("a", "safe"), ("<s>", "safe")],
)
def test_a_stop_id_that_may_be_meant_is_not_safely_replaced(findings, token, fixable):
    stop = BASE.index(token) if token in BASE else 8
    extra = {"added_tokens": added({token: 8})} if stop == 8 else None
    files = decoder_model(extra, None, {"vocab_size": 9}, {GENERATION: {"eos_token_id": stop}})
    [found] = findings(files, "config-id-mismatch")
    assert found.fixable == fixable


@pytest.mark.parametrize("pad", ["</s>", "<s>", "<|turn_end|>"])
def test_no_safe_fix_pads_with_a_token_that_has_a_job(findings, pad):
    def about_pad_id(value):
        files = chat_model(settings={"pad_token": pad}, config={"pad_token_id": value})
        [found] = [found for found in findings(files) if found.key == "pad_token_id"]
        return found

    assert about_pad_id(-1).fix == 'set "pad_token_id" to null in config.json'
    assert [about_pad_id(value).fixable for value in (4, 99)] == ["unsafe", "unsafe"]


@pytest.mark.parametrize(
    "files",
    [
        {CONFIG: {"image_start_id": 8}},
        {CONFIG: {"vision_config": {"patch_token_id": 8}}},
        {GENERATION: {"stop_strings": ["<|reserved_0|>"]}},
        {"processor_config.json": {"image_token": "<|reserved_0|>"}},
        {"adapter_config.json": {"trainable_token_indices": [8]}},
    ],
)
def test_a_reserved_token_that_any_config_uses_is_not_offered(catalog, tmp_path, files):
    tokens = {"added_tokens": added({"<|reserved_0|>": 8, "<|reserved_1|>": 9})}
    model = decoder_model(tokens | {"model": NO_PAD}, {"pad_token": ABSENT})
    catalog.ingest(write_files(tmp_path / "m", model | {CONFIG: {}} | files))
    assert [token.id for token in catalog.tokens("m", unused=True)] == [9]
    [found] = catalog.check(tmp_path / "m", select="no-pad-token")
    assert "<|reserved_1|>" in found.fix


def test_the_rows_that_are_asked_for_allow_for_a_filled_gap(findings):
    found = findings(decoder_model({"added_tokens": added({"<a>": 12, "<b>": 13})}))
    fixes = {each.rule: each.fix for each in found}
    assert "ids 8 to 11" in fixes["added-id-gap"] and "at least 14 rows" in fixes["id-out-of-range"]


def test_one_of_two_files_with_the_same_wrong_id_is_not_corrected_alone(findings):
    files = gpt2_model({"added_tokens_decoder": decoder({"ab": 5})}, None, {LEGACY: {"ab": 5}})
    found = findings(files, "token-id-conflict")
    assert len(found) == 2
    assert all(not f.fixable and SETTINGS in f.fix and LEGACY in f.fix for f in found)


@pytest.mark.parametrize(("name", "fixable"), [("model", "safe"), ("draft_head", "unsafe")])
def test_a_size_is_safely_taken_only_from_weights_that_are_loaded(findings, name, fixable):
    [found] = findings(decoder_model(files={f"{name}.safetensors": safetensors(16)}))
    assert (found.rule, found.fixable) == ("vocab-size-mismatch", fixable)


def test_a_length_allows_for_the_pad_id_that_is_advised(findings):
    config = {"model_type": "roberta", "max_position_embeddings": 68, "pad_token_id": 0}
    files = decoder_model(None, {"model_max_length": ABSENT}, config)
    [found] = findings(files, "max-length-unset")
    assert found.fix == 'set "model_max_length" to 64 in tokenizer_config.json'


def test_a_finding_whose_key_is_renamed_does_not_hold_a_fix_back(catalog, tmp_path):
    tokens = {"added_tokens_decoder": decoder({"<pad>": 3}), "extra_special_tokens": ["<new>"]}
    folder = write_files(tmp_path / "m", decoder_model(None, tokens, {"vocab_size": 9}))
    [mend] = catalog.check(folder, fix=True).mends
    assert [found.rule for found in mend.findings] == ["v5-only-config"]
