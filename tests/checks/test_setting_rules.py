"""The rules about classes, lengths and the files themselves."""

import pytest

from tests.checks.clauses import assert_severity, clauses
from tests.checks.folders import (
    ABSENT,
    BASE,
    POINTER,
    ROLE_MAP,
    SETTINGS,
    TOKENIZER,
    bert_model,
    chat_model,
    decoder_model,
    gpt2_model,
    numbered,
    safetensors,
)

AUTO_MAP = {"AutoTokenizer": ["own.LLaMATokenizer", None]}
BYTE_LEVEL = {"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "ByteLevel"}]}}
METASPACE = {"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"}}
WORDPIECE = {
    "model": {"type": "WordPiece", "vocab": numbered(BASE), "continuing_subword_prefix": "##"}
}


def of_class(name, tokenizer=None, **settings):
    return decoder_model(tokenizer=tokenizer, settings={"tokenizer_class": name, **settings})


@clauses(
    capitals=(of_class("LLaMATokenizer"), "error"),
    capitals_with_fast=(of_class("Gpt2TokenizerFast"), "error"),
    in_config=(
        decoder_model(
            settings={"tokenizer_class": ABSENT}, config={"tokenizer_class": "BERTTokenizer"}
        ),
        "error",
    ),
    overridden=(decoder_model(config={"tokenizer_class": "LLaMATokenizer"}), "warning"),
    unfamiliar=(of_class("AcmeTokenizer"), "warning"),
    auto_map_for_the_model_only=(
        decoder_model(
            settings={"tokenizer_class": "AcmeTokenizer"},
            config={"auto_map": {"AutoModel": "own.Model"}},
        ),
        "warning",
    ),
    fast=(of_class("LlamaTokenizerFast"), None),
    generic=(of_class("TokenizersBackend"), None),
    auto_map_in_config=(
        decoder_model(settings={"tokenizer_class": "Own"}, config={"auto_map": AUTO_MAP}),
        None,
    ),
    rare_but_real=(of_class("HerbertTokenizerFast"), None),
    custom_code=(of_class("LLaMATokenizer", auto_map=AUTO_MAP), None),
)
def test_unknown_tokenizer_class(findings, files, severity):
    assert_severity(findings(files, "unknown-tokenizer-class"), severity)


@clauses(
    llama_over_byte_level=(of_class("LlamaTokenizerFast", BYTE_LEVEL), "warning"),
    roberta_over_wordpiece=(of_class("RobertaTokenizer", WORDPIECE), "warning"),
    gpt2_over_wordpiece=(of_class("GPT2TokenizerFast", WORDPIECE), "warning"),
    bert_over_byte_level=(of_class("BertTokenizer", BYTE_LEVEL), "warning"),
    t5_over_bpe=(of_class("T5Tokenizer", METASPACE), "error"),
    llama=(of_class("LlamaTokenizer", METASPACE), None),
    gpt2=(of_class("GPT2Tokenizer", BYTE_LEVEL), None),
    bert=(of_class("BertTokenizer", WORDPIECE), None),
    generic=(of_class("PreTrainedTokenizerFast", WORDPIECE), None),
    custom_code=(of_class("LlamaTokenizer", BYTE_LEVEL, auto_map=AUTO_MAP), None),
    no_tokenizer_json=(gpt2_model(settings={"tokenizer_class": "LlamaTokenizer"}), None),
)
def test_tokenizer_class_mismatch(findings, files, severity):
    assert_severity(findings(files, "tokenizer-class-mismatch"), severity)


@clauses(
    backend=(of_class("TokenizersBackend"), "warning"),
    list=(decoder_model(settings={"extra_special_tokens": ["<s>"]}), "warning"),
    both=(of_class("TokenizersBackend", extra_special_tokens=["<s>"]), "warning"),
    new_architecture=(
        decoder_model(settings={"extra_special_tokens": ["<s>"]}, config={"model_type": "qwen3_5"}),
        "info",
    ),
    object=(decoder_model(settings={"extra_special_tokens": {"image_token": "<s>"}}), None),
    in_role_map=(decoder_model(files={ROLE_MAP: {"extra_special_tokens": ["<s>"]}}), "warning"),
    in_ignored_role_map=(
        decoder_model(
            settings={"added_tokens_decoder": {}},
            files={ROLE_MAP: {"extra_special_tokens": ["<s>"]}},
        ),
        None,
    ),
    empty_list=(decoder_model(settings={"extra_special_tokens": []}), "warning"),
)
def test_v5_only_config(findings, files, severity):
    assert_severity(findings(files, "v5-only-config"), severity)


def of_length(length, **config):
    return decoder_model(settings={"model_max_length": length}, config=config)


@clauses(
    bert=(bert_model(settings={"model_max_length": 65}), "error"),
    n_positions=(gpt2_model(settings={"model_max_length": 128}), "error"),
    max_len=(gpt2_model(settings={"model_max_length": ABSENT, "max_len": 128}), "error"),
    roberta_offset=(of_length(63, model_type="roberta", pad_token_id=1), "error"),
    text_config=(
        of_length(
            77, model_type="clip", text_config={"vocab_size": 8, "max_position_embeddings": 16}
        ),
        "error",
    ),
    rotary=(of_length(128), "info"),
    scaled_too_little=(of_length(512, rope_scaling={"factor": 2.0}), "info"),
    scaled=(
        of_length(256, rope_scaling={"factor": 4.0, "original_max_position_embeddings": 64}),
        None,
    ),
    equal=(bert_model(), None),
    roberta_fits=(of_length(62, model_type="xlm-roberta", pad_token_id=1), None),
    sentinel=(bert_model(settings={"model_max_length": int(1e30)}), None),
    alibi=(of_length(128, model_type="falcon", alibi=True), None),
    relative=(of_length(128, model_type="t5"), None),
    scaled_by_layer=(of_length(128, rope_parameters={"full_attention": {"factor": 8.0}}), None),
    relative_attention=(of_length(128, model_type="deberta-v2", relative_attention=True), None),
    relative_attention_and_a_table=(
        of_length(128, model_type="deberta", relative_attention=True, position_biased_input=True),
        "error",
    ),
    relative_deberta=(of_length(128, model_type="deberta-v2", position_biased_input=False), None),
)
def test_max_length_exceeds_positions(findings, files, severity):
    assert_severity(findings(files, "max-length-exceeds-positions"), severity)


