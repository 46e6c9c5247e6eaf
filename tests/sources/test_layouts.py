"""Models whose files are in several folders or layers, and files that are no model."""

import hashlib
import json

import pytest

from catalog.errors import SourceError
from tests.builders import rows, safetensors, write_files
from tests.formats.samples import GGUF_VALUES, as_bytes, gguf
from tests.loaders.files import saved
from tests.sources.helpers import cache_snapshot, only

TOKENIZER = saved(["a", "b", "c"])["tokenizer.json"]
PIPELINE = {
    "model_index.json": {},
    "tokenizer/tokenizer.json": TOKENIZER,
    "tokenizer_2/tokenizer.json": TOKENIZER,
    "text_encoder/config.json": {"model_type": "bert", "vocab_size": 5},
    "text_encoder_2/model.safetensors.index.json": {
        "weight_map": {"shared.weight": "model-2-of-2.safetensors"}
    },
    "text_encoder_2/model-1-of-2.safetensors": safetensors({}),
    "text_encoder_2/model-2-of-2.safetensors": safetensors({"shared.weight": (7, 2)}),
}
ROWS = "select name, embedding_rows from models order by name"


def test_each_tokenizer_of_a_pipeline_has_its_own_encoder(catalog, tmp_path):
    catalog.ingest(write_files(tmp_path / "sd", PIPELINE))
    assert rows(catalog, ROWS) == [("tokenizer", 5), ("tokenizer_2", 7)]
    assert ("../text_encoder/config.json",) in rows(catalog, "select name from files")
    assert not rows(catalog, "select name from files where problem > '' or name like '%-1-of-%'")


def test_the_encoder_has_no_say_in_the_class(catalog, tmp_path):
    catalog.ingest(write_files(tmp_path / "sd", PIPELINE))
    assert rows(catalog, "select vocab_size, pad_id from models") == [(3, None)] * 2


def test_a_change_to_the_encoder_is_seen(catalog, tmp_path):
    tokenizer = write_files(tmp_path / "sd", PIPELINE) / "tokenizer"
    catalog.ingest(tokenizer)
    write_files(tmp_path / "sd", {"text_encoder/config.json": {"vocab_size": 60}})
    catalog.ingest(tokenizer)
    assert rows(catalog, ROWS) == [("tokenizer", 60)]
    (tmp_path / "sd/model_index.json").unlink()
    catalog.ingest(tokenizer)
    assert rows(catalog, ROWS) == [("tokenizer", None)]


def test_an_excluded_encoder_is_not_read(catalog, tmp_path):
    catalog.ingest(write_files(tmp_path / "sd", PIPELINE), exclude=["text_encoder", ".*"])
    assert rows(catalog, ROWS) == [("tokenizer", None), ("tokenizer_2", 7)]


def test_a_pipeline_on_the_hub(hub, catalog):
    hub.publish("org/sd", {path: as_bytes(content) for path, content in PIPELINE.items()})
    catalog.ingest("hf://org/sd")
    assert rows(catalog, ROWS) == [("org/sd/tokenizer", 5), ("org/sd/tokenizer_2", 7)]


def test_a_pipeline_in_the_cache(tmp_path):
    paths = ["model_index.json", "tokenizer/vocab.json", "text_encoder/config.json"]
    snapshot = cache_snapshot(tmp_path, "org/sd", paths)
    model = only(tmp_path)
    assert (model.name, model.path) == ("org/sd/tokenizer", str(snapshot / "tokenizer"))
    assert model.files[-1].location == str(snapshot / "text_encoder/config.json")


def test_a_text_encoder_needs_no_stop_id(catalog, tmp_path):
    files = PIPELINE | {
        "tokenizer/tokenizer_config.json": {"eos_token": "a"},
        "text_encoder/config.json": {"model_type": "llama", "eos_token_id": 2},
    }
    catalog.ingest(write_files(tmp_path / "sd", files))
    assert not rows(catalog, "select message from findings where key = 'eos_token_id'")


@pytest.mark.parametrize(
    ("tokenizer", "model"),
    [
        ("components/tokenizer", "model"),
        ("components/processor", "pipeline"),
        ("tokenizer", "model"),
        ("data/tokenizer", "data/model"),
    ],
)
def test_mlflow(catalog, tmp_path, tokenizer, model):
    files = {f"{tokenizer}/tokenizer.json": TOKENIZER, f"{model}/config.json": {"vocab_size": 4}}
    catalog.ingest(write_files(tmp_path / "run", files | {"MLmodel": "flavors: {}"}))
    assert rows(catalog, ROWS) == [(tokenizer, 4)]


@pytest.mark.parametrize(("tokenizer", "model"), [("", ""), ("tokenizer/", "text_encoder/")])
def test_a_safetensors_model_in_ollama(catalog, tmp_path, tokenizer, model):
    layers = [
        ("json", "model_index.json", {}),
        ("json", "draft/tokenizer.json", saved(["x"])["tokenizer.json"]),
        ("json", f"{tokenizer}tokenizer.json", TOKENIZER),
        ("json", f"{model}config.json", {"model_type": "qwen3"}),
        ("tensor", f"{model}model.norm.weight", b"never opened"),
        ("tensor", f"{model}wte.weight", safetensors({"wte.weight": (8, 2)})),
    ]
    files, manifest = {}, []
    for kind, name, content in layers:
        digest = hashlib.sha256(as_bytes(content)).hexdigest()
        files[f"blobs/sha256-{digest}"] = as_bytes(content)
        media_type = f"application/vnd.ollama.image.{kind}"
        manifest.append({"mediaType": media_type, "digest": f"sha256:{digest}", "name": name})
    files["manifests/registry.ollama.ai/library/m/mlx"] = json.dumps({"layers": manifest})
    for _ in range(2):
        catalog.ingest(write_files(tmp_path / "store", files), prune=True)
    facts = "select name, model_type, embedding_rows from models"
    assert rows(catalog, facts) == [("m:mlx", "qwen3", 8)]
    assert rows(catalog, "select id from tokens where token = 'c'") == [(2,)]
    assert not rows(catalog, "select name from files where problem is not null")


@pytest.mark.parametrize(
    ("values", "what"),
    [
        ({"general.type": "mmproj"}, "projector"),
        ({"general.architecture": "clip"}, "projector"),
        ({"general.type": "adapter", "general.architecture": "llama"}, "LoRA adapter"),
        ({"general.type": "imatrix"}, "importance matrix"),
        ({"general.architecture": "controlvector"}, "control vector"),
    ],
)
def test_a_gguf_file_that_is_no_model(catalog, tmp_path, values, what):
    folder = write_files(tmp_path / "m", {"x.gguf": gguf(values), "m.gguf": gguf(GGUF_VALUES)})
    assert not catalog.ingest(folder).problems
    assert rows(catalog, "select name from models") == [("m",)]
    with pytest.raises(SourceError, match=what):
        catalog.check(str(folder / "x.gguf"))


def test_a_gguf_file_that_is_no_model_is_forgotten_only_if_no_tokens_are_lost(catalog, tmp_path):
    files = {"empty.gguf": gguf({"general.architecture": "x"}), "whole.gguf": gguf(GGUF_VALUES)}
    assert catalog.ingest(write_files(tmp_path / "m", files)).models == 2
    write_files(tmp_path / "m", dict.fromkeys(files, gguf({"general.type": "mmproj"})))
    report = catalog.ingest(tmp_path / "m")
    assert (report.removed, report.stale, report.models) == (1, 1, 1)
    assert catalog.show("empty@{1}").path == str(tmp_path / "m/empty.gguf")
