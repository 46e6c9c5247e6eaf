"""Models that are read together share work, and none may get another's facts for it."""

import itertools

from catalog import Catalog
from catalog.checks import read_model
from catalog.formats.parsers import configs
from tests.checks.folders import (
    ABSENT,
    CONFIG,
    GENERATION,
    POINTER,
    TURN_TOKENS,
    bert_model,
    chat_model,
    decoder,
    gpt2_model,
    safetensors,
    write_folder,
)
from tests.faults.inspection import contents, names

DECLARED = {"added_tokens_decoder": decoder(TURN_TOKENS)}
TOKENIZERS = [
    chat_model(),
    chat_model(settings=DECLARED),
    chat_model(settings={"added_tokens_decoder": decoder(TURN_TOKENS, lstrip=True)}),
    chat_model(settings={**DECLARED, "pad_token": "</s>"}),
    chat_model("{{ bos_token }}", settings={"model_max_length": 9, "padding_side": "left"}),
    bert_model(settings={"tokenizer_class": ABSENT}),
    gpt2_model(settings={"tokenizer_class": ABSENT}),
    {"vocabulary.txt": "<unk>\n<s>\n</s>\na\n", "model.bin": "", CONFIG: {}},
]
NETWORKS = [
    {},
    {CONFIG: ABSENT},
    {CONFIG: POINTER},
    {CONFIG: {"model_type": "bert", "vocab_size": 3, "pad_token_id": 1}},
    {CONFIG: {"model_type": "bert", "hidden_size": "wide"}},
    {CONFIG: {"model_type": "roberta"}},
    {CONFIG: {"eos_token": "a"}},
    {CONFIG: {"model_type": "bert", "tokenizer_class": "T5Tokenizer"}},
    {CONFIG: {"model_type": "encoder-decoder", "encoder": {"model_type": "gpt2"}}},
    {"chat_template.jinja": "{{ eos_token }}"},
    {GENERATION: {"eos_token_id": 1}},
    {"model.safetensors": safetensors(2)},
    {"model.safetensors": safetensors(99)},
    {"adapter_config.json": {"base_model_name_or_path": "org/base"}},
]


def write_models(models, all_files):
    for number, files in enumerate(all_files):
        (folder := models / f"model-{number}").mkdir()
        write_folder(folder, files)


def test_models_read_together_are_stored_as_if_each_were_read_alone(catalog, db, models, tmp_path):
    write_models(models, (a | b for a, b in itertools.product(TOKENIZERS, NETWORKS)))
    catalog.ingest(models, jobs=1)
    alone = Catalog(tmp_path / "alone.db")
    for folder in models.iterdir():
        alone.ingest(folder)
    # Beside a config for transformers, a bare list of tokens is not a model.
    assert len(contents(db)) > (len(TOKENIZERS) - 1) * len(NETWORKS)
    assert contents(db) == contents(alone.path)


def test_added_tokens_that_many_configs_list_are_parsed_once(catalog, models, monkeypatch):
    limits = ({**DECLARED, "model_max_length": 8 + n} for n in range(5))
    write_models(models, (chat_model(settings=settings) for settings in limits))
    parsed, parse = [], configs._read_decoder
    monkeypatch.setattr(configs, "_read_decoder", lambda raw: parsed.append(1) or parse(raw))
    assert catalog.ingest(models, jobs=1).added == 5
    assert len(parsed) == 1


def test_a_bug_that_one_model_trips_loses_no_other(catalog, db, models, monkeypatch):
    write_models(models, [gpt2_model(), bert_model(), chat_model()])
    run_checks = read_model.run_checks

    def failing_on_bert(read):
        if any(model.tokenizer.model_type == "bert" for model in read):
            raise KeyError("tripped")
        return run_checks(read)

    monkeypatch.setattr(read_model, "run_checks", failing_on_bert)
    (problem,) = catalog.ingest(models, jobs=1).problems
    assert problem.path.endswith("model-1") and "This is a bug" in problem.cause
    assert sorted(names(db)) == ["model-0", "model-2"]
