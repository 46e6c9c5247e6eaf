"""Cases in which the plainest fix would do harm."""

from tests.checks.folders import CUSTOM_CODE, LEGACY, ROLE_MAP, SETTINGS, decoder_model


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
        'set "bos_token" to "<s>", "eos_token" to "</s>" and "unk_token" to "<unk>" in '
        'tokenizer_config.json and set "bos_token" to "<s>" and "unk_token" to "<unk>" in '
        "special_tokens_map.json"
    )


def test_an_eos_without_a_row_is_neither_dropped_nor_copied_as_it_is(findings):
    files = decoder_model(settings={"eos_token": "<end>"}, files={LEGACY: {"<end>": 8}})
    assert {found.rule: found.fix for found in findings(files)} == {
        "id-out-of-range": "resize the embedding to at least 9 rows",
        "config-id-mismatch": "resize the embedding so that id 8 has a row, and only then "
        'set "eos_token_id" to 8 in config.json',
    }
