"""The rules about folders that the catalog reads and transformers does not."""

import json

import pytest

from catalog import Catalog
from tests.checks.clauses import assert_severity, clauses
from tests.checks.folders import (
    ABSENT,
    BASE,
    CUSTOM_CODE,
    GENERATION,
    POINTER,
    ROLE_MAP,
    SETTINGS,
    TOKENIZER,
    added,
    bert_model,
    bpe,
    chat_model,
    decoder,
    decoder_model,
    gguf,
    gpt2_model,
    numbered,
    write_folder,
)
from tests.formats.samples import tiktoken

MODERN = gpt2_model(settings={"added_tokens_decoder": decoder({"<|endoftext|>": 4})})
TEXT = json.dumps(MODERN[SETTINGS], indent=1) + "\n"
WORDS = bert_model()["vocab.txt"]
NO_VOCABULARY = {"vocab.json": ABSENT, "merges.txt": ABSENT}


def saved_as(content, name=SETTINGS):
    return {**MODERN, SETTINGS: ABSENT, name: content}


SAVED_FORMS = {
    "bom": (saved_as("\ufeff" + TEXT), "error"),
    "utf_16": (saved_as(TEXT.encode("utf-16")), "error"),
    "utf_32": (saved_as(TEXT.encode("utf-32")), "error"),
    "fence": (saved_as(f"```json\n{TEXT}```\n"), "error"),
    "nul": (saved_as(TEXT + "\0"), "error"),
    "pipes": (saved_as("".join(f"| {line} |\n" for line in TEXT.splitlines())), "error"),
    "above": (saved_as("Here it is:\n" + TEXT), "error"),
    "below": (saved_as(TEXT + "Good luck"), "error"),
    "comment": (saved_as("// mine\n" + TEXT), "error"),
    "comma": (saved_as(TEXT.replace("\n}", ",\n}")), "error"),
    "spaces": (saved_as(TEXT.replace("\n ", "\n\xa0")), "error"),
    "python": (saved_as(TEXT.replace("false", "False")), "error"),
    "quoted_number": (saved_as(TEXT.replace("64", '"64"')), "error"),
    "decimal_point": (saved_as(TEXT.replace("64", "64.0")), "error"),
    "flag": (saved_as(TEXT.replace("false", "0")), "error"),
    "stray_spaces": (gpt2_model(files={"merges.txt": "#version: 0.2\na  b\n"}), "error"),
    "cr_in_lines": (bert_model(files={"vocab.txt": WORDS.replace("\n", "\r")}), "error"),
    "read_role_map": (gpt2_model(files={ROLE_MAP: '{"pad_token": "a",}'}), "error"),
    "ignored_role_map": ({**MODERN, ROLE_MAP: '{"pad_token": "a",}'}, None),
    "crlf": (saved_as(TEXT.replace("\n", "\r\n")), None),
    "cr_in_json": (saved_as(TEXT.replace("\n", "\r")), None),
    "nan": (saved_as(TEXT.replace("{", '{"x": NaN,', 1)), None),
    "duplicate_key": (saved_as(TEXT.replace("{", '{"model_max_length": 8,', 1)), None),
    "no_limit": (saved_as(TEXT.replace("64", "1e+30")), None),
}


@clauses(
    **SAVED_FORMS,
    misspelt=(saved_as(TEXT, "tokenizer_config (1).json"), "warning"),
    misspelt_vocabulary=({**MODERN, "merges.txt": ABSENT, "Merges.txt": "a b\n"}, "error"),
    misspelt_roles=(gpt2_model(files={"special_tokens_map (1).json": {"pad_token": "a"}}), "error"),
    wide_template=(decoder_model(files={"chat_template.jinja": "a".encode("utf-16")}), "error"),
    bom_in_lines=(bert_model(files={"vocab.txt": "\ufeff" + WORDS}), "error"),
    template=(decoder_model(files={"chat_template.jinja": "\ufeff{{ x }}"}), "warning"),
    spare=(decoder_model(files={"vocab.json": '{"a": 0,}', "Merges.txt": "a b\n"}), None),
    quoted_stop_id=(decoder_model(files={GENERATION: {"eos_token_id": "2"}}), None),
    loose=({"mine.json": "\ufeff" + TEXT}, None),
)
def test_badly_saved_file(findings, files, severity):
    assert_severity(findings(files, "badly-saved-file"), severity)


@pytest.mark.parametrize(("files", "severity"), SAVED_FORMS.values(), ids=list(SAVED_FORMS))
def test_transformers_fails_on_just_the_saved_forms_that_fire(tmp_path, files, severity):
    transformers = pytest.importorskip("transformers", minversion="5")
    try:
        transformers.AutoTokenizer.from_pretrained(write_folder(tmp_path, files))(
            "ab", truncation=True
        )
        fails = False
    except Exception:
        fails = True
    assert fails == (severity is not None)


def test_a_file_with_several_faults_has_one_finding_that_mends_them_all(findings):
    files = saved_as("\ufeff// mine\n" + TEXT, "tokenizer_config (1).json")
    [found] = findings(files, "badly-saved-file")
    assert found.fix == (
        'rename "tokenizer_config (1).json" to "tokenizer_config.json" and save it cleanly: '
        "save it as UTF-8 without a byte order mark and delete the comments"
    )


