"""The rules that go by what kind of network config.json describes."""

import json
import struct

import pytest

from tests.checks.clauses import assert_severity, clauses
from tests.checks.folders import ABSENT, CONFIG, GENERATION, added, bert_model, decoder_model

IMAGE = {"tokenizer": {"added_tokens": added({"<image>": 8, "<other>": 9})}}
NAMED = {"settings": {"image_token": "<image>"}}
VISION = {"model_type": "siglip_vision_model"}


def with_image(named=NAMED, **config):
    return decoder_model(**IMAGE, **named, config={"vocab_size": 10, **config})


def wrapped(index):
    inner = {"model_type": "llava", "image_token_index": index, "text_config": {"vocab_size": 10}}
    return with_image({}, vocab_size=ABSENT, model_type="wrapper", vlm_config=inner)


@clauses(
    in_a_vision_tower=(with_image(vision_config={**VISION, "image_token_id": 9}), "error"),
    right_in_a_vision_tower=(with_image(vision_config={**VISION, "image_token_id": 8}), None),
    named_in_a_vision_tower=(
        with_image({}, image_token_id=9, vision_config={**VISION, "image_token": "<image>"}),
        "error",
    ),
    in_a_wrapped_model=(wrapped(9), "error"),
    right_in_a_wrapped_model=(wrapped(8), None),
    in_a_vocabulary_of_its_own=(
        with_image(vision_config={**VISION, "vocab_size": 128, "image_token_id": 9}),
        None,
    ),
    no_media_token=(with_image(vision_config={**VISION, "unk_token_id": 9}), None),
)
def test_a_media_token_in_a_nested_config(findings, files, severity):
    assert_severity(findings(files, "named-id-mismatch"), severity)


def captioner(model_type, **ids):
    config = {"model_type": model_type, "architectures": ["AForConditionalGeneration"]}
    return bert_model(config={**config, "vocab_size": 9, **ids})


@clauses(
    blip=(captioner("blip", bos_token_id=7), None),
    its_eos=(captioner("blip", eos_token_id=7), "warning"),
    another_model=(captioner("git", bos_token_id=7), "warning"),
)
def test_a_decoder_may_start_from_a_row_without_a_token(findings, files, severity):
    assert_severity(findings(files, "id-without-token"), severity)


def saved_by_5(**config):
    return decoder_model(settings={"extra_special_tokens": ["<s>"]}, config=config)


@clauses(
    new_in_5=(saved_by_5(model_type="gemma4_unified"), "info"),
    nested=(saved_by_5(model_type="llava", text_config={"model_type": "qwen3_5_text"}), "info"),
    with_own_code=(saved_by_5(model_type="minicpm3", auto_map={"AutoConfig": "a.A"}), "warning"),
    a_part_of_an_old_model=(
        saved_by_5(model_type="mllama", text_config={"model_type": "mllama_text_model"}),
        "warning",
    ),
    in_both=(saved_by_5(), "warning"),
)
def test_version_4_is_no_loss_to_a_model_that_it_lacks(findings, files, severity):
    assert_severity(findings(files, "v5-only-config"), severity)


@pytest.mark.parametrize(
    ("head", "says"),
    [("BertForMaskedLM", '"BertTokenizer"'), ("RobertaModel", "the class that saved the files")],
)
def test_advice_names_the_class_of_the_head_if_that_reads_the_files(findings, head, says):
    files = bert_model(settings=ABSENT, files={CONFIG: {"architectures": [head]}})
    [found] = findings(files, "class-cannot-load")
    assert says in found.fix


def weights(rows_by_name):
    header, end = {}, 0
    for name, rows in rows_by_name.items():
        header[f"{name}.weight"] = {
            "dtype": "U8",
            "shape": [rows, 1],
            "data_offsets": [end, end + rows],
        }
        end += rows
    text = json.dumps(header).encode()
    files = {"model.safetensors": struct.pack("<Q", len(text)) + text + bytes(end)}
    return decoder_model(config={"architectures": ["AForCausalLM"]}, files=files)


@clauses(
    lm_head=(weights({"embed_tokens": 8, "lm_head": 6}), "error"),
    embed_out=(weights({"gpt_neox.embed_in": 8, "embed_out": 6}), "error"),
    output=(weights({"model.tok_embeddings": 8, "output": 6}), "error"),
    sound=(weights({"gpt_neox.embed_in": 8, "embed_out": 8}), None),
    a_further_head=(weights({"embed_tokens": 8, "lm_head": 8, "draft.lm_head": 6}), None),
)
def test_the_output_layer_has_any_of_its_names(findings, files, severity):
    assert_severity(findings(files, "vocab-size-mismatch"), severity)


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        ({"temperature": 0.7}, 'set "do_sample" to true'),
        ({"temperature": 0.0}, 'remove "temperature"'),
        ({"temperature": 0.7, "do_sample": False}, 'remove "temperature"'),
    ],
)
def test_sampling_is_turned_on_only_where_it_may_be_meant(findings, settings, fix):
    [found] = findings(decoder_model(files={GENERATION: settings}), "generation-config-unsavable")
    assert found.fix.removeprefix("if the model is meant to sample, ").startswith(fix)
