"""Where each runtime stops."""

import pytest

from catalog import Catalog
from catalog.core.tokenizer import StopToken
from tests.builders import rows as rows_of
from tests.checks.folders import (
    ABSENT,
    CONFIG,
    GENERATION,
    POINTER,
    bert_model,
    chat_model,
    decoder_model,
    write_folder,
)
from tests.loaders.llama_cpp.files import NORMAL, SOUND, appended, write
from tests.loaders.llama_cpp.referee import encode, needs_llama_cpp

ADAPTER = "adapter_config.json"
NO_EOS = {"eos_token_id": ABSENT}


def stop_tokens(path):
    folder = path if path.is_dir() else path.parent
    with Catalog(folder / "catalog.db") as catalog:
        catalog.ingest(path, jobs=1)
        query = (
            "select runtime, id, token, source from stop_tokens order by runtime, id is null, id"
        )
        return [StopToken(*row) for row in rows_of(catalog, query)]


def ids(rows, runtime):
    return [row.id for row in rows if row.runtime == runtime]


def generating(values, **config):
    return decoder_model(config=config, files={GENERATION: values})


def nested(part, values, **outer):
    return decoder_model(config={"model_type": "llava", **NO_EOS, part: values, **outer})


FOLDERS = {
    "config alone": (decoder_model(config={"eos_token_id": 5}), [5], [2, 5]),
    "generation config": (generating({"eos_token_id": [7, 4, 7]}), [4, 7], [2, 4, 7]),
    "generation config without eos": (generating({}, eos_token_id=5), [], [2]),
    "own code may stop": (generating({}, auto_map={"AutoModel": "own.Own"}), [None], [2]),
    "null": (generating({"eos_token_id": None, "_from_model_config": True}), [], [2]),
    "nested in a generation config": (generating({"text_config": {"eos_token_id": 7}}), [], [2]),
    "negative": (generating({"eos_token_id": [-1, 7]}), [7], [2, 7]),
    "trailing comma": (generating('{"eos_token_id": 7,}', eos_token_id=5), [5], [2, 5]),
    "byte order mark": (generating('\ufeff{"eos_token_id": 7}', eos_token_id=5), [5], [2, 5]),
    "misspelt": (
        decoder_model(files={"generation_config (1).json": {"eos_token_id": 7}}),
        [2],
        [2],
    ),
    "in quotes": (generating({"eos_token_id": "7"}), [None], [2, None]),
    "unreadable": (generating(POINTER), [None], [2, None]),
    "unreadable config": (decoder_model(config=POINTER), [None], [2, None]),
    "no config": (decoder_model(config=ABSENT), [None], [2, None]),
    "default of the class": (decoder_model(config=NO_EOS), [], [2, None]),
    "null in the config": (decoder_model(config={"eos_token_id": None}), [], [2]),
    "text config": (nested("text_config", {"eos_token_id": 7}), [7], [2, 7]),
    "outer id wins": (nested("text_config", {"eos_token_id": 7}, eos_token_id=5), [5], [2, 5]),
    "default of the text class": (nested("text_config", {"model_type": "llama"}), [], [2, None]),
    "default of the outer class": (
        nested("text_config", {"eos_token_id": 7}, model_type="qwen3_asr"),
        [7],
        [2, None],
    ),
    "part that only own code reads": (nested("llm_config", {"eos_token_id": 7}), [None], [2, None]),
    "inner model generates": (generating({"eos_token_id": 7}, model_type="blip-2"), [None], [2, 7]),
    "tokenizer without eos": (decoder_model(settings={"eos_token": None}), [2], [2]),
    "unknown eos": (decoder_model(settings=POINTER), [2], [2, None]),
    "adapter": (
        decoder_model(config=ABSENT, files={ADAPTER: {}, GENERATION: {"eos_token_id": 7}}),
        [None],
        [None],
    ),
    "adapter in a whole model": (decoder_model(files={ADAPTER: {}}), [2], [2]),
    "encoder": (bert_model(), [], []),
    "classifier": (
        decoder_model(config={"architectures": ["LlamaForSequenceClassification"]}),
        [],
        [],
    ),
    "adapter that classifies": (
        decoder_model(config=ABSENT, files={ADAPTER: {"task_type": "SEQ_CLS"}}),
        [],
        [],
    ),
}


