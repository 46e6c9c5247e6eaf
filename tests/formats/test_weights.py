"""The headers of safetensors and GGUF files."""

import io
import struct

import pytest

from catalog.core import limits
from catalog.core.candidate import SourceFile
from catalog.formats.read import read_file
from tests.builders import safetensors
from tests.formats.samples import GGUF_VALUES, CountingCache, document, gguf, problem

TABLES = [
    "model.embed_tokens.weight",
    "transformer.wte.weight",
    "bert.embeddings.word_embeddings.weight",
    "shared.weight",
    "backbone.embeddings.weight",
    "lm_head.weight",
    "base_model.model.model.embed_tokens.modules_to_save.default.weight",
    "base_model.model.lm_head.base_layer.weight",
]
DECOYS = [
    "transformer.wpe.weight",
    "bert.embeddings.token_type_embeddings.weight",
    "vision.patch_embedding.weight",
    "mlp.gate_shared.weight",
    "lm_head.dense.weight",
    "base_model.model.lm_head.lora_A.weight",
]


class HugeFile(io.BytesIO):
    """A header followed by 100 GB of zeros."""

    size = 100 * 10**9

    def __init__(self, header):
        super().__init__(header)
        self.reads = []

    def read(self, size):
        self.reads.append(size)
        return super().read(size).ljust(size, b"\0")

    def read_as(self, name):
        return read_file(SourceFile(name, name, name, self.size), self, CountingCache())


def test_only_token_tables_are_kept():
    weights = document("model.safetensors", safetensors(dict.fromkeys(TABLES + DECOYS, (9, 4))))
    assert weights.shapes == dict.fromkeys(TABLES, (9, 4))


def test_an_index_names_the_shards_with_token_tables():
    weight_map = dict.fromkeys(DECOYS, "b") | dict.fromkeys(TABLES, "a")
    assert document("model.safetensors.index.json", {"weight_map": weight_map}).shards == ("a",)


@pytest.mark.parametrize("length", [0x0280, 0x088B1F])
def test_a_header_length_that_looks_like_a_pickle_or_gzip_is_a_length(length):
    header = safetensors({"wte.weight": (9, 4)})[8:].ljust(length)
    assert document("a.safetensors", struct.pack("<Q", length) + header).shapes


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("a.safetensors", safetensors({"wte.weight": (9, 4)})),
        ("a.safetensors", safetensors({f"{n}.wte.weight": (9, 4) for n in range(3000)})),
        ("a.gguf", gguf({"tokenizer.ggml.tokens": [f"{n}" for n in range(100_000)]})),
    ],
    ids=["short", "long", "gguf"],
)
def test_a_huge_file_costs_a_few_reads_of_its_header(name, header):
    stream = HugeFile(header)
    file = stream.read_as(name)
    assert (file.problem, file.sha256, file.size) == (None, None, stream.size)
    assert len(stream.reads) <= 4
    assert sum(stream.reads) <= max(4 * len(header), limits.SNIFF_BYTES)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("version", [2, 3])
def test_gguf_in_either_version_and_byte_order(order, version):
    shapes = {"token_embd.weight": (8, 4), "blk.0.attn_output.weight": (4, 4)}
    read = document("a.gguf", gguf(GGUF_VALUES, shapes, order, version))
    assert read.vocabulary.tokens == GGUF_VALUES["tokenizer.ggml.tokens"]
    assert (read.control_ids, read.user_defined_ids, read.unused_ids) == ((0,), (1,), (5,))
    assert read.shapes == {"token_embd.weight": (8, 4)}
    assert read.templates == {"default": "{{ a }}", "tools": "{{ b }}"}
    long = ("tokens", "token_type", "scores", "merges")
    assert read.values == {key: v for key, v in GGUF_VALUES.items() if not key.endswith(long)}


@pytest.mark.parametrize("byte_order", ["LITTLE", "BIG"])
def test_a_file_from_the_gguf_library_is_read(tmp_path, byte_order):
    library, numpy = pytest.importorskip("gguf"), pytest.importorskip("numpy")
    path = tmp_path / "a.gguf"
    writer = library.GGUFWriter(path, "llama", endianess=library.GGUFEndian[byte_order])
    writer.add_token_list(["<s>", "é"])
    writer.add_token_types([3, 1])
    writer.add_eos_token_id(1)
    writer.add_tensor("token_embd.weight", numpy.zeros((3, 8), "float32"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    read = document("a.gguf", path.read_bytes())
    assert (read.vocabulary.tokens, read.control_ids) == (["<s>", "é"], (0,))
    assert (read.values["tokenizer.ggml.eos_token_id"], *read.shapes.values()) == (1, (3, 8))


def test_a_later_part_of_a_split_file_has_shapes_and_no_vocabulary():
    part = document("a-00002-of-00002.gguf", gguf({"split.no": 1}, {"token_embd.weight": (8, 4)}))
    assert (part.vocabulary, part.shapes) == (None, {"token_embd.weight": (8, 4)})


def test_repeated_tokens_and_bytes_that_are_not_text():
    read = document("a.gguf", gguf({"tokenizer.ggml.tokens": ["a", b"\xe2", b"\xe3", "a"]}))
    assert read.vocabulary.id_by_token == {"\\xe2": 1, "\\xe3": 2, "a": 3}
    assert read.repairs == ("bytes that are not UTF-8 written as \\xNN",)


def test_nested_arrays_are_kept_and_long_ones_are_counted():
    read = document("a.gguf", gguf({"nested": [[1], ["a"]], "long": [0] * 5000}))
    assert read.values == {"nested": [[1], ["a"]], "long": "an array of 5,000 items"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (gguf({}, version=1), "GGUF version 1, and only 2 and 3 are read"),
        (b"ggml" + bytes(30), "not a GGUF file"),
        (gguf({"tokenizer.ggml.tokens": [1]}), "tokens: expected an array of text"),
        (gguf({"tokenizer.chat_template": 1}), "chat_template: expected text"),
        (gguf({"a": ""})[:-8] + struct.pack("<Q", 2**63), "runs past the end of the file"),
        (gguf({"a": ["", ""]})[:-16] + b"\xff" * 16, "runs past the end of the file"),
        (gguf({"a": 1})[:-8] + struct.pack("<II", 77, 0), "unknown value type 77"),
        (gguf({}, {"token_embd.weight": (2**63, 4)}), "cannot be true"),
    ],
)
def test_a_gguf_that_lies_is_refused(data, message):
    assert message in problem("a.gguf", data)
