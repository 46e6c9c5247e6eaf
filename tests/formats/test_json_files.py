"""What the configs, tokenizer.json and tekken.json say."""

import json

import pytest

from catalog.core.documents import WrittenToken
from tests.builders import tokenizer_json
from tests.formats.samples import FILES, CountingCache, document, tekken


def test_a_tokenizer_config_gives_tokens_roles_and_templates_as_written():
    written = {
        "added_tokens_decoder": {"7": {"content": "<b>", "special": 1}, "2": "<a>"},
        "pad_token": {"content": "<a>", "lstrip": "true"},
        "bos_token": None,
        "add_bos_token": True,
        "image_token": "<image>",
        "extra_special_tokens": {"audio_token": "<audio>"},
        "additional_special_tokens": ["<b>", {"content": "<c>", "rstrip": False}],
        "chat_template": [{"name": "tools", "template": "{{ a }}"}],
    }
    config = document("tokenizer_config.json", written)
    assert config.added_tokens == (WrittenToken("<b>", 7, special=True), WrittenToken("<a>", 2))
    assert list(config.roles.items()) == [
        ("pad", WrittenToken("<a>", lstrip=True)),
        ("bos", None),
        ("image", WrittenToken("<image>")),
    ]
    assert config.named_extras == {"audio": WrittenToken("<audio>")}
    assert config.additional == (WrittenToken("<b>"), WrittenToken("<c>", rstrip=False))
    assert config.templates == {"tools": "{{ a }}"}
    assert config.repairs == ("added tokens without whole flags", "flags as numbers or strings")
    del written["added_tokens_decoder"]
    assert config.values == written


def test_an_empty_list_is_distinguished_from_an_absent_one():
    absent = document("tokenizer_config.json", {})
    empty = document(
        "tokenizer_config.json", {"added_tokens_decoder": {}, "extra_special_tokens": []}
    )
    assert (absent.added_tokens, absent.extra_list) == (None, None)
    assert (empty.added_tokens, empty.extra_list) == ((), ())


@pytest.mark.parametrize(
    ("model", "algorithm"),
    [
        ({"vocab": {"a": 0}, "merges": []}, "BPE"),
        ({"vocab": {"a": 0}, "merges": {}}, "BPE"),
        ({"vocab": {"a": 0}, "max_input_chars_per_word": 100}, "WordPiece"),
        ({"vocab": {"a": 0}}, "WordLevel"),
        ({"vocab": [["a", -1.0]]}, "Unigram"),
        ({"vocab": {"a": 0}, "type": "WordPiece"}, "WordPiece"),
    ],
)
def test_the_algorithm_is_inferred_where_no_type_is_written(model, algorithm):
    read = document("tokenizer.json", {"model": model})
    assert (read.algorithm, read.vocabulary.id_by_token) == (algorithm, {"a": 0})


def test_a_tokenizer_json_keeps_every_key_but_its_long_lists():
    written = tokenizer_json(added=["<x>"], role_to_token={"eos_token": "</s>"}, version="2.0")
    read = document("tokenizer.json", written)
    assert read.added_tokens == (WrittenToken("<x>", 9, True, False, False, False, False),)
    assert (read.roles, read.merges.rules()) == ({"eos": "</s>"}, ["a b"])
    del written["added_tokens"]
    assert read.values == written | {"model": {"type": "BPE"}}


@pytest.mark.parametrize(
    "text",
    [
        '{"model": MODEL, "decoder": {"type": "Fuse"}}',
        '{"decoder": {"model": {"vocab": {"decoy": 0}}}, "model": MODEL}',
        '{"model" : MODEL, "a\\"model": {"vocab": {"decoy": 0}}}',
        '{"model": {"vocab": {"decoy": 0}}, "model": MODEL}',
    ],
)
def test_the_model_is_found_wherever_it_stands(text):
    read = document("tokenizer.json", text.replace("MODEL", '{"vocab": {"model": 0}}'))
    assert read.vocabulary.tokens == ["model"]


def test_fine_tunes_of_one_base_decode_its_vocabulary_once():
    cache = CountingCache()
    for added in ("<x>", "<y>"):
        read = document("tokenizer.json", tokenizer_json(added=[added]), cache)
        assert read.added_tokens[0].content == added
    document("tokenizer.json", tokenizer_json(written_after_the_model={}), cache)
    marked = "\ufeff" + json.dumps(tokenizer_json(), indent=2, ensure_ascii=False)
    document("tokenizer.json", marked, cache)
    assert cache.decodes == 1


def test_a_map_of_ids_in_two_files_is_decoded_once():
    cache, saved = CountingCache(), tokenizer_json()
    alone = document("vocab.json", json.dumps(saved["model"]["vocab"], ensure_ascii=False), cache)
    assert document("tokenizer.json", saved, cache).vocabulary == alone.vocabulary
    assert [label for label, *_ in cache.kept].count("id map") == 1


@pytest.mark.parametrize(
    "name",
    [
        "vocab.json",
        "vocab.txt",
        "merges.txt",
        "tekken.json",
        "qwen.tiktoken",
        "tokenizer.model",
        "model.gguf",
    ],
)
def test_a_vocabulary_seen_before_reads_the_same_without_decoding(name):
    cache = CountingCache()
    assert document(name, FILES[name], cache) == document(name, FILES[name], cache)
    assert cache.decodes == 1


def test_a_vocab_json_may_be_nested_by_language():
    read = document("vocab.json", {"eng": {"a": 0}, "fra": {"é": 3}})
    assert read.vocabulary is None
    assert read.by_language["fra"].id_by_token == {"é": 3}


def test_tekken_reserves_its_first_ids_and_is_cut_to_its_size():
    special = [{"rank": 1, "token_str": "<s>", "is_control": True}]
    read = document("tekken.json", tekken([b" a", b"\xff", b"cut"], 4, 2, special_tokens=special))
    assert read.vocabulary.id_by_token == {"<SPECIAL_0>": 0, "<s>": 1, "Ġa": 2, "ÿ": 3}
    assert read.special_tokens[1] == WrittenToken("<s>", 1, special=True)
    assert list(read.values) == ["config"]


def test_an_early_tekken_has_built_in_special_tokens():
    ids = document("tekken.json", tekken([b"a"], 22, 21, version="v3")).vocabulary.id_by_token
    assert [ids[token] for token in ("</s>", "<pad>", "<SPECIAL_20>", "a")] == [2, 11, 20, 21]


def test_tekken_files_that_differ_only_in_their_config_are_not_confused():
    cache = CountingCache()
    sizes = [
        document("tekken.json", tekken([b"a", b"b"], n, 1), cache).vocabulary.size for n in (2, 3)
    ]
    assert sizes == [2, 3]


@pytest.mark.parametrize(
    ("name", "templates"),
    [
        ("chat_template.jinja", {"default": "x"}),
        ("additional_chat_templates/rag.jinja", {"rag": "x"}),
    ],
)
def test_a_template_file_is_named_by_its_path(name, templates):
    assert document(name, "x").templates == templates
