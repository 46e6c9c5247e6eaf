"""The rules about which token holds a role."""

from tests.builders import sentencepiece
from tests.checks.clauses import assert_severity, clauses
from tests.checks.folders import (
    ABSENT,
    BASE,
    CUSTOM_CODE,
    LEGACY,
    ROLE_MAP,
    SETTINGS,
    added,
    bert_model,
    bpe,
    chat_model,
    ctc_model,
    decoder,
    decoder_model,
    flags,
    gguf,
    gpt2_model,
    numbered,
    role_object,
)

PRINTED = "AddedToken(content='<s>', lstrip=False)"


@clauses(
    no_row=(decoder_model(settings={"pad_token": "[PAD]"}), "error"),
    as_object=(decoder_model(settings={"eos_token": role_object("<eos>")}), "error"),
    in_role_map=(bert_model(files={ROLE_MAP: {"mask_token": flags("<mask>")}}), "error"),
    vocab_json=(gpt2_model(settings={"pad_token": "<pad>"}), "error"),
    sentencepiece=(
        {
            "tokenizer.model": sentencepiece(),
            SETTINGS: {"tokenizer_class": "LlamaTokenizer", "pad_token": "<pad>"},
        },
        "error",
    ),
    no_class=({"vocab.txt": "[UNK]\na\n", SETTINGS: {"pad_token": "[PAD]"}}, "error"),
    two_roles_one_token=(decoder_model(settings={"pad_token": "<e>", "eos_token": "<e>"}), "error"),
    spare_row=(
        decoder_model(settings={"pad_token": "[PAD]"}, config={"vocab_size": 16}),
        "warning",
    ),
    no_base=(
        {SETTINGS: {"pad_token": "<p>", "added_tokens_decoder": decoder({"<s>": 1})}},
        "warning",
    ),
    no_base_empty_decoder=({SETTINGS: {"pad_token": "<p>", "added_tokens_decoder": {}}}, None),
    no_base_no_decoder=({SETTINGS: {"pad_token": "<p>"}}, None),
    null=(decoder_model(settings={"pad_token": None}), None),
    empty=(decoder_model(settings={"pad_token": ""}), None),
    only_added=(gpt2_model(settings={"pad_token": "<p>"}, files={LEGACY: {"<p>": 5}}), None),
    class_makes_it=({SETTINGS: {"tokenizer_class": "ByT5Tokenizer", "pad_token": "<pad>"}}, None),
    ctc_bos_and_eos=(ctc_model(), None),
    class_appends_mask=(
        {
            "sentencepiece.bpe.model": sentencepiece(),
            SETTINGS: {"tokenizer_class": "XLMRobertaTokenizer", "mask_token": "<mask>"},
        },
        None,
    ),
    custom_code=(decoder_model(settings={"pad_token": "[PAD]", **CUSTOM_CODE}), None),
)
def test_role_token_missing(findings, files, severity):
    assert_severity(findings(files, "role-token-missing"), severity)


def test_a_missing_token_is_one_finding_that_names_the_nearest(findings):
    [found] = findings(decoder_model(settings={"pad_token": "[PAD]"}))
    assert (found.file, found.key) == (SETTINGS, "pad_token")
    assert found.fix == 'set "pad_token" to "<pad>" in tokenizer_config.json'


def test_the_nearest_token_differs_only_in_leading_zeros(findings):
    spares = decoder({f"<spare_{n:02}>": 30 - n for n in range(21)})
    files = {SETTINGS: {"pad_token": "<spare_1>", "added_tokens_decoder": spares}}
    [found] = findings(files, "role-token-missing")
    assert "the most similar token is <spare_01>" in found.message


