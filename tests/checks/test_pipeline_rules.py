"""The rules that hold the saved pipeline against the vocabulary, the settings and the class."""

import pytest

from tests.builders import ROLES, tokenizer_json

BYTE_LEVEL = tokenizer_json()["pre_tokenizer"]
DIGITS = {"type": "Digits", "individual_digits": True}
BERT = {
    "type": "BertNormalizer",
    "clean_text": True,
    "handle_chinese_chars": True,
    "strip_accents": None,
}


def folder(stem="PreTrained", settings=(), **keys):
    config = {"tokenizer_class": f"{stem}TokenizerFast", **ROLES, **dict(settings)}
    return {"tokenizer.json": tokenizer_json(**keys), "tokenizer_config.json": config}


def inserting(token, token_id):
    text = {"Sequence": {"id": "A", "type_id": 0}}
    single = [{"SpecialToken": {"id": token, "type_id": 0}}, text]
    special = {token: {"id": token, "ids": [token_id], "tokens": [token]}}
    template = {
        "type": "TemplateProcessing",
        "single": single,
        "pair": single,
        "special_tokens": special,
    }
    return {"type": "Sequence", "processors": [BYTE_LEVEL, template]}


def wordpiece(lowercase, **settings):
    files = folder(
        "Bert",
        settings,
        normalizer=BERT | {"lowercase": lowercase},
        pre_tokenizer={"type": "BertPreTokenizer"},
    )
    files["tokenizer.json"]["model"] = {
        "type": "WordPiece",
        "vocab": tokenizer_json()["model"]["vocab"],
        "unk_token": "<unk>",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    return files


@pytest.mark.parametrize(
    ("processor", "says"),
    [
        (inserting("<s>", 1), None),
        (inserting("<s>", 500), "gives <s> the id 500, but the vocabulary gives it 1"),
        (inserting("[CLS]", 4), "[CLS], which is not in the vocabulary, the id 4 (a)"),
        (inserting("[CLS]", 500), "500, which no token has"),
        ({"type": "RobertaProcessing", "cls": ["<s>", 1], "sep": ["</s>", 1]}, "</s> the id 1"),
    ],
)
def test_the_ids_of_the_post_processor(findings, processor, says):
    found = findings(folder(post_processor=processor), "post-processor-id-mismatch")
    assert [(f.severity, says in f.message) for f in found] == ([("error", True)] if says else [])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (folder("GPT2", {"add_eos_token": False}), None),
        (folder("GPT2", post_processor=inserting("<s>", 1)), None),
        (folder("Llama", {"add_eos_token": True}), ("warning", "transformers 4 and 5")),
        (folder(settings={"add_eos_token": True}), ("warning", "ignores this setting")),
        (
            folder(settings={"add_bos_token": False}, post_processor=inserting("<s>", 1)),
            ("info", "ignores this setting"),
        ),
        (folder("GPT2", {"add_prefix_space": True}), ("warning", "add_prefix_space is true")),
        (wordpiece(True), None),
        (wordpiece(False, do_lower_case=False), None),
        (wordpiece(True, do_lower_case=False), ("warning", "do_lower_case is false")),
    ],
)
def test_a_setting_against_the_saved_steps(findings, files, expected):
    found = findings(files, "setting-contradicts-pipeline")
    assert [(f.severity, expected[1] in f.message) for f in found] == (
        [(expected[0], True)] if expected else []
    )


@pytest.mark.parametrize(
    ("stem", "first", "severity"),
    [
        ("GPT2", [], None),
        ("PreTrained", [DIGITS], None),
        ("GPT2", [DIGITS], "warning"),
        ("GPT2", [{"type": "WhitespaceSplit"}], "info"),
    ],
)
def test_a_class_that_rebuilds_other_steps(findings, stem, first, severity):
    steps = {"type": "Sequence", "pretokenizers": [*first, BYTE_LEVEL]}
    found = findings(folder(stem, pre_tokenizer=steps), "class-rebuilds-pipeline")
    assert [finding.severity for finding in found] == ([severity] if severity else [])


def test_the_generic_class_is_advised_with_the_roles_that_it_would_lose(findings):
    steps = {"type": "Sequence", "pretokenizers": [DIGITS, BYTE_LEVEL]}
    files = folder("GPT2", pre_tokenizer=steps, added=["<|endoftext|>"])
    del files["tokenizer_config.json"]["eos_token"]
    [found] = findings(files, "class-rebuilds-pipeline")
    assert "drops Digits" in found.message
    assert '"eos_token" to "<|endoftext|>"' in found.fix