@clauses(
    absent=(gpt2_model(settings={"model_max_length": ABSENT}), "warning"),
    sentinel=(bert_model(settings={"model_max_length": 1e20}), "warning"),
    no_settings_file=(bert_model(settings=ABSENT), "warning"),
    set=(bert_model(), None),
    max_len=(bert_model(settings={"model_max_length": ABSENT, "max_len": 64}), None),
    rotary=(of_length(ABSENT), None),
    rotary_esm=(of_length(ABSENT, model_type="esm", position_embedding_type="rotary"), None),
    alibi=(of_length(ABSENT, model_type="bloom"), None),
    relative=(of_length(ABSENT, model_type="bert", position_embedding_type="relative_key"), None),
    no_config=(bert_model(settings={"model_max_length": ABSENT}, config=ABSENT), None),
    unreadable_settings=(bert_model(settings=POINTER), None),
)
def test_max_length_unset(findings, files, severity):
    assert_severity(findings(files, "max-length-unset"), severity)


@pytest.mark.parametrize(("pad", "length"), [(BASE[1], 62), (BASE[3], 60)])
def test_the_length_to_set_allows_for_robertas_offset(findings, pad, length):
    """Positions start after the pad id, which another fix may raise to the tokenizer's."""
    files = decoder_model(
        settings={"model_max_length": ABSENT, "pad_token": pad},
        config={"model_type": "roberta", "pad_token_id": 1},
    )
    [found] = findings(files, "max-length-unset")
    assert found.fix == f'set "model_max_length" to {length} in tokenizer_config.json'


FIXED = {"padding": {"strategy": {"Fixed": 32}, "pad_token": "<pad>"}}
SHORT = {"truncation": {"max_length": 32}}


@clauses(
    fixed=(decoder_model(tokenizer=FIXED), "warning"),
    short=(decoder_model(tokenizer=SHORT, config=ABSENT), "warning"),
    shorter_than_positions=(
        decoder_model(tokenizer=SHORT, settings={"model_max_length": ABSENT}),
        "warning",
    ),
    both=(decoder_model(tokenizer=FIXED | SHORT), "warning"),
    null=(decoder_model(tokenizer={"padding": None, "truncation": None}), None),
    batch_longest=(decoder_model(tokenizer={"padding": {"strategy": "BatchLongest"}}), None),
    at_the_limit=(decoder_model(tokenizer={"truncation": {"max_length": 64}}), None),
    limit_unknown=(decoder_model(tokenizer=SHORT, settings=ABSENT, config=ABSENT), None),
)
def test_saved_padding_truncation(findings, files, severity):
    assert_severity(findings(files, "saved-padding-truncation"), severity)


@clauses(
    tokenizer_json=(decoder_model(tokenizer=POINTER), "error"),
    config=(decoder_model(config=POINTER), "error"),
    only_vocabulary=(
        {SETTINGS: {"tokenizer_class": "LlamaTokenizer"}, "tokenizer.model": POINTER},
        "error",
    ),
    spare=(decoder_model(files={"tokenizer.model": POINTER}), "warning"),
    weights=(decoder_model(files={"model.safetensors": POINTER}), None),
    tiktoken=({"tokenizer.model": "YQ== 0\nYg== 1\nYWI= 2\n"}, None),
)
def test_lfs_pointer(findings, files, severity):
    assert_severity(findings(files, "lfs-pointer"), severity)


def test_a_clone_without_lfs_is_one_finding_led_by_a_file_that_is_needed(findings):
    [found] = findings(
        decoder_model(files={"tokenizer.model": POINTER, "generation_config.json": POINTER})
    )
    assert (found.severity, found.file) == ("error", "generation_config.json")
    assert found.message.startswith("generation_config.json and tokenizer.model are Git LFS")


@clauses(
    empty=(decoder_model(files={SETTINGS: ""}), "error"),
    cut_short=(decoder_model(tokenizer='{"model": {"vocab": {"a'), "error"),
    wrong_shape=(decoder_model(config=[1, 2]), "error"),
    too_deep=(decoder_model(config='{"a":' * 500 + "1" + "}" * 500), "error"),
    weight_header=(decoder_model(files={"model.safetensors": safetensors(8)[:20]}), "warning"),
    utf_16=(decoder_model(config='{"vocab_size": 8}'.encode("utf-16")), None),
    fenced=(decoder_model(config='```json\n{"vocab_size": 8}\n```'), None),
    pointer=(decoder_model(config=POINTER), None),
)
def test_unreadable_file(findings, files, severity):
    assert_severity(findings(files, "unreadable-file"), severity)


def test_an_unreadable_file_is_the_only_finding(findings):
    [found] = findings(chat_model(files={TOKENIZER: '{"model":'}))
    assert (found.rule, found.file) == ("unreadable-file", TOKENIZER)