@clauses(
    same_token=(decoder_model(settings={"pad_token": "</s>"}), "info"),
    object_and_string=(decoder_model(settings={"pad_token": role_object("</s>")}), "info"),
    class_default_eos=(gpt2_model(settings={"pad_token": "<|endoftext|>"}), "info"),
    ids_unknown=({SETTINGS: {"pad_token": "<e>", "eos_token": "<e>"}}, "info"),
    gguf=(gguf(ggml__eos_token_id=2, ggml__padding_token_id=2), None),
    second_stop_id=(chat_model(stop=[2, 3, 9]), None),
    encoder_without_config=(
        {SETTINGS: {"tokenizer_class": "CLIPTokenizer", "pad_token": "<e>", "eos_token": "<e>"}},
        None,
    ),
    pad_is_unk=(decoder_model(settings={"pad_token": "<unk>"}), None),
    encoder_of_t5=(
        decoder_model(
            settings={"pad_token": "</s>"},
            config={"model_type": "t5", "architectures": ["T5EncoderModel"]},
        ),
        None,
    ),
    encoder=(bert_model(settings={"eos_token": "[PAD]"}), None),
)
def test_pad_is_eos(findings, files, severity):
    assert_severity(findings(files, "pad-is-eos"), severity)


@clauses(
    class_has_none=(gpt2_model(), "info"),
    null=(bert_model(settings={"pad_token": None}), "info"),
    only_config_has_an_id=(decoder_model(settings={"pad_token": ABSENT}), "info"),
    class_supplies_it=(bert_model(), None),
    id_0=(decoder_model(settings={"pad_token": "<unk>"}), None),
    in_role_map=(gpt2_model(files={ROLE_MAP: {"pad_token": "<|endoftext|>"}}), None),
    unknown=({LEGACY: {"<x>": 32000}}, None),
    unreadable_settings=(gpt2_model(settings='{"pad_token": "<'), None),
)
def test_no_pad_token(findings, files, severity):
    assert_severity(findings(files, "no-pad-token"), severity)


@clauses(
    strings=(decoder_model(files={ROLE_MAP: {"pad_token": "<unk>"}}), "warning"),
    object=(decoder_model(files={ROLE_MAP: {"pad_token": flags("<unk>")}}), "warning"),
    same_content=(
        decoder_model(files={ROLE_MAP: {"pad_token": flags("<pad>", lstrip=True)}}),
        None,
    ),
    null_or_missing=(decoder_model(files={ROLE_MAP: {"pad_token": None, "sep_token": "a"}}), None),
    empty=(decoder_model(files={ROLE_MAP: {"pad_token": ""}}), None),
)
def test_role_conflict(findings, files, severity):
    assert_severity(findings(files, "role-conflict"), severity)


def test_a_role_conflict_is_mended_in_the_file_that_loses(findings):
    role_map = {ROLE_MAP: {"pad_token": "<unk>"}}
    [legacy] = findings(decoder_model(config=ABSENT, files=role_map), "role-conflict")
    [modern] = findings(
        decoder_model(settings={"added_tokens_decoder": {}}, files=role_map), "role-conflict"
    )
    assert legacy.fix == 'set "pad_token" to "<unk>" in tokenizer_config.json'
    assert modern.fix == 'set "pad_token" to "<pad>" in special_tokens_map.json'


@clauses(
    three_roles=(
        decoder_model(settings={"bos_token": "", "eos_token": "", "unk_token": ""}),
        "error",
    ),
    object=(decoder_model(files={ROLE_MAP: {"eos_token": flags("")}}), "error"),
    in_decoder=(decoder_model(settings={"added_tokens_decoder": decoder({"": 8})}), "error"),
    in_tokenizer_json=(decoder_model(tokenizer={"added_tokens": added({"": 8})}), "error"),
    in_legacy_file=(gpt2_model(files={LEGACY: {"": 5}}), "error"),
    in_additional_list=(decoder_model(settings={"additional_special_tokens": [""]}), "error"),
    overridden=(
        decoder_model(settings={"eos_token": ""}, files={ROLE_MAP: {"eos_token": "</s>"}}),
        "warning",
    ),
    ignored_file=(
        decoder_model(settings={"added_tokens_decoder": {}}, files={ROLE_MAP: {"eos_token": ""}}),
        "warning",
    ),
    null=(decoder_model(settings={"bos_token": None}), None),
    real_entry=(
        decoder_model(tokenizer={"model": bpe(numbered([*BASE, ""]))}, settings={"unk_token": ""}),
        None,
    ),
    whitespace=(gpt2_model(files={LEGACY: {"  ": 5, "\n": 6}}), None),
)
def test_empty_special_token(findings, files, severity):
    assert_severity(findings(files, "empty-special-token"), severity)