@pytest.mark.parametrize(("files", "in_transformers", "in_vllm"), FOLDERS.values(), ids=FOLDERS)
def test_a_folder(tmp_path, files, in_transformers, in_vllm):
    rows = stop_tokens(write_folder(tmp_path, files))
    assert (ids(rows, "transformers"), ids(rows, "vllm")) == (in_transformers, in_vllm)
    assert all(row.source for row in rows) and not ids(rows, "llama.cpp")


def test_each_row_has_its_token_and_source(tmp_path):
    rows = stop_tokens(write_folder(tmp_path, chat_model(stop=[11, 9])))
    assert [(row.runtime, row.id, row.token, row.source) for row in rows] == [
        ("transformers", 9, "<|turn_end|>", GENERATION),
        ("transformers", 11, None, GENERATION),
        ("vllm", 2, "</s>", "the tokenizer's eos"),
        ("vllm", 9, "<|turn_end|>", GENERATION),
        ("vllm", 11, None, GENERATION),
    ]


def test_an_unknown_row_says_why(tmp_path):
    rows = stop_tokens(write_folder(tmp_path, decoder_model(config=POINTER)))
    assert (rows[0].token, rows[0].source) == (None, f"{CONFIG} is a Git LFS pointer")


def with_tokens(*tokens, **keys):
    return appended(SOUND["llama"], dict.fromkeys(tokens, NORMAL)) | keys


USUAL = ["</s>", "<|im_end|>"]
GGUF_FILES = {
    "sound": (SOUND["llama"], USUAL),
    "default eos": (SOUND["gpt2"] | {"eos_token_id": None}, ["<|endoftext|>", "ĉ", "<|im_end|>"]),
    "named eot": (with_tokens(eot_token_id=1), ["<s>", *USUAL]),
    "named eom": (with_tokens(eom_token_id=1), ["<s>", *USUAL]),
    "eot out of range": (with_tokens(eot_token_id=9999), USUAL),
    "by text": (with_tokens("<eos>", "<|end|>", "<|stop|>"), [*USUAL, "<eos>", "<|end|>"]),
    "infill": (
        with_tokens("<|fim_prefix|>", "<|fim_pad|>", "<reponame>", "<|file_sep|>"),
        [*USUAL, "<|fim_pad|>", "<reponame>", "<|file_sep|>"],
    ),
    "named infill": (with_tokens("<|fim_pad|>", fim_pad_token_id=1), ["<s>", *USUAL]),
    "channels": (
        with_tokens("<|end|>", "<|return|>", "<|call|>"),
        [*USUAL, "<|return|>", "<|call|>"],
    ),
    "half of the channels": (with_tokens("<|end|>", "<|call|>"), [*USUAL, "<|end|>", "<|call|>"]),
    "exempt eos": (with_tokens("<|tool_response>"), ["<|im_end|>", "<|tool_response>"]),
}


@pytest.mark.parametrize(("keys", "tokens"), GGUF_FILES.values(), ids=GGUF_FILES)
def test_a_gguf_file(tmp_path, keys, tokens):
    rows = stop_tokens(write(tmp_path / "m.gguf", keys))
    assert [(row.runtime, row.token) for row in rows] == [("llama.cpp", t) for t in tokens]


@needs_llama_cpp
@pytest.mark.parametrize("name", GGUF_FILES)
def test_llama_cpp_agrees(tmp_path, name):
    path = write(tmp_path / "m.gguf", GGUF_FILES[name][0])
    assert ids(stop_tokens(path), "llama.cpp") == encode(path, "a").stop_ids


def test_the_sources_in_a_gguf_file(tmp_path):
    rows = stop_tokens(write(tmp_path / "m.gguf", with_tokens("<|eot|>", "<PAD>", "[PAD]")))
    assert [(row.token, row.source) for row in rows] == [
        ("</s>", "m.gguf"),
        ("<|im_end|>", "llama.cpp, by the token's text"),
        ("<|eot|>", "llama.cpp after b9222, by the token's text"),
        (None, "llama.cpp may pick any one of <PAD>, [PAD]"),
    ]


def test_a_gguf_encoder_has_no_row(tmp_path):
    keys = SOUND["bert"] | {"general.architecture": "bert"}
    assert not stop_tokens(write(tmp_path / "m.gguf", keys))


def test_an_unreadable_gguf_file_has_an_unknown_row(tmp_path):
    [row] = stop_tokens(write_folder(tmp_path, {"m.gguf": POINTER}))
    assert (row.runtime, row.id) == ("llama.cpp", None)
