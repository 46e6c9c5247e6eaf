"""A file that is saved cleanly says what it said, needs no repair, and keeps its layout."""

import json

import pytest
from msgspec.structs import replace

from catalog.checks.fix.save_cleanly import saved_cleanly
from tests.builders import tokenizer_json
from tests.formats import test_saved_forms as forms
from tests.formats.samples import TEXTS, as_bytes, read

JSON = '{\n\t"a": "\\u00e9 // é, ]True",\n\t"b": [true, null],\n\t"big": 1E+30\n}\n'
TOKENIZER = json.dumps(tokenizer_json(added=["<x>"], merges=()))
DECODER = '{"added_tokens_decoder": {"1": %s}}'
MERGES = "#version: 0.2\na b\n# #\n"
CASES = [
    *(("config.json", JSON.encode(code), JSON) for code in ("utf-8-sig", "utf-16", "utf-32")),
    ("config.json", JSON.replace("\n", "\r\n").encode("utf-16"), JSON.replace("\n", "\r\n")),
    ("config.json", f"Here it is:\n```json\n{JSON}```\nEnjoy", JSON),
    ("config.json", JSON + "\0\x1a", JSON),
    ("config.json", JSON.replace("null]", "None,]").replace("30", "30,"), JSON),
    ("config.json", JSON.replace("{\n", "{ // one\n\t# two\n").replace("],", "], /* }\n */"), JSON),
    ("config.json", JSON.replace(": ", ":\xa0"), JSON),
    ("config.json", '| { |\n|---|\n|  "a": 1 |\n| } |\n', '{\n\n   "a": 1\n  }\n'),
    (
        "config.json",
        '{"a": {"eos_token_id": ["1", 2.0]}, "b": "1", "c": NaN}',
        '{"a": {"eos_token_id": [1, 2]}, "b": "1", "c": NaN}',
    ),
    ("added_tokens.json", '{"a": "1"}', '{"a": 1}'),
    ("vocab.json", '{"a": 0.0, "b": 1}', '{"a": 0, "b": 1}'),
    ("tokenizer_config.json", DECODER % '"a"', DECODER % '{"content": "a"}'),
    (
        "tokenizer_config.json",
        DECODER % '{"content": "a", "special": 1, "lstrip": null}',
        DECODER % '{"content": "a", "special": true}',
    ),
    ("tokenizer.json", TOKENIZER.replace('"id": 9', '"id": "9"').replace("[]", "{}"), TOKENIZER),
    ("tokenizer.json", TOKENIZER.replace('"special": true', '"special": "True"'), TOKENIZER),
    ("tokenizer.json", json.dumps(tokenizer_json(added_tokens=None)), json.dumps(tokenizer_json())),
    ("vocab.txt", "```\na\n \nb\u2028\n```\n".encode("utf-16"), "a\n \nb\u2028\n"),
    ("vocab.txt", "a\rb\r", "a\nb\n"),
    ("merges.txt", "From the Hub\n" + MERGES.replace("a b", "a  b \n"), MERGES),
    ("chat_template.jinja", "\ufeff```jinja\n{{ a }}\n```", "{{ a }}\n"),
]


@pytest.mark.parametrize(("name", "form"), forms.CASES)
def test_every_form_that_can_be_read_can_be_saved_cleanly(name, form):
    data = as_bytes(forms.FORMS[form][1](TEXTS[name]))
    result = read(name, saved_cleanly(read(name, data), data)).document
    assert set(result.repairs) <= {"CRLF line ends", "duplicate key"}
    assert replace(result, repairs=()) == read(name, TEXTS[name]).document


@pytest.mark.parametrize(("name", "saved", "clean"), CASES, ids=range(len(CASES)))
def test_saving_cleanly(name, saved, clean):
    data = saved if isinstance(saved, bytes) else saved.encode()
    result = saved_cleanly(read(name, data), data)
    assert result.decode() == clean
    assert set(read(name, result).document.repairs) <= {"CRLF line ends", "NaN or Infinity"}
