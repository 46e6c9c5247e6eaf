"""However a file was saved, it gives what the clean file gives, and the repair is recorded."""

import json
import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.builders import rows, write_files
from tests.formats.samples import JSON_FILES, LINE_FILES, TEXTS, CountingCache, document


def each_line(text, template):
    return "".join(template.format(line) + "\n" for line in text.split("\n")[:-1])


def first_key_twice(text):
    return text.replace("{\n", "{\n" + text.split("\n")[1].split(": ")[0] + ": 7,\n", 1)


ANY_TEXT = {
    "bom": ("byte order mark", lambda text: "\ufeff" + text),
    "utf-16": ("UTF-16", lambda text: text.encode("utf-16")),
    "utf-16-be": ("UTF-16", lambda text: ("\ufeff" + text).encode("utf-16-be")),
    "utf-16-le-bare": ("UTF-16", lambda text: text.encode("utf-16-le")),
    "utf-16-be-bare": ("UTF-16", lambda text: text.encode("utf-16-be")),
    "utf-32": ("UTF-32", lambda text: text.encode("utf-32")),
    "utf-32-be-bare": ("UTF-32", lambda text: text.encode("utf-32-be")),
    "crlf": ("CRLF line ends", lambda text: text.replace("\n", "\r\n")),
    "cr": ("CR line ends", lambda text: text.replace("\n", "\r")),
    "powershell": ("CRLF line ends", lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "fence": ("Markdown fence", lambda text: f"```text\n{text}```\n\n"),
    "nul": ("trailing NUL or Ctrl-Z", lambda text: text + "\0" * 9),
    "ctrl-z": ("trailing NUL or Ctrl-Z", lambda text: text + "\x1a"),
}
TABLES = {
    "pipes": ("table pipes", lambda text: each_line(text, "| {} |") + "|\n"),
    "ruled": ("table pipes", lambda text: each_line(text, "| {} |").replace("\n", "\n|---|\n", 1)),
}
JSON_ONLY = {
    "numbered-pipes": ("table pipes", lambda text: each_line(text, "| 12 | {} |")),
    "title": ("text above", lambda text: f'[org/model] "config" {{copy}}\n\n{text}'),
    "chat": ("text below", lambda text: f"Here it is:\n```json\n{text}```\nHope that helps.\n"),
    "line-comments": ("comments", lambda text: each_line(text, '{} // it\'s "x" {{')),
    "hash-comments": ("comments", lambda text: each_line(text, "{} # x")),
    "block-comments": ("comments", lambda text: "/*\n{ a }\n*/" + each_line(text, "/* , */{}")),
    "commas": ("trailing commas", lambda text: re.sub(r"(\n *[]}])", r",\1", text)),
    "comma-comment": ("trailing commas", lambda text: text[:-3] + ", // last\n}"),
    "nbsp": ("non-breaking spaces", lambda text: re.sub(r"(?m)^ +", "\xa0\xa0", text)),
    "duplicate": ("duplicate key", first_key_twice),
    "duplicate-fenced": ("duplicate key", lambda text: f"```\n{first_key_twice(text)}```"),
}
FORMS = ANY_TEXT | TABLES | JSON_ONLY
CASES = [
    *((name, form) for name in TEXTS for form in ANY_TEXT),
    *((name, form) for name in TEXTS for form in TABLES if not name.endswith(".jinja")),
    *((name, form) for name in JSON_FILES for form in JSON_ONLY),
]
LOOSE = [*list(JSON_FILES)[:6], "vocab.txt", "qwen.tiktoken"]


@pytest.mark.parametrize(("name", "form"), CASES)
def test_a_saved_form_gives_the_clean_result(name, form):
    repair, save = FORMS[form]
    clean = document(name, TEXTS[name])
    assert clean.repairs == ()
    for usual_name in [name, None] if name in LOOSE else [name]:
        saved = document(usual_name, save(TEXTS[name]))
        assert repair in saved.repairs
        assert replace(saved, repairs=()) == clean


@pytest.mark.parametrize("name", [name for name in LINE_FILES if not name.endswith(".jinja")])
def test_the_name_of_the_file_above_its_lines_is_dropped(name):
    saved = document(name, f"**org/model/{name}:**\n\n```\n{TEXTS[name]}```")
    assert saved == replace(document(name, TEXTS[name]), repairs=("text above", "Markdown fence"))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text('"\\/*#|,}]{`\xa0\ufeff\r\n\0 aN')), st.sampled_from(sorted(FORMS)))