@clauses(
    role=(decoder_model(settings={"bos_token": PRINTED}), "error"),
    dict_as_role=(gpt2_model(files={ROLE_MAP: {"pad_token": "{'content': '<p>'}"}}), "error"),
    added=(gpt2_model(files={LEGACY: {PRINTED: 5}}), "warning"),
    in_decoder=({SETTINGS: {"added_tokens_decoder": decoder({"{'a': '<a>'}": 8})}}, "warning"),
    base_entry=(decoder_model(tokenizer={"model": bpe(numbered([*BASE, PRINTED]))}), None),
    code=(gpt2_model(files={LEGACY: {"{'": 5, "{}": 6, "AddedToken": 7, "'}": 8}}), None),
    keyed_by_id=(gpt2_model(files={LEGACY: {"{0: '<a>'}": 5}}), "warning"),
    code_with_a_name=(gpt2_model(files={LEGACY: {"{'key': value}": 5}}), None),
    json=(gpt2_model(files={LEGACY: {'{"name": "x"}': 5}}), None),
)
def test_stringified_token(findings, files, severity):
    assert_severity(findings(files, "stringified-token"), severity)


def test_a_printed_token_is_reported_under_the_key_that_lists_it(findings):
    [found] = findings({SETTINGS: {"extra_special_tokens": [PRINTED]}}, "stringified-token")
    assert found.key == "extra_special_tokens"


def test_empty_roles_are_mended_together(findings):
    [found] = findings(decoder_model(settings={"bos_token": "", "eos_token": ""}))
    assert found.fix == (
        'set "bos_token" to "<s>" and "eos_token" to "</s>" in tokenizer_config.json'
    )


def test_many_printed_tokens_are_one_finding(findings):
    printed = {str({f"slot_{n}": f"<slot{n}>"}): 1000 + n for n in range(40)}
    [found] = findings({LEGACY: printed}, "stringified-token")
    assert found.message.startswith("40 tokens are reprs of Python objects")


def with_normalizer(normalizer, **flag_changes):
    tokens = added({"</s>": 2, "<x>": 8}, **{"normalized": True, **flag_changes})
    return decoder_model(
        tokenizer={"normalizer": normalizer, "added_tokens": tokens}, settings={"eos_token": None}
    )


PREPEND = {"type": "Prepend", "prepend": "▁"}


@clauses(
    prepend=(with_normalizer(PREPEND), "warning"),
    in_sequence=(
        with_normalizer({"type": "Sequence", "normalizers": [{"type": "NFC"}, PREPEND]}),
        "warning",
    ),
    flag_in_decoder=(
        decoder_model(
            tokenizer={"normalizer": PREPEND},
            settings={"added_tokens_decoder": decoder({"</s>": 2}, normalized=True)},
        ),
        "warning",
    ),
    flag_in_role=(
        decoder_model(
            tokenizer={"normalizer": PREPEND},
            settings={"eos_token": role_object("</s>", normalized=True)},
        ),
        "warning",
    ),
    not_normalized=(with_normalizer(PREPEND, normalized=False), None),
    not_special=(with_normalizer(PREPEND, special=False), None),
    other_normalizer=(with_normalizer({"type": "NFC"}), None),
    metaspace=(
        decoder_model(
            tokenizer={
                "pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
                "added_tokens": added({"</s>": 2}, normalized=True),
            }
        ),
        None,
    ),
)
def test_special_token_normalized(findings, files, severity):
    assert_severity(findings(files, "special-token-normalized"), severity)
