"""`chat` with a row of a dataset."""

from pathlib import Path

import pytest

from catalog import SourceError, UsageError
from tests.queries.chat_models import PLAIN, says
from tests.queries.data.helpers import CUT, ROWS, chat, write_model, write_rows

HI = [says("user", "Hi")]


def trained(prompt):
    return "".join(
        token for token, is_so in zip(prompt.tokens, prompt.trained, strict=True) if is_so
    )


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (chat("Yo"), "Yo<|close|>Ċ"),
        ({"prompt": HI, "completion": [says("assistant", "Yo")]}, "Yo<|close|>Ċ"),
        ({"instruction": "Hi", "output": "Yo"}, "Yo<|close|>Ċ"),
        ({"prompt": "Hi", "completion": "Yo"}, "Yo<|close|>"),
        ({"text": "Yo"}, "Yo<|close|>"),
        ({"input_ids": [1, 260, 2], "labels": [-100, 260, 2]}, "ab</s>"),
    ],
)
def test_what_is_trained_in_each_shape(catalog, model, row, expected):
    [shown] = catalog.chat([row], row=1, model=model, tokens=True)
    assert (trained(shown), shown.side) == (expected, None)


def test_a_row_has_no_generation_prompt(catalog, model):
    [shown] = catalog.chat([chat("Yo")], row=1, model=model)
    assert shown.prompt == "<|open|>user\nHi<|close|>\n<|open|>assistant\nYo<|close|>\n"
    assert shown.ids is None


def test_a_pair_has_two_sides(catalog, model):
    row = {"prompt": HI, "chosen": [says("assistant", "1")], "rejected": [says("assistant", "2")]}
    shown = catalog.chat([row], row=1, model=model, tokens=True)
    assert [(each.side, trained(each)[0]) for each in shown] == [("chosen", "1"), ("rejected", "2")]


def test_ids_that_have_no_token_are_shown(catalog, model):
    ids = (260, -5, 99_999, 2**40)
    [shown] = catalog.chat([{"input_ids": ids}], row=1, model=model)
    assert (shown.ids, shown.tokens) == (ids, ("ab", "", "", ""))


def test_a_cut_or_a_response_template_gives_the_ids(catalog, model):
    [cut] = catalog.chat(ROWS, row=2, model=model, max_length=CUT)
    assert (len(cut.ids), len(cut.trained), cut.tokens_cut) == (CUT, CUT, 10)
    [marked] = catalog.chat([{"text": "Q: 1 A:2"}], row=1, model=model, response_template="A:")
    assert trained(marked) == "2<|close|>"


def test_a_named_template_and_variables(catalog, model):
    templates = {"default": PLAIN, "other": "{{ mood }}" + PLAIN}
    write_model(model, [{"name": name, "template": text} for name, text in templates.items()])
    options = {"template": "other", "var": {"mood": "ab"}, "tokens": True}
    [shown] = catalog.chat(ROWS, row=1, model=model, **options)
    assert (shown.prompt[:10], shown.tokens[:2]) == ("ab<|open|>", ("ab", "<|open|>"))


def test_the_ids_of_a_changed_model_are_those_that_check_sees(catalog, model):
    catalog.ingest("models", jobs=1)
    write_model(model, "ab" + PLAIN)
    [shown] = catalog.chat(ROWS, row=1, model="m", tokens=True)
    assert (shown.tokens[0], shown.files_changed) == ("ab", True)
    catalog.ingest("models", jobs=1)
    [earlier] = catalog.chat(ROWS, row=1, model="m@{1}", tokens=True)
    assert earlier.prompt.startswith("<|open|>")
    assert "earlier version" in earlier.tokens_problem


def test_a_model_without_a_template_shows_only_text(catalog, model):
    write_model(model, None)
    assert "no chat template" in catalog.chat(ROWS, row=1, model=model, tokens=True)[0].problem
    assert catalog.chat([{"text": "a"}], row=1, model=model)[0].prompt == "a<|close|>"


@pytest.mark.parametrize(
    ("file", "options", "error", "cause"),
    [
        ("d.jsonl", {"row": 2}, SourceError, "row 2: it is not valid JSON"),
        ("d.jsonl", {"row": 4}, UsageError, "has 3 rows, so there is no row 4"),
        ("d.jsonl", {"row": 0}, UsageError, "row"),
        ("d.jsonl", {}, SourceError, "pick a row with --row"),
        ("d.jsonl", {"max_length": 5}, UsageError, "It needs --row"),
        (None, {"row": 1}, UsageError, "Give its file"),
    ],
)
def test_a_row_that_cannot_be_shown(catalog, model, file, options, error, cause):
    write_rows(Path("d.jsonl"), [ROWS[0], "", "{broken", ROWS[1]])
    with pytest.raises(error, match=cause):
        catalog.chat(file, model=model, **options)
