"""Weight files that a download or a save left unfinished."""

import json
import struct

import pytest

from tests.builders import lfs_pointer, write_files, write_model
from tests.loaders.llama_cpp.files import SOUND, write

EMBEDDING = "model.embed_tokens.weight"


def safetensors_with_data(name):
    tensor = {"dtype": "F32", "shape": [9, 2], "data_offsets": [0, 72]}
    header = json.dumps({"__metadata__": {"format": "pt"}, name: tensor}).encode()
    return struct.pack("<Q", len(header)) + header + bytes(72)


def reported(catalog, path):
    return [(f.rule, f.severity, f.file) for f in catalog.check(path) if f.severity != "info"]


@pytest.mark.parametrize("lost", [0, 1, 72])
def test_a_safetensors_file_that_is_cut_off(catalog, tmp_path, lost):
    whole = safetensors_with_data(EMBEDDING)
    write_files(write_model(tmp_path / "m"), {"model.safetensors": whole[: len(whole) - lost]})
    found = [("incomplete-weights", "warning", "model.safetensors")]
    assert reported(catalog, tmp_path / "m") == (found if lost else [])


def test_a_shard_without_the_embedding_is_looked_at_too(catalog, tmp_path):
    first, second = (f"model-0000{n}-of-00002.safetensors" for n in (1, 2))
    files = {
        "model.safetensors.index.json": {"weight_map": {EMBEDDING: first, "mlp.weight": second}},
        first: safetensors_with_data(EMBEDDING),
        second: safetensors_with_data("mlp.weight"),
    }
    folder = write_files(write_model(tmp_path / "m"), files)
    assert reported(catalog, folder) == []
    write_files(folder, {second: files[second][:-1]})
    assert reported(catalog, folder) == [("incomplete-weights", "warning", second)]


def test_a_gguf_file_needs_the_last_byte_of_every_type_of_tensor(catalog, tmp_path):
    gguf, numpy = pytest.importorskip("gguf"), pytest.importorskip("numpy")
    path = tmp_path / "m.gguf"
    # The library's size for Q8_1 is not ggml's, and no file holds that type.
    for kind in set(gguf.GGML_QUANT_SIZES) - {gguf.GGMLQuantizationType.Q8_1}:
        writer = gguf.GGUFWriter(path, "llama")
        data = numpy.zeros((32, gguf.GGML_QUANT_SIZES[kind][1]), numpy.uint8)
        writer.add_tensor("blk.0.weight", data, raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        finding = ("incomplete-weights", "error", "m.gguf")
        assert finding not in reported(catalog, path), kind
        path.write_bytes(path.read_bytes()[:-1])
        assert finding in reported(catalog, path), kind


def test_a_gguf_model_that_lacks_a_part(catalog, tmp_path):
    gguf, numpy = pytest.importorskip("gguf"), pytest.importorskip("numpy")
    writer = gguf.GGUFWriter(tmp_path / "m.gguf", "llama", split_max_tensors=1)
    for name in "ab":
        writer.add_tensor(name, numpy.zeros((8, 8), numpy.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    finding = ("incomplete-weights", "error", "m-00001-of-00002.gguf")
    assert finding not in reported(catalog, tmp_path)
    (tmp_path / "m-00002-of-00002.gguf").unlink()
    assert finding in reported(catalog, tmp_path)


def test_a_gguf_file_that_is_only_a_pointer_or_has_no_tokenizer(catalog, tmp_path):
    path = tmp_path / "m.gguf"
    path.write_text(lfs_pointer())
    assert reported(catalog, path) == [("lfs-pointer", "error", "m.gguf")]
    write(path, dict.fromkeys(SOUND["llama"]) | {"general.architecture": "llama"})
    assert reported(catalog, path) == [("gguf-unusable", "error", "m.gguf")]
