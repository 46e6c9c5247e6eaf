"""One ingest meets every kind of file that could cost more than itself."""

import json
import os
import struct

import pytest

from catalog.core import limits
from tests.builders import ROLES, added_token, rows, tokenizer_json, write_files, write_model
from tests.faults.injected import limit_memory_and_time
from tests.faults.inspection import contents, query

HUGE = 100 * 10**9
# Each is a file to put in a sound model: its name, its start, its size if larger, and the refusal.
PAST_A_LIMIT = {
    "size": ("generation_config.json", "{", HUGE, "limit of 256 MB"),
    "depth": ("config.json", '{"a": ' + "[" * 10**6, 0, "limit of 100 levels"),
    "digits": ("config.json", '{"a": ' + "9" * 10**6 + "}", 0, "limit of 4,300 digits"),
    "tokens": ("vocab.txt", "a\n" * (limits.TOKEN_COUNT + 1), 0, "limit of 2,000,000"),
    "id": ("added_tokens.json", '{"<a>": 4294967296}', 0, "4,294,967,295"),
    "header": ("model.safetensors", struct.pack("<Q", HUGE // 2) + b"{", HUGE, "limit of 100 MB"),
}
SPECIAL_FILES = {
    "a named pipe": os.mkfifo,
    "a device": lambda path: path.symlink_to("/dev/zero"),
    "a directory": os.mkdir,
    "dangling symbolic link": lambda path: path.symlink_to("nowhere"),
}
ODD_VALUES = [r'"\ud800"', r'"a\u0000b"', "1e999", "NaN", "-1", str(2**63), str(-(2**63) - 1)]
ODD_VALUES += [str(2**63 - 1), str(2**64), "9" * 400, "1e19", f'"{2**63}"']


def test_files_past_a_limit_and_special_files_cost_only_themselves(run, db, models):
    expected = {}
    for case, (name, start, size, refusal) in PAST_A_LIMIT.items():
        write_files(write_model(models / case), {name: start})
        if size:
            os.truncate(models / case / name, size)
        expected[case, name] = refusal
    for case, make in SPECIAL_FILES.items():
        make(write_model(models / case) / "special_tokens_map.json")
        expected[case, "special_tokens_map.json"] = case
    os.mkfifo(models / "pipe.json")

    ended = run("ingest", models, "--jobs", 2, fault=(limit_memory_and_time, 1_500_000_000, 60))
    assert ended.status == 1
    broken = query(db, "select model, name, problem from files where problem is not null")
    assert {(model, name) for model, name, _ in broken} == expected.keys()
    for model, name, problem in broken:
        assert expected[model, name] in problem
    assert query(db, "select pad_id from models") == [(3,)] * len(expected)


def files_with_a_hole():
    """Each has "@" where an odd value goes. It is added to, or replaces one of, a sound model's."""
    for key in "pad_token", "model_max_length", "chat_template", "tokenizer_class", "other":
        yield "tokenizer_config.json", {**ROLES, key: "@"}
    yield "tokenizer_config.json", {**ROLES, "additional_special_tokens": ["@"]}
    yield "tokenizer_config.json", {**ROLES, "added_tokens_decoder": {"@": added_token("<a>")}}
    yield "tokenizer_config.json", {**ROLES, "added_tokens_decoder": {"9": added_token("@")}}
    yield "tokenizer_config.json", {**ROLES, "@": {"@": ["@"]}}
    yield "special_tokens_map.json", {"mask_token": "@"}
    yield "added_tokens.json", {"<a>": "@"}
    yield "added_tokens.json", {"@": 9}
    for key in "vocab_size", "pad_token_id", "max_position_embeddings", "model_type":
        yield "config.json", {key: "@"}
    yield "generation_config.json", {"eos_token_id": [2, "@"]}
    yield "adapter_config.json", {"base_model_name_or_path": "@"}
    yield "tokenizer.json", tokenizer_json(["a", "@"], merges=())
    yield "tokenizer.json", tokenizer_json(merges=["@"])
    yield "tokenizer.json", {**tokenizer_json(), "model": {"type": "BPE", "vocab": {"a": "@"}}}
    yield "tokenizer.json", tokenizer_json(added_tokens=[{"id": "@", **added_token("<a>")}])
    yield "tokenizer.json", tokenizer_json(truncation={"max_length": "@"}, padding={"pad_id": "@"})
    yield "model.safetensors", {"model.embed_tokens.weight": {"dtype": "F32", "shape": ["@", 8]}}


@pytest.mark.parametrize("value", ODD_VALUES, ids=lambda value: value[:24])
def test_an_odd_value_costs_at_most_its_file(catalog, db, models, value):
    odd_files = {}
    for number, (name, content) in enumerate(files_with_a_hole()):
        data = json.dumps(content).replace('"@"', value).encode()
        if name.endswith(".safetensors"):
            data = struct.pack("<Q", len(data)) + data
        write_files(write_model(models / str(number)), {name: data})
        odd_files[str(number)] = name

    report = catalog.ingest(models)
    assert [problem for problem in report.problems if problem.model is None] == []
    assert contents(db).keys() == odd_files.keys()
    broken = rows(catalog, "select model, name from files where problem is not null")
    assert set(broken) <= odd_files.items()
