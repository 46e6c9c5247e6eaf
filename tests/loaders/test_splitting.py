"""Which settings of tokenizer_config.json make two tokenizers split a text differently."""

import pytest

from tests.builders import tokenizer_json, write_files

METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first", "split": False}
BYTES = {"tokenizer.json": tokenizer_json()}
PIECES = {"tokenizer.json": tokenizer_json(pre_tokenizer=METASPACE, decoder=None)}
OLD_PIECES = {"tokenizer.json": tokenizer_json(pre_tokenizer=None, decoder=None)}
MERGES = {"vocab.json": tokenizer_json()["model"]["vocab"], "merges.txt": "#version: 0.2\na b\n"}
WORDS = {"vocab.txt": "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\na\n##b\n"}


@pytest.fixture
def data_verdict(catalog, tmp_path):
    def judge(a, b):
        for name, (files, stem, settings) in {"a": a, "b": b}.items():
            config = {"tokenizer_class": stem.replace("*", "Tokenizer"), **settings}
            write_files(tmp_path / "models" / name, {**files, "tokenizer_config.json": config})
        catalog.ingest(tmp_path / "models", jobs=1)
        return next(use.verdict for use in catalog.compat("a", "b").verdicts if use.use == "data")

    return judge


@pytest.mark.parametrize(
    ("files", "stem", "settings", "verdict"),
    [
        (BYTES, "GPT2*", {"add_prefix_space": True}, "unknown"),
        (BYTES, "GPT2*", {"add_prefix_space": False}, "yes"),
        (BYTES, "GPT2*", {"legacy": True, "strip_accents": True}, "yes"),
        (BYTES, "PreTrained*Fast", {"add_prefix_space": True}, "unknown"),
        (MERGES, "GPT2*", {"add_prefix_space": True}, "unknown"),
        (WORDS, "Bert*", {"strip_accents": False}, "unknown"),
        (WORDS, "Bert*", {"strip_accents": True}, "yes"),
        (WORDS, "Bert*", {"tokenize_chinese_chars": False}, "unknown"),
        (WORDS, "Bert*", {"tokenize_chinese_chars": True, "strip_accents": None}, "yes"),
        (PIECES, "Llama*", {"legacy": True}, "unknown"),
        (PIECES, "Llama*", {"add_prefix_space": False}, "unknown"),
        (PIECES, "Llama*", {"legacy": False, "add_prefix_space": None}, "yes"),
        (OLD_PIECES, "Llama*", {"legacy": True}, "unknown"),
    ],
)
def test_a_setting_counts_only_if_the_class_obeys_it(data_verdict, files, stem, settings, verdict):
    assert data_verdict((files, stem, {}), (files, stem, settings)) == verdict


@pytest.mark.parametrize("other", [(MERGES, "GPT2*", {}), (BYTES, "PreTrained*Fast", {})])
def test_one_pipeline_is_the_same_however_it_is_declared(data_verdict, other):
    roles = dict.fromkeys(["bos_token", "eos_token", "unk_token"], "</s>")
    assert data_verdict((BYTES, "GPT2*", roles), (*other[:2], roles)) == "yes"
