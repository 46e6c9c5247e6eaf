"""Roles, special tokens and added tokens of GGUF files, with llama.cpp as the referee."""

import tarfile

import pytest

from catalog import Catalog
from catalog.loaders.llama_cpp import special
from catalog.loaders.llama_cpp.kinds import PRE_TOKENIZERS, RECENT_PRE_TOKENIZERS
from tests.loaders.llama_cpp.files import NORMAL, SOUND, USER_DEFINED, appended, write
from tests.loaders.llama_cpp.referee import encode, needs_llama_cpp

GPT2, LLAMA = SOUND["gpt2"], SOUND["llama"]
NO_IDS = {"bos_token_id": None, "eos_token_id": None, "unknown_token_id": None}
KNOWN_BY_TEXT = [
    text
    for text in (*special.STOP_TEXTS, *special.USER_DEFINED_TEXTS)
    if text not in (*special.RECENT_TEXTS, *GPT2["tokens"])
]


def plain(*tokens):
    return appended(GPT2, dict.fromkeys(tokens, NORMAL))


FILES = {
    **SOUND,
    "default ids of gpt2": GPT2 | NO_IDS,
    "default ids of llama": LLAMA | NO_IDS,
    "no default bos": GPT2 | NO_IDS | {"pre": "glm4"},
    "an id out of range": LLAMA | {"eos_token_id": 999, "padding_token_id": 999},
    "an old key": GPT2 | {"fim_pre_token_id": 5, "prefix_token_id": 6},
    "a role on a plain token": GPT2 | {"padding_token_id": 70},
    "bos off": LLAMA | {"add_bos_token": False},
    "eos on": LLAMA | {"add_eos_token": True},
    "bos off in gemma4": SOUND["gemma4"] | {"add_bos_token": False},
    "sep off in bert": SOUND["bert"] | {"add_sep_token": False},
    "fill in the middle": plain("<fim_prefix>", "<SUF>", "<|middle|>", "<PAD>", "<|file_sep|>"),
    "a role with an id is not looked for": plain("<fim_prefix>") | {"fim_pre_token_id": 0},
    "a user-defined stop": appended(GPT2, {"<|eom_id|>": USER_DEFINED}),
    "end as a stop": plain("<|end|>", "<|call|>", "</s>"),
    "every text": plain(*KNOWN_BY_TEXT),
}


class Stored:
    def __init__(self, path, tmp_path):
        with Catalog(tmp_path / "catalog.db") as catalog:
            catalog.ingest(path, jobs=1)

            def rows(query):
                return [tuple(row) for row in catalog.sql(query)]

            self.role_ids = dict(rows("select role, id from roles where status != 'none'"))
            self.added = rows("select id, token, special from tokens where added")
            [(self.adds_bos, self.adds_eos)] = rows("select adds_bos, adds_eos from model")


def assert_agrees_with_llama_cpp(path, tmp_path):
    stored, answer = Stored(path, tmp_path), encode(path, "")
    stored.role_ids.pop("cls", None)
    assert stored.role_ids.keys() == answer.role_ids.keys()
    known = {role: i for role, i in stored.role_ids.items() if i is not None}
    assert known.items() <= answer.role_ids.items()
    assert stored.role_ids.keys() - known.keys() <= {"eot"}
    assert len(stored.added) == answer.special_count
    assert bool(stored.adds_bos) == bool(answer.ids)
    if stored.adds_bos:
        last = [known["eos"]] if stored.adds_eos else [known["sep"]] if "sep" in known else []
        assert answer.ids == [known["bos"], *last]
    return stored


@needs_llama_cpp
@pytest.mark.parametrize("name", FILES)
def test_generated_files_agree_with_llama_cpp(name, tmp_path):
    path = write(tmp_path / "model.gguf", FILES[name])
    added = assert_agrees_with_llama_cpp(path, tmp_path).added
    text = "".join(token for _, token, _ in added)
    assert encode(path, text, "--no-bos").ids == [i for i, _, _ in added]
    # These kinds find a whole token in a text, whatever its type.
    if FILES[name]["model"] not in ("rwkv", "plamo2"):
        unparsed = set(encode(path, text, "--no-bos", "--no-parse-special").ids)
        unk = FILES[name].get("unknown_token_id")
        assert all((i in unparsed) != is_special for i, _, is_special in added if i != unk)


@needs_llama_cpp
def test_real_vocabularies_agree_with_llama_cpp(shared, tmp_path, tmp_path_factory):
    paths = []
    with tarfile.open(shared / "models.tar.xz", "r|xz") as archive:
        for member in archive:
            if member.name.endswith(".gguf"):
                paths.append(tmp_path / f"{len(paths)}.gguf")
                paths[-1].write_bytes(archive.extractfile(member).read())
    assert paths
    for path in paths:
        assert_agrees_with_llama_cpp(path, tmp_path_factory.mktemp("real"))


@needs_llama_cpp
def test_each_pre_tokenizer_adds_bos_as_in_llama_cpp(tmp_path):
    names = sorted(PRE_TOKENIZERS.keys() - RECENT_PRE_TOKENIZERS)
    paths = [write(tmp_path / f"{name}.gguf", GPT2 | {"pre": name}) for name in names]
    with Catalog(tmp_path / "catalog.db") as catalog:
        catalog.ingest(*paths, jobs=1)
        adds = {row["name"]: row["adds_bos"] for row in catalog.sql("select * from model")}
    assert {path.stem: len(encode(path, "").ids) for path in paths} == adds


def test_of_several_tokens_that_could_end_a_turn_none_is_guessed(tmp_path):
    stored = Stored(write(tmp_path / "model.gguf", GPT2), tmp_path)
    assert stored.role_ids["eot"] is None


def test_an_unknown_kind_has_no_defaults(tmp_path):
    stored = Stored(write(tmp_path / "model.gguf", LLAMA | NO_IDS | {"model": "newer"}), tmp_path)
    assert (stored.role_ids["eos"], stored.adds_bos) == (None, None)
