"""A file that cannot be read is refused with its cause and place."""

import gzip
import hashlib
import io

import pytest

from catalog.core.candidate import SourceFile
from catalog.formats.read import read_file, unreadable_file
from tests.builders import lfs_pointer
from tests.formats.samples import (
    BINARY_FILES,
    FILES,
    JSON_FILES,
    TEXTS,
    CountingCache,
    problem,
    read,
    tekken,
)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_lfs_pointer_says_what_to_run(name, line_end):
    file = read(name, lfs_pointer().replace("\n", line_end))
    assert (file.problem, file.problem_kind) == ("Git LFS pointer: run git lfs pull", "lfs-pointer")


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('\n<!DOCTYPE html>\n<html><script>\n{"a": 1}\n</script>', "saved HTML page"),
        ("Entry not found", "server's error message (Entry not found)"),
        ("404: Not Found", "server's error message"),
        ('{"error":"Invalid username or password."}', "server's error message"),
        ("../../blobs/0a1b2c", "link saved as text"),
        (gzip.compress(b"{}", mtime=0), "compressed with gzip"),
        (bytes(600), "zero bytes"),
    ],
)
def test_something_else_under_a_good_name_is_named(name, content, cause):
    assert cause in problem(name, content)


@pytest.mark.parametrize(
    "name", [n for n in FILES if n not in ("merges.txt", "chat_template.jinja")]
)
def test_an_empty_file_is_called_empty(name):
    assert problem(name, b"") == "the file is empty"


@pytest.mark.parametrize("name", [*JSON_FILES, *BINARY_FILES])
def test_a_file_cut_at_any_byte_is_called_cut_off(name):
    data = FILES[name].rstrip(b"\n")
    for length in range(4, len(data), 1 + len(data) // 400):
        assert "cut off" in problem(name, data[:length]), length


@pytest.mark.parametrize("name", TEXTS)
def test_a_legacy_code_page_and_a_merge_conflict_are_placed(name):
    first, rest = FILES[name].split(b"\n", 1)
    assert problem(name, first + b'\n"\xe9"' + rest).startswith(
        "line 2, column 2: byte 0xE9 is not"
    )
    conflict = first + b"\n<<<<<<< HEAD\n=======\n>>>>>>> main\n" + rest
    assert problem(name, conflict) == "line 2, column 1: an unresolved merge conflict"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1}\n {"a": 2}', "line 2, column 2: a second JSON document"),
        ('{"a": 1}{"a": 2}', "line 1, column 9: a second JSON document"),
        ('```\n{"a": 1}\n```\nor\n```\n{"a": 2}\n```', "line 6, column 1: a second JSON document"),
        ('{"a": {}},\n"b": 2}', "line 1, column 10: more JSON after the closing brace"),
        ('"a": [\n{"b": 1}\n]}', "line 1, column 4: the JSON's opening brace is missing"),
        ('[\n{"a": 1}\n', "line 2, column 9: the file is cut off"),
        ('Title\r\n| { |\r\n| /* c */ "é": 1 "b": 2 |\r\n| } |', "line 3, column 18: not valid"),
        ("{'a': 1}", "line 1, column 2: not valid JSON: ' where JSON needs a straight double"),
        ("{\n “a”: 1}", "line 2, column 2: not valid JSON: “ where"),
        ('{"a": 1,\n...\n}', "line 2, column 1: not valid JSON: an ellipsis"),
        ('{"a": "C:\\models"}', "line 1, column 10: not valid JSON: a backslash"),
        ('{"a": "b\nc"}', "line 1, column 9: not valid JSON: a line break"),
        ('{"a": "\\ud83d\\ude00\\\\ud800",\n"b": "\\ud800"}', "line 2, column 7: half of a surr"),
        ("[1]", "the file holds a list, where a JSON object belongs"),
        ("null", "the file holds null, where a JSON object belongs"),
        ("just some words", "line 1, column 1: not valid JSON"),
    ],
)
@pytest.mark.parametrize("name", ["config.json", "vocab.json"])
def test_ambiguous_json_is_placed_in_the_original_file(name, text, message):
    assert problem(name, text).startswith(message)