@clauses(
    no_files=(gpt2_model(files=NO_VOCABULARY), "error"),
    no_merges=(gpt2_model(files={"merges.txt": ABSENT}), "error"),
    only_merges=(gpt2_model(files={"vocab.json": ABSENT}), "error"),
    no_lines=(bert_model(files={"vocab.txt": ABSENT}), "error"),
    no_pieces=({SETTINGS: {"tokenizer_class": "T5Tokenizer"}}, "error"),
    generic=(decoder_model(tokenizer=ABSENT), "error"),
    whole_file=(gpt2_model(files={**NO_VOCABULARY, TOKENIZER: decoder_model()[TOKENIZER]}), None),
    pointer=(gpt2_model(files={**NO_VOCABULARY, TOKENIZER: POINTER}), None),
    unreadable=(gpt2_model(files={"vocab.json": "", "merges.txt": ABSENT}), None),
    needs_none=({SETTINGS: {"tokenizer_class": "ByT5Tokenizer"}}, None),
    no_class=({SETTINGS: {"pad_token": "<p>"}}, "error"),
    unfamiliar_class=({SETTINGS: {"tokenizer_class": "OwnTokenizer"}}, None),
    custom_code=(gpt2_model(settings=CUSTOM_CODE, files=NO_VOCABULARY), None),
    adapter=(
        gpt2_model(
            files={**NO_VOCABULARY, "adapter_config.json": {"base_model_name_or_path": "b"}}
        ),
        None,
    ),
    unnamed_base=(gpt2_model(files={**NO_VOCABULARY, "adapter_config.json": {"r": 8}}), None),
    loose=({"mine.json": MODERN[SETTINGS]}, None),
)
def test_vocabulary_missing(findings, files, severity):
    assert_severity(findings(files, "vocabulary-missing"), severity)


def test_only_the_missing_file_is_asked_for(findings):
    [found] = findings(gpt2_model(files={"merges.txt": ABSENT}), "vocabulary-missing")
    assert found.fix == "add tokenizer.json, or else merges.txt"


def test_a_vocabulary_that_is_not_downloaded_is_not_missing(tmp_path):
    snapshot = tmp_path / "models--org--m" / "snapshots" / ("a" * 40)
    snapshot.mkdir(parents=True)
    write_folder(snapshot, gpt2_model(files=NO_VOCABULARY))
    assert {found.rule for found in Catalog().check(tmp_path)} == {"not-checked"}


@clauses(
    unclosed=(chat_model("{% for m in messages %}{{ m.content }}"), "error"),
    in_a_file=(decoder_model(files={"chat_template.jinja": "{{ m.content }"}), "error"),
    unknown_tag=(chat_model("{% do x.append(1) %}"), "error"),
    generation=(chat_model("{%- generation -%}a{% endgeneration %}"), None),
    loop_controls=(chat_model("{% for m in x %}{% break %}{% continue %}{% endfor %}"), None),
    own_functions=(chat_model("{{ raise_exception(strftime_now('%d') | tojson) }}"), None),
    gguf=(gguf(chat_template="{{ a }"), None),
    loose=({"mine.json": chat_model("{{ a }")[SETTINGS]}, None),
)
def test_template_syntax_error(findings, files, severity):
    assert_severity(findings(files, "template-syntax-error"), severity)


def test_a_syntax_error_gives_its_line(findings):
    [found] = findings(chat_model("a\nb\n{{ c }"), "template-syntax-error")
    assert "line 3" in found.message and "unexpected '}'" in found.message


@clauses(
    capital=(decoder_model(settings={"padding_side": "Left"}), "error"),
    null=(decoder_model(settings={"truncation_side": None}), "error"),
    valid=(decoder_model(settings={"padding_side": "left", "truncation_side": "right"}), None),
    custom_code=(decoder_model(settings={"padding_side": "both", **CUSTOM_CODE}), None),
)
def test_invalid_side(findings, files, severity):
    assert_severity(findings(files, "invalid-side"), severity)


def test_a_versioned_tokenizer_json_counts_only_if_the_config_lists_it(findings):
    other = {"version": "1.0", "added_tokens": added({"<pad>": 7}), "model": bpe(numbered(BASE))}
    files = {"tokenizer.4.0.0.json": other}
    assert findings(decoder_model(files=files)) == []
    assert findings(decoder_model(files={"tokenizer.4.0.0.json": "{"})) == []
    listed = decoder_model(settings={"fast_tokenizer_files": list(files)}, files=files)
    assert findings(listed, "token-id-conflict")


@pytest.mark.parametrize("content", [POINTER, "{"])
@pytest.mark.parametrize(
    ("settings", "severity"), [({}, "error"), ({"added_tokens_decoder": {}}, "warning")]
)
def test_a_broken_file_is_an_error_only_if_it_is_loaded(findings, content, settings, severity):
    [found] = findings(decoder_model(settings=settings, files={ROLE_MAP: content}))
    assert (found.file, found.severity) == (ROLE_MAP, severity)


@pytest.mark.parametrize(("gaps", "is_said"), [(100, False), (100_001, True)])
def test_more_gaps_than_the_catalog_fills_is_said(findings, gaps, is_said):
    tokens = {str(2 + gaps): {"content": "<x>", "special": True}}
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "added_tokens_decoder": tokens}
    files = {SETTINGS: settings, "tokenizer.model": tiktoken([b"a", b" a"])}
    assert ["size is unknown" in f.message for f in findings(files, "not-checked")] == [
        True
    ] * is_said
    assert [f.severity for f in findings(files, "added-id-gap")] == ["warning"] * is_said


@pytest.mark.parametrize(("count", "is_said"), [(100, False), (100_001, True)])
def test_more_sentinels_than_the_catalog_builds_is_said(findings, count, is_said):
    files = {"tokenizer_config.json": {"tokenizer_class": "ByT5Tokenizer", "extra_ids": count}}
    assert ["extra_ids" in f.message for f in findings(files, "not-checked")] == [True] * is_said
