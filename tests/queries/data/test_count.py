"""`count` on datasets."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from catalog import Catalog, CatalogError, UsageError
from catalog.core.workers.cores import usable_cores
from tests.builders import write_files
from tests.loaders.llama_cpp import referee
from tests.loaders.llama_cpp.files import sound_files, write
from tests.queries.chat_models import PLAIN
from tests.queries.data.helpers import CUT, LENGTHS, ROWS, chat, lines, write_model, write_rows

RUNAWAY = "{% for i in range(100000) %}{% for j in range(100000) %}x{% endfor %}{% endfor %}"


def test_the_figures(catalog, model):
    [found] = catalog.count(ROWS, model=model, max_length=CUT)
    assert (found.rows, found.tokens, found.rows_over) == (4, sum(LENGTHS), 2)
    assert (found.median, found.p95, found.p99, found.longest) == (30, 60, 60, 60)
    for least, greatest, rows in found.histogram:
        assert rows == sum(least <= length <= greatest for length in LENGTHS)
    assert sum(rows for *_, rows in found.histogram) == 4


def test_a_row_of_exactly_the_length_is_not_over_it(catalog, model):
    assert catalog.count(ROWS, model=model, max_length=60)[0].rows_over == 0


@pytest.mark.parametrize(
    ("row", "tokens", "longest"),
    [
        ({"text": "ab c"}, 3, 3),
        ({"prompt": "12", "completion": "345"}, 5, 5),
        ({"prompt": "12", "chosen": "3", "rejected": "456"}, 8, 5),
        ({"input_ids": [5, 6, 3], "attention_mask": [1, 1, 0]}, 2, 2),
        ({"instruction": "Hi", "input": "", "output": "xx"}, 25, 25),
    ],
)
def test_each_shape(catalog, model, row, tokens, longest):
    [found] = catalog.count([row], model=model)
    assert (found.rows, found.tokens, found.longest) == (1, tokens, longest)


def test_a_tokenizer_object_gives_what_apply_chat_template_gives(catalog, model):
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(model)
    rows = [chat("ab 🪺 <s>"), *ROWS]
    ids = [tokenizer.apply_chat_template(row["messages"])["input_ids"] for row in rows]
    [found] = catalog.count(rows, model=tokenizer)
    assert (found.model, found.tokens) == (f"<{type(tokenizer).__name__} m>", sum(map(len, ids)))
    [shown] = catalog.chat(rows, row=1, model=[tokenizer], tokens=True)
    assert (shown.model, list(shown.ids)) == (found.model, ids[0])
    assert catalog.encode("ab", model=tokenizer)[0].model == found.model


def test_a_field_chooses_between_columns(catalog, model):
    rows = [{"text": "123", **ROWS[0]}]
    with pytest.raises(CatalogError, match="--field"):
        catalog.count(rows, model=model)
    assert catalog.count(rows, model=model, field="text")[0].tokens == 3
    assert catalog.count(rows, model=model, field="messages")[0].tokens == LENGTHS[0]


def test_plain_counts_the_keys_too(catalog, model):
    [found] = catalog.count(write_rows(Path("d.jsonl")), model=model, plain=True)
    assert (found.tokens, found.rows, found.longest) == (len(lines(ROWS)), None, None)


@pytest.mark.parametrize(
    ("content", "is_text"),
    [('{"size": 1}', True), ("[1, 2]", True), (b"\0\1\2", False)],
)
def test_plain_is_advised_only_where_it_works(catalog, model, content, is_text):
    write_files(Path(), {"d.json": content})
    with pytest.raises(CatalogError) as raised:
        catalog.count("d.json", model=model)
    assert ("--plain" in str(raised.value)) == is_text


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        (["d.jsonl", "notes.txt"], {}, "Count them apart"),
        (["notes.txt"], {"max_length": 5}, "--max-length is about a dataset"),
        (["d.jsonl"], {"plain": True, "field": "text"}, "--field is about a dataset"),
        ([ROWS], {"plain": True}, "Only a file"),
        ([ROWS], {"max_length": 0}, "max_length"),
        ([ROWS], {"jobs": 0}, "jobs"),
    ],
)
def test_what_cannot_be_meant(catalog, model, files, options, cause):
    write_files(Path(), {"d.jsonl": lines(ROWS), "notes.txt": "Hello"})
    with pytest.raises(UsageError, match=cause):
        catalog.count(*files, model=model, **options)


def test_broken_and_huge_rows_are_left_out_and_named(catalog, model):
    rows = [ROWS[0], "{broken", chat("x" * 20_000_000), ROWS[1]]
    [found] = catalog.count(write_rows(Path("d.jsonl"), rows), model=model)
    assert (found.rows, found.tokens, found.rows_left_out) == (2, sum(LENGTHS[:2]), 2)
    assert found.why_left_out.startswith("d.jsonl, row 2: it is not valid JSON")


def test_a_row_larger_than_a_batch_is_counted_whole(catalog, model):
    [found] = catalog.count([{"text": "x"}, {"text": "<|open|>" * 500_000}], model=model)
    assert (found.rows, found.longest) == (2, 500_000)


def test_each_stored_model_gets_its_answer_or_its_cause(catalog, model):
    write_model(model.with_name("longer"), "xx" + PLAIN)
    write_model(model.with_name("bare"), None)
    write_model(model.with_name("runaway"), RUNAWAY)
    (write_model(model.with_name("empty")) / "tokenizer.json").unlink()
    gone = write_model(model.with_name("gone"))
    catalog.ingest("models", jobs=1)
    shutil.rmtree(gone)

    found = catalog.count(ROWS)

    total = sum(LENGTHS)
    assert [(each.model, each.tokens) for each in found[:2]] == [
        ("m", total),
        ("longer", total + 8),
    ]
    causes = {
        "bare": "no chat template",
        "runaway": "was stopped",
        "empty": "vocabulary is missing",
        "gone": "files are gone",
    }
    assert {each.model for each in found[2:]} == causes.keys()
    for each in found[2:]:
        assert causes[each.model] in each.problem
        assert (each.tokens, each.rows) == (None, None)
    assert [each.model for each in catalog.count(ROWS, model="l*")] == ["longer"]
    assert catalog.count([{"text": "123"}], model="bare")[0].tokens == 3


def test_a_changed_model_is_counted_as_it_is_now(catalog, model):
    catalog.ingest("models", jobs=1)
    write_model(model, "x" + PLAIN)
    [found] = catalog.count(ROWS, model="m")
    assert (found.tokens, found.files_changed) == (sum(LENGTHS) + 4, True)
    catalog.ingest("models", jobs=1)
    assert "earlier version" in catalog.count(ROWS, model="m@{1}")[0].problem


def progress_of(catalog, data):
    calls = []
    catalog.count(data, model="./models", progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    return calls[0], calls[-1]


def test_models_with_one_tokenizer_and_template_are_counted_once(catalog, model):
    size = write_rows(Path("d.jsonl")).stat().st_size
    write_model(model.with_name("twin"), model_max_length=7)
    write_model(model.with_name("twin2"), model_max_length=7)
    shutil.rmtree(model)
    assert progress_of(catalog, "d.jsonl") == ((0, size), (size, size))
    write_model(model.with_name("other"), "x" + PLAIN, model_max_length=7)
    assert progress_of(catalog, "d.jsonl") == ((0, 2 * size), (2 * size, 2 * size))


def test_progress_through_a_list_is_in_rows(catalog, model):
    assert progress_of(catalog, ROWS) == ((0, 4), (4, 4))


@referee.needs_llama_cpp
def test_a_gguf_file(catalog, model):
    write(path := Path("m.gguf").absolute(), sound_files()["gpt2"])
    [found] = catalog.count([{"text": "ab  abc"}], model=path)
    assert found.tokens == len(referee.encode(path, "ab  abc", "--no-bos").ids)
    assert [each.rows for each in catalog.check(path, data=[{"text": "ab  abc"}]).data] == [1]


def test_without_transformers_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    model = write_model(tmp_path / "m")
    with Catalog(tmp_path / "none.db") as catalog:
        with pytest.raises(UsageError, match=r"\[text\]"):
            catalog.count(ROWS, model=model)
        with pytest.raises(UsageError, match=r"\[text\]"):
            catalog.check(model, data=ROWS)
        assert catalog.chat(ROWS, row=1, model=model)[0].prompt.endswith("x<|close|>\n")


def test_a_text_file_counts_each_time_that_it_is_named(catalog, model):
    Path("t.txt").write_text("12345")
    assert catalog.count("t.txt", "t.txt", model=model)[0].tokens == 10


def test_an_error_in_one_thread_leaves_the_work_of_another_alone(catalog, model):
    def fail(done, total):
        if done:
            raise ZeroDivisionError

    def other_thread():
        with pytest.raises(ZeroDivisionError):
            catalog.count(ROWS, model=model, progress=fail)

    class Rows:
        """Lets the other thread fail after these rows have begun to be counted."""

        is_counting = False

        def __iter__(self):
            if self.is_counting:
                self.is_counting = False
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(other_thread).result()
            return iter(ROWS)

    if usable_cores() < 2:
        pytest.skip("one worker cannot serve both threads at once")
    rows = Rows()

    def started(done, total):
        rows.is_counting = not done

    [found] = catalog.count(rows, model=model, progress=started)
    assert (found.problem, found.tokens) == (None, sum(LENGTHS))
