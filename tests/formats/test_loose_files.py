"""A file under an unusual name is known by its content."""

import io
import json
import pickle

import pytest

from catalog.core import limits
from catalog.core.candidate import SourceFile
from catalog.formats.read import read_file
from catalog.formats.recognise import NotATokenizerFile
from tests.builders import lfs_pointer, tokenizer_json
from tests.formats.samples import FILES, CountingCache, as_bytes, read, tekken

MANY = [f"word{n}" for n in range(10_000)]
SPECIAL = [f"<|extra_{n}|>" for n in range(10_000)]


def numbered(tokens, start=0):
    return {token: n for n, token in enumerate(tokens, start)}


def model_first(tokenizer):
    return {"model": tokenizer.pop("model"), **tokenizer}


OURS = [
    ("tokenizer_config.json", {"model_max_length": 1024}),
    ("tokenizer_config.json", {"do_lower_case": False, "vocab_type": "spm"}),
    ("tokenizer_config.json", {"tokenizer_class": "T5Tokenizer", "unknown": 1, "other": 2}),
    ("tokenizer_config.json", {"do_lower_case": True, "unk_token": "[UNK]"}),
    ("tokenizer_config.json", {"additional_special_tokens": SPECIAL, "model_max_length": 8}),
    ("special_tokens_map.json", {"additional_special_tokens": SPECIAL}),
    ("special_tokens_map.json", {"eos_token": {"content": "</s>"}, "image_token": "<image>"}),
    ("added_tokens.json", {"covid": 30522, "mrna": 30523}),
    ("added_tokens.json", {"<unk>": 0, "<s>": 1, "</s>": 2, "<pad>": 32000}),
    ("added_tokens.json", {"<s>": 0, "</s>": 1}),
    ("added_tokens.json", numbered(SPECIAL, 50257)),
    ("vocab.json", numbered(["<pad>", "|", *"abcdefghijklmnopqrstuvwxyz"])),
    ("vocab.json", numbered(["<unk>", "model", "vocab", "version", "legacy", *MANY])),
    ("vocab.json", numbered(["!" * n for n in range(1, 400)] + [f"Ġ{word}" for word in MANY])),
    ("tokenizer.json", tokenizer_json(added=SPECIAL)),
    ("tokenizer.json", model_first(tokenizer_json(MANY))),
    ("tekken.json", tekken([word.encode() for word in MANY], 100, 3)),
    ("tokenizer.model", FILES["tokenizer.model"]),
    ("tiktoken.model", FILES["qwen.tiktoken"]),
    ("model.gguf", FILES["model.gguf"]),
    ("vocab.txt", "[PAD] \n[UNK] \n##a \n\n"),
]
CONFIG_EXAMPLE = '```json\n{"pad_token": "<pad>"}\n```\n'
NOT_OURS = {
    "labels": numbered(["O", "B-PER", "I-PER"]),
    "letter labels": numbered("ABCD"),
    "counts": {"train": 50_000, "test": 10_000},
    "metrics": {"loss": 0.3, "steps": 5000},
    "model config": {"model_type": "t5", "d_model": 8, "tokenizer_class": "T5Tokenizer"},
    "generation config": {"pad_token_id": 0, "eos_token_id": 2},
    "package": {"name": "app", "version": "1.0"},
    "service": {"version": "1.0", "model": {"name": "a"}},
    "training": {"model_max_length": 512, "epochs": 3, "seed": 1},
    "sentence transformer": {"max_seq_length": 256, "do_lower_case": False},
    "processor": {"image_token": "<image>", "processor_class": "LlavaProcessor"},
    "secrets": {"access_token": "abc", "refresh_token": "def"},
    "spellings": {"colour": "color", "model": "model"},
    "index": FILES["model.safetensors.index.json"],
    "merges": FILES["merges.txt"],
    "rows": [{"pad_token": "<pad>"}],
    "lines of json": '{"text": "a"}\n{"text": "b"}\n',
    "manual": "# Guide\n\nSome words.\n\n## Set-up\n\nWrite this:\n\n" + CONFIG_EXAMPLE,
    "word counts": "word 12\nmore 7\n",
    "word list": "apple\nbanana\n",
    "object": {},
    "nothing": "",
    "pointer": lfs_pointer(),
}


@pytest.mark.parametrize(("usual_name", "content"), OURS, ids=[name for name, _ in OURS])
def test_a_loose_file_reads_as_it_would_under_its_usual_name(usual_name, content):
    loose, usual = read(None, content), read(usual_name, content)
    assert (loose.usual_name, loose.kind, loose.problem) == (usual_name, usual.kind, None)
    assert loose.document == usual.document


@pytest.mark.parametrize("what", NOT_OURS)
def test_other_files_are_not_ours(what):
    with pytest.raises(NotATokenizerFile):
        read(None, NOT_OURS[what])


@pytest.mark.parametrize(
    "content", [numbered(MANY), {"data": MANY}, MANY, "\n".join(MANY)], ids=type
)
def test_a_large_unrelated_file_is_not_read_through(content):
    stream = io.BytesIO(as_bytes(content))
    with pytest.raises(NotATokenizerFile):
        read_file(SourceFile("a", None, "a", len(stream.getvalue())), stream, CountingCache())
    assert stream.tell() == limits.SNIFF_BYTES


@pytest.mark.parametrize(
    "name", ["tokenizer_config.json", "added_tokens.json", "tokenizer.json", "tokenizer.model"]
)
def test_a_loose_file_that_is_ours_but_cut_off_has_a_problem(name):
    file = read(None, FILES[name][: len(FILES[name]) // 2])
    assert (file.usual_name, "cut off" in file.problem) == (name, True)


def test_a_loose_map_of_tokens_with_one_bad_id_has_a_problem():
    assert read(None, {"<a>": 32000, "<b>": None}).problem.startswith("<b>: expected an id")


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("tokenizer.model", pickle.dumps({}), "a Python pickle"),
        ("vocab.json", b"PK\x03\x04", "a zip archive"),
        ("vocab.txt", "2 4\nthe 0.1 -0.2 0.3 0.4 \n", "a word2vec file"),
        ("words.model", b"2 1\nthe \x00\x00\x80\x3f", "a word2vec file"),
        ("xgboost.model", json.dumps({"learner": {}}), "neither a SentencePiece model nor"),
        ("classifier.model", lfs_pointer(), "neither a SentencePiece model nor"),
    ],
)
def test_a_name_that_other_programs_use_too_proves_nothing(name, content, reason):
    with pytest.raises(NotATokenizerFile, match=reason):
        read(name, content)


def test_the_shared_samples(shared):
    files = [read(None, path.read_bytes()) for path in sorted((shared / "samples").iterdir())]
    tokens = [getattr(f.document, "tokens", None) or f.document.added_tokens for f in files]
    assert list(map(len, tokens)) == [64, 134, 261, 128, 104]
    assert (tokens[2][0].content, files[2].document.repairs) == ("<|UNK|>", ("table pipes",))