@pytest.mark.parametrize("token", [b"\xe9", b"\\ud800", b"\xed\xa0\x80"])
@pytest.mark.parametrize(
    "template",
    [
        b'{"model": {"vocab": {"%s": 0}}}',
        b'{"model": {"vocab": [["%s", 0]]}}',
        b'{"model": {"vocab": {}, "merges": [["a", "%s"]]}}',
        b'{"model": {"vocab": {}}, "normalizer": "%s"}',
        b'{"%s": 1, "model": {"vocab": {}}}',
    ],
)
def test_text_that_is_not_unicode_is_found_in_any_part_of_a_tokenizer_json(template, token):
    assert problem("tokenizer.json", template % token).startswith("line 1, column ")


CONFIG = "tokenizer_config.json"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (CONFIG, {"added_tokens_decoder": None}, "added_tokens_decoder: expected an object"),
        (CONFIG, {"added_tokens_decoder": {"x": {}}}, "added_tokens_decoder.x: expected an id"),
        (CONFIG, {"added_tokens_decoder": {"-1": {"content": "a"}}}, "decoder.-1: expected an id"),
        (CONFIG, {"added_tokens_decoder": {"1": 5}}, "decoder.1: expected a token, found 5"),
        (CONFIG, {"added_tokens_decoder": {"1": {}}}, "decoder.1.content: expected text"),
        (CONFIG, {"pad_token": 0}, "pad_token: expected a token, found 0"),
        (CONFIG, {"eos_token": {"content": "a", "lstrip": 2}}, "eos_token.lstrip: expected true"),
        (CONFIG, {"additional_special_tokens": "a"}, "tokens: expected a list, found the text a"),
        (CONFIG, {"extra_special_tokens": [None]}, "extra_special_tokens[0]: expected a token"),
        (CONFIG, {"chat_template": [{"name": "a"}]}, "chat_template[0].template: expected text"),
        ("added_tokens.json", {"\x1b[0m": True}, '"\\x1b[0m": expected an id'),
        ("added_tokens.json", '{"<a>": NaN}', "4,294,967,295, found NaN"),
        ("vocab.json", {"a": 1.5}, "a: expected an id"),
        ("tokenizer.json", [], "the file holds a list"),
        ("tokenizer.json", {}, "model: the key is missing"),
        ("tokenizer.json", {"model": 5}, "model: expected an object, found 5"),
        ("tokenizer.json", {"model": {}}, "model.vocab: expected an object or a list"),
        ("tokenizer.json", {"model": {"vocab": [["a", 0], []]}}, "model.vocab[1]: expected a"),
        ("tokenizer.json", {"model": {"vocab": {}, "merges": [["a"]]}}, "model.merges[0]: exp"),
        ("tokenizer.json", {"model": {"vocab": {}, "type": "New"}}, "model.type: expected BPE"),
        ("tokenizer.json", {"added_tokens": [{}], "model": {"vocab": {}}}, "added_tokens[0].id:"),
        ("tekken.json", tekken([], 5, 3, version="v11"), "special_tokens: expected a list"),
        ("model.safetensors.index.json", {}, "weight_map: expected an object"),
        ("merges.txt", "```\n#version: 0.2\na b\nc\n```", "line 4: expected two tokens, found c"),
        ("a.tiktoken", "IQ== 0\nI", "line 2: expected a token in base64 and its rank"),
        ("a.tiktoken", "IQ== 0\nIg== -1", "line 2: expected a rank from 0"),
    ],
)
def test_a_wrong_shape_names_its_key(name, content, message):
    assert message in problem(name, content)


def test_a_broken_file_still_has_its_hash():
    assert read("vocab.json", b"{").sha256 == hashlib.sha256(b"{").hexdigest()


def test_a_failing_stream_is_the_callers_to_handle():
    class Failing(io.BytesIO):
        def read(self, size=-1):
            raise OSError("gone")

    with pytest.raises(OSError, match="gone"):
        read_file(SourceFile("a", "vocab.json", "a", 5), Failing(), CountingCache())


@pytest.mark.parametrize(
    ("usual_name", "kind"),
    [
        (None, "tokenizer_config"),
        ("tokenizer.4.0.0.json", "tokenizer_json"),
        ("tokenizer.model.v3", "sentencepiece"),
        ("target_vocab.json", "vocab_json"),
        ("bpe.codes", "merges"),
        ("adapter_model.safetensors.index.json", "safetensors_index"),
    ],
)
def test_a_file_that_cannot_be_opened_has_the_kind_of_its_name(usual_name, kind):
    file = unreadable_file(SourceFile("a", usual_name, "a", 5), "Permission denied")
    assert (file.kind, file.problem, file.problem_kind) == (kind, "Permission denied", "unreadable")