def test_no_repair_touches_the_text_of_a_string(tokens, form):
    values = {"name": "x", "tokens": [*tokens, ""]}
    text = json.dumps(values, indent=2, ensure_ascii=False) + "\n"
    assert document("config.json", FORMS[form][1](text)).values == values


@pytest.mark.parametrize(
    ("written", "repair"),
    [('"32000"', "numbers as strings"), ("32000.0", "whole numbers with a decimal point")],
)
@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("added_tokens.json", '{"<a>": ID}'),
        ("vocab.json", '{"en": {"a": ID}}'),
        ("tokenizer.json", '{"added_tokens": [], "model": {"vocab": {"a": ID}}}'),
        (
            "tokenizer.json",
            '{"added_tokens": [{"id": ID, "content": "a"}], "model": {"vocab": {}}}',
        ),
        ("tokenizer_config.json", '{"model_max_length": ID}'),
        ("config.json", '{"text_config": {"vocab_size": ID}, "revision": "7"}'),
        ("generation_config.json", '{"eos_token_id": [1, ID]}'),
    ],
)
def test_ids_and_sizes_typed_otherwise_are_integers(name, template, written, repair):
    clean = document(name, template.replace("ID", "32000"))
    saved = document(name, template.replace("ID", written))
    assert saved == replace(clean, repairs=(repair,))
    assert json.dumps(saved.values) == json.dumps(clean.values)


def test_numbers_outside_strict_json_become_floats_and_big_integers_stay_whole():
    text = '{"a": NaN, "b": [-Infinity, 1e999], "c": {"__float__": "Infinity"}, "d": %d}'
    config = document("config.json", text % 10**30)
    assert math.isnan(config.values["a"])
    assert [config.values[key] for key in "bcd"] == [[-math.inf, math.inf], math.inf, 10**30]
    assert config.repairs == ("NaN or Infinity",)


def test_a_unigram_score_may_be_infinite():
    read = document("tokenizer.json", '{"model": {"vocab": [["a", -Infinity], ["b", 0]]}}')
    assert read.vocabulary.tokens == ["a", "b"]


def test_python_constants_are_read_as_json_has_them():
    config = document("config.json", '{"a": True, "b": None, "c": "None"}')
    assert config.values == {"a": True, "b": None, "c": "None"}


def test_a_cached_vocabulary_keeps_its_repairs():
    cache = CountingCache()
    for _ in range(2):
        vocab = document("vocab.json", '{"a": 0, "b": "1", "a": 2}', cache)
        assert vocab.repairs == ("duplicate key", "numbers as strings")
        assert vocab.vocabulary.id_by_token == {"b": 1, "a": 2}
    assert cache.decodes == 1


def test_repairs_and_problems_reach_the_files_view(catalog, tmp_path):
    files = {"tokenizer_config.json": '\ufeff{"pad_token": "<pad>",}', "vocab.json": '{"a": 0'}
    catalog.ingest(write_files(tmp_path / "model", files))
    assert rows(catalog, "select name, repairs, problem from files order by name") == [
        ("tokenizer_config.json", "byte order mark, trailing commas", None),
        ("vocab.json", None, "line 1, column 8: the file is cut off before the JSON ends"),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_first_token_that_is_nul_is_not_taken_for_utf_16(catalog, tmp_path, line_end):
    catalog.ingest(write_files(tmp_path / "m", {"vocab.txt": line_end.join(["\0", "a", ""])}))
    assert [token.token for token in catalog.tokens("m")] == ["\0", "a"]
