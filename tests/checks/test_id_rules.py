"""The rules about which id a token has."""

from tests.builders import sentencepiece
from tests.checks.clauses import assert_severity, clauses
from tests.checks.folders import (
    ABSENT,
    BASE,
    CONFIG,
    CUSTOM_CODE,
    GENERATION,
    LEGACY,
    ROLE_MAP,
    SETTINGS,
    TOKENIZER,
    TURN_TOKENS,
    added,
    bert_model,
    bpe,
    chat_model,
    ctc_model,
    decoder,
    decoder_model,
    gguf,
    gpt2_model,
    numbered,
    safetensors,
)

XLM_R = {
    "sentencepiece.bpe.model": sentencepiece(),
    SETTINGS: {
        "tokenizer_class": "XLMRobertaTokenizer",
        "added_tokens_decoder": decoder({"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "<mask>": 7}),
    },
}
XLM_R_WITH_BOTH_FILES = {
    **XLM_R,
    TOKENIZER: {
        "added_tokens": [],
        "model": {
            "type": "Unigram",
            "vocab": [
                [token, 0.0] for token in ["<s>", "<pad>", "</s>", "<unk>", "a", "b", "▁", "<mask>"]
            ],
        },
    },
}


def multimodal(model_type):
    config = {"model_type": model_type, "image_token_index": 8, "text_config": {"vocab_size": 8}}
    return decoder_model(tokenizer={"added_tokens": added({"<image>": 8})}, files={CONFIG: config})


@clauses(
    role=(gpt2_model(settings={"pad_token": "<p>"}, files={LEGACY: {"<p>": 5}}), "error"),
    role_in_base=(gpt2_model(config={"vocab_size": 4}), "error"),
    template=(chat_model(stop=2, config={"vocab_size": 8}), "error"),
    config=(decoder_model(config={"decoder_start_token_id": 8}), "error"),
    in_stop_list=(decoder_model(files={GENERATION: {"eos_token_id": [2, 50]}}), "error"),
    text_config=(multimodal("llava"), "error"),
    overridden_text_config=(decoder_model(config={"text_config": {"pad_token_id": 99}}), "error"),
    gguf=(gguf(ggml__eos_token_id=99), "error"),
    gguf_role_turned_off=(gguf(ggml__padding_token_id=2**32 - 1), None),
    header_beats_config=(chat_model(files={"model.safetensors": safetensors(9)}), "error"),
    no_base=(
        {
            SETTINGS: {"pad_token": "<p>", "added_tokens_decoder": decoder({"<p>": 9})},
            CONFIG: {"model_type": "llama", "vocab_size": 9},
        },
        "error",
    ),
    plain_added=(gpt2_model(files={LEGACY: {"<x>": 5, "<y>": 6}}), "warning"),
    plain_base=(bert_model(config={"vocab_size": 6}), "warning"),
    last_row=(gpt2_model(config={"vocab_size": 6}, files={LEGACY: {"<x>": 5}}), None),
    spare_rows=(decoder_model(config={"vocab_size": 64}), None),
    header_has_room=(
        chat_model(config={"vocab_size": 8}, files={"model.safetensors": safetensors(10)}),
        None,
    ),
    placeholder=(multimodal("gemma3"), None),
    ctc_bos_and_eos=(ctc_model({LEGACY: {"<s>": 4, "</s>": 5}}), None),
    tokenizer_only=(gpt2_model(config=ABSENT, files={LEGACY: {"<x>": 5}}), None),
)
def test_id_out_of_range(findings, files, severity):
    assert_severity(findings(files, "id-out-of-range"), severity)


def test_a_short_embedding_is_one_finding_with_the_size_it_needs(findings):
    extra = {f"<x_{n}>": 8 + n for n in range(30)}
    [found] = findings(decoder_model(tokenizer={"added_tokens": added(extra)}))
    assert "30 tokens (<x_0>…<x_29>) have ids 8 to 37" in found.message
    assert "at least 38 rows" in found.fix


@clauses(
    eos=(decoder_model(config={"eos_token_id": 1}), "error"),
    eos_in_generation=(decoder_model(files={GENERATION: {"eos_token_id": [0, 1]}}), "error"),
    eos_in_both=(
        decoder_model(config={"eos_token_id": 1}, files={GENERATION: {"eos_token_id": 1}}),
        "error",
    ),
    generation_has_no_eos=(
        decoder_model(config={"eos_token_id": 1}, files={GENERATION: {"top_k": 5}}),
        "info",
    ),
    text_config=(
        decoder_model(
            files={
                CONFIG: {"model_type": "llava", "text_config": {"vocab_size": 8, "eos_token_id": 0}}
            }
        ),
        "error",
    ),
    class_default=(gpt2_model(config={"eos_token_id": 0}), "error"),
    bos=(decoder_model(config={"bos_token_id": 0}), "warning"),
    pad=(bert_model(config={"pad_token_id": 1}), "warning"),
    generation_unreadable=(
        decoder_model(config={"eos_token_id": 1}, files={GENERATION: "{"}),
        "warning",
    ),
    corrected=(
        decoder_model(config={"eos_token_id": 1}, files={GENERATION: {"eos_token_id": 2}}),
        "info",
    ),
    encoder=(bert_model(settings={"eos_token": "[SEP]"}, config={"eos_token_id": 2}), "info"),
    custom_code=(decoder_model(settings=CUSTOM_CODE, config={"eos_token_id": 1}), "warning"),
    turn_end_without_template=(
        chat_model(ABSENT, stop=8, tokenizer={"added_tokens": added({"<|im_end|>": 8})}),
        "info",
    ),
    clip=(decoder_model(config={"model_type": "clip", "eos_token_id": 0, "pad_token_id": 1}), None),
    ctc=(ctc_model({LEGACY: {"<s>": 4, "</s>": 5}}), None),
    no_bos_token=(decoder_model(settings={"bos_token": None}), None),
    no_config_id=(decoder_model(config={"eos_token_id": None}), None),
    in_list=(decoder_model(config={"eos_token_id": [0, 2]}), None),
    turn_end=(chat_model(stop=9, config={"eos_token_id": 9}), None),
    negative=(decoder_model(config={"pad_token_id": -1}), None),
)
def test_config_id_mismatch(findings, files, severity):
    assert_severity(findings(files, "config-id-mismatch"), severity)


def test_a_mismatch_names_both_tokens_and_every_file_to_change(findings):
    wrong = {"eos_token_id": 1}
    [found] = findings(decoder_model(config=wrong, files={GENERATION: wrong}))
    assert "1 (<s>)" in found.message and "2 (</s>)" in found.message
    assert found.fix == 'set "eos_token_id" to 2 in generation_config.json and config.json'


@clauses(
    pad=(decoder_model(config={"pad_token_id": -1}), "warning"),
    both_configs=(
        decoder_model(config={"bos_token_id": -1}, files={GENERATION: {"bos_token_id": -1}}),
        "warning",
    ),
    in_list=(decoder_model(files={GENERATION: {"eos_token_id": [2, -1]}}), "warning"),
    decoder_start=(decoder_model(config={"decoder_start_token_id": -100}), "warning"),
    text_config=(
        decoder_model(config={"pad_token_id": ABSENT, "text_config": {"pad_token_id": -1}}),
        "warning",
    ),
    overridden_text_config=(decoder_model(config={"text_config": {"pad_token_id": -1}}), "warning"),
    null_or_0=(decoder_model(config={"pad_token_id": None, "bos_token_id": 0}), None),
    sentinels=(decoder_model(config={"ignore_index": -100, "image_token_index": -200}), None),
    sentencepiece=({"tokenizer.model": sentencepiece()}, None),
)
def test_negative_token_id(findings, files, severity):
    assert_severity(findings(files, "negative-token-id"), severity)


SWAPPED = {"<|turn_start|>": 9, "<|turn_end|>": 8}


@clauses(
    decoder_and_tokenizer_json=(
        chat_model(
            settings={"added_tokens_decoder": decoder(SWAPPED), "tokenizer_class": "LlamaTokenizer"}
        ),
        "error",
    ),
    decoder_that_no_loader_follows=(
        chat_model(settings={"added_tokens_decoder": decoder(SWAPPED)}),
        "warning",
    ),
    decoder_that_swaps_roles=(
        decoder_model(settings={"added_tokens_decoder": decoder({"<pad>": 2, "</s>": 3})}),
        "error",
    ),
    legacy_that_no_loader_follows=(chat_model(files={LEGACY: SWAPPED}), "warning"),
    legacy_and_vocab_txt=(bert_model(files={LEGACY: {"[MASK]": 7}}), "error"),
    no_class=({"vocab.json": numbered("abc"), LEGACY: {"a": 3}}, "error"),
    python_class=(
        bert_model(settings={"tokenizer_class": "BertJapaneseTokenizer"}, files={LEGACY: {"a": 7}}),
        "error",
    ),
    decoder_and_vocab_json=(
        gpt2_model(settings={"added_tokens_decoder": decoder({"<|endoftext|>": 5})}),
        "error",
    ),
    sentencepiece=(
        {
            "tokenizer.model": sentencepiece(),
            SETTINGS: {"tokenizer_class": "LlamaTokenizer"},
            LEGACY: {"</s>": 6},
        },
        "error",
    ),
    ignored_file=(
        chat_model(
            settings={"added_tokens_decoder": decoder(TURN_TOKENS)}, files={LEGACY: SWAPPED}
        ),
        "warning",
    ),
    no_base=(
        {SETTINGS: {"added_tokens_decoder": decoder(TURN_TOKENS)}, LEGACY: SWAPPED},
        "warning",
    ),
    custom_code=(chat_model(settings=CUSTOM_CODE, files={LEGACY: SWAPPED}), "warning"),
    file_of_another_class=(
        gpt2_model(
            settings={"tokenizer_class": "T5Tokenizer", "added_tokens_decoder": decoder({"a": 1})}
        ),
        "warning",
    ),
    stale_vocab_json=(decoder_model(files={"vocab.json": numbered(BASE[::-1])}), "warning"),
    repeated=(chat_model(files={LEGACY: {**TURN_TOKENS, "<s>": 1}}), None),
    absent_from_one=(chat_model(files={LEGACY: {"<|turn_end|>": 9}}), None),
    shorter_vocab_json=(decoder_model(files={"vocab.json": numbered(BASE[:5])}), None),
    fairseq=(XLM_R, None),
    fairseq_with_tokenizer_json=(XLM_R_WITH_BOTH_FILES, None),
)
def test_token_id_conflict(findings, files, severity):
    assert_severity(findings(files, "token-id-conflict"), severity)


def test_swapped_ids_fire_one_rule(findings):
    assert [found.rule for found in findings(chat_model(files={LEGACY: SWAPPED}))] == [
        "token-id-conflict"
    ]


@clauses(
    one_file=(gpt2_model(files={LEGACY: {"<x>": 5, "<y>": 5}}), "error"),
    two_files=(chat_model(settings={"added_tokens_decoder": decoder({"<tool>": 8})}), "error"),
    renamed_base_entry=(
        bert_model(settings={"added_tokens_decoder": decoder({"[NEW]": 5})}),
        "error",
    ),
    in_base=(decoder_model(tokenizer={"model": bpe({**numbered(BASE), "c": 5})}), "error"),
    no_base=({LEGACY: {"<x>": 32000, "<y>": 32000}}, "error"),
    also_in_conflict=(chat_model(files={LEGACY: dict.fromkeys(TURN_TOKENS, 8)}), "error"),
    ignored_file=(
        chat_model(
            settings={"added_tokens_decoder": decoder(TURN_TOKENS)}, files={LEGACY: {"<old>": 8}}
        ),
        "warning",
    ),
    custom_code=(decoder_model(settings=CUSTOM_CODE, files={LEGACY: {"<x>": 4}}), "warning"),
    roles_share_a_token=(gpt2_model(), None),
    restated=(bert_model(settings={"added_tokens_decoder": decoder({"[PAD]": 0})}), None),
    decode_alike=(gpt2_model(files={LEGACY: {" ": 5}}), None),
    fairseq=(XLM_R, None),
)
def test_duplicate_id(findings, files, severity):
    assert_severity(findings(files, "duplicate-id"), severity)


GAP = decoder({"<x>": 8, "<y>": 11})


@clauses(
    between=(decoder_model(settings={"added_tokens_decoder": GAP}), "error"),
    after_base=(bert_model(files={LEGACY: {"<x>": 100}}), "error"),
    tokenizer_json=(decoder_model(tokenizer={"added_tokens": added({"<x>": 9})}), "error"),
    sentencepiece=(
        {
            "tokenizer.model": sentencepiece(),
            SETTINGS: {"tokenizer_class": "LlamaTokenizer"},
            LEGACY: {"<x>": 9},
        },
        "error",
    ),
    ids_are_kept=(
        bert_model(
            settings={"tokenizer_class": "BertJapaneseTokenizer"}, files={LEGACY: {"<x>": 100}}
        ),
        "warning",
    ),
    pooled=(chat_model(files={LEGACY: {"<x>": 10}}), None),
    inside_base=(decoder_model(tokenizer={"added_tokens": added({"<s>": 1, "<pad>": 3})}), None),
    unsorted=(gpt2_model(files={LEGACY: {"<y>": 6, "<x>": 5}}), None),
    spare_rows=(chat_model(config={"vocab_size": 128}), None),
    no_base=({SETTINGS: {"added_tokens_decoder": GAP}}, None),
    fairseq=(XLM_R, None),
    custom_code=(decoder_model(settings={"added_tokens_decoder": GAP, **CUSTOM_CODE}), None),
)
def test_added_id_gap(findings, files, severity):
    assert_severity(findings(files, "added-id-gap"), severity)


def test_a_gap_says_which_ids_are_missing_and_what_moves(findings):
    files = decoder_model(settings={"added_tokens_decoder": GAP}, config=ABSENT)
    [found] = findings(files, "added-id-gap")
    assert "ids 9 to 10" in found.message and "<y> goes from 11 to 9" in found.message


def test_a_gap_that_moves_the_stop_token_is_not_blamed_on_the_configs(findings):
    tokens = added({"<|turn_start|>": 8, "<|turn_end|>": 11})
    files = chat_model(
        stop=11,
        tokenizer={"added_tokens": tokens},
        settings={"eos_token": "<|turn_end|>"},
        config={"eos_token_id": 11},
    )
    assert [found.rule for found in findings(files)] == ["added-id-gap"]


def test_a_whole_vocabulary_without_rows_is_counted_and_its_used_tokens_are_found(findings):
    tokens = [*BASE, *(f"w{n}x" for n in range(3000)), "<|stop|>", "last"]
    files = decoder_model(tokenizer={"model": bpe(numbered(tokens))})
    [plain] = findings(files)
    assert plain.message.startswith(
        "3,002 tokens (w0x, w1x, w2x and 2,999 more) have ids 8 to 3009"
    )
    assert (plain.severity, plain.key) == ("warning", "model.vocab")

    [used] = findings({**files, "chat_template.jinja": "<|stop|>"}, "id-out-of-range")
    assert used.severity == "error" and used.message.startswith("3,002 tokens")
    [used] = findings({**files, GENERATION: {"eos_token_id": [2, 2000]}})
    assert used.severity == "error" and used.message.startswith("3,002 tokens")


def test_one_wrong_id_for_bos_and_eos_is_one_finding(findings):
    files = gpt2_model(config={"bos_token_id": 0, "eos_token_id": 0})
    [found] = findings(files, "config-id-mismatch")
    assert found.severity == "error"
    assert found.message.startswith("eos_token_id and bos_token_id are 0 (a) in config.json")
    assert '"eos_token_id" to 4' in found.fix and '"bos_token_id" to 4' in found.fix


def test_a_real_pad_token_is_not_given_up_for_eos(findings):
    files = decoder_model(
        tokenizer={"added_tokens": added({"<pad>": 3})}, settings={"pad_token": "</s>"}
    )
    [found] = findings(files, "config-id-mismatch")
    assert found.fix == 'set "pad_token" to "<pad>" in tokenizer_config.json'


def test_the_pad_id_of_a_trained_roberta_is_not_to_be_changed_lightly(findings):
    files = bert_model(config={"model_type": "roberta", "pad_token_id": 1})
    [found] = findings(files, "config-id-mismatch")
    assert "offsets its position ids by it" in found.fix


def test_the_one_file_that_disagrees_about_a_role_is_the_one_to_mend(findings):
    [found] = findings(decoder_model(files={ROLE_MAP: {"bos_token": "</s>"}}))
    assert found.rule == "role-conflict"
    assert found.fix == 'set "bos_token" to "<s>" in special_tokens_map.json'


def test_the_key_in_a_map_of_tokens_is_the_token(findings):
    [found] = findings(chat_model(files={LEGACY: {"<|turn_end|>": 10}}))
    assert (found.file, found.key) == (LEGACY, "<|turn_end|>")


def test_a_vocabulary_that_the_class_never_reads_gives_no_error_about_its_ids(findings):
    tokens = decoder({"<pad>": 0, "</s>": 1, "<unk>": 2, "<x>": 900})
    settings = {"tokenizer_class": "T5Tokenizer", "extra_ids": 0, "added_tokens_decoder": tokens}
    found = findings(gpt2_model(settings=settings, config=ABSENT))
    assert [(f.rule, f.severity, f.file) for f in found] == [
        ("vocabulary-missing", "error", "spiece.model"),
        ("duplicate-id", "warning", "vocab.json"),
    ]


def test_a_repeated_entry_does_not_hide_a_second_token_at_its_id(findings):
    entries = added({"<one>": 8}) * 9 + added({"<two>": 8})
    assert findings(decoder_model({"added_tokens": entries}), "duplicate-id")
