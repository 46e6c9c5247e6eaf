"""Each shape of row comes down to chats, texts or ids."""

import json

import pytest

from catalog.core.chat import Conversation
from catalog.core.dataset import Chat, Ids, Text
from catalog.errors import UsageError
from catalog.formats.datasets import open_rows
from catalog.sources.datasets import found_shards
from tests.formats.datasets.helpers import assistant, samples, texts, user

Q, A, B = user("q"), assistant("a"), assistant("b")
SYSTEM = {"role": "system", "content": "s"}
TOOL = {"type": "function", "function": {"name": "f"}}
CALL = {"name": "f", "arguments": {"x": 1}}


def chat(*messages, prompt=None, tools=None, **variables):
    return Chat(Conversation(list(messages), tools, False, variables), prompt)


def turn(speaker, value):
    return {"from": speaker, "value": value}


PAIR = [chat(Q, A, prompt=1), chat(Q, B, prompt=1)]
CASES = {
    "conversation": [
        ({"messages": [Q, A], "prompt": "q", "tools": []}, [chat(Q, A)]),
        ({"messages": [Q], "tools": json.dumps([TOOL])}, [chat(Q, tools=[TOOL])]),
        ({"messages": [Q], "chat_template_kwargs": {"think": False}}, [chat(Q, think=False)]),
        ({"messages": [{"role": "human"}]}, [chat({"role": "human"})]),
    ],
    "prompt and completion": [
        ({"prompt": "q", "completion": " a", "label": False}, [Text("q a", 1)]),
        ({"prompt": [SYSTEM, Q], "completion": [A]}, [chat(SYSTEM, Q, A, prompt=2)]),
    ],
    "preference": [
        ({"prompt": "q", "chosen": "a", "rejected": "b"}, [Text("qa", 1), Text("qb", 1)]),
        (
            {"chosen": "It is a", "rejected": "It is b"},
            [Text("It is a", 5, True), Text("It is b", 5, True)],
        ),
        ({"prompt": [Q], "chosen": [A], "rejected": [B]}, PAIR),
        ({"chosen": [Q, A], "rejected": [Q, B]}, PAIR),
        ({"chosen": [Q, A], "rejected": [Q, A]}, [PAIR[0], PAIR[0]]),
        ({"prompt": "q", "chosen": [Q, A], "rejected": [Q, B]}, PAIR),
        ({"instruction": "q", "output": "c", "chosen": "a", "rejected": "b"}, PAIR),
        (
            {
                "conversations": [turn("human", "q")],
                "chosen": turn("gpt", "a"),
                "rejected": turn("gpt", "b"),
            },
            PAIR,
        ),
    ],
    "text": [({"text": "a", "label": 1}, [Text("a")]), ({"text": ""}, [Text("")])],
    "tokenized": [
        ({"input_ids": [1, 2], "labels": 0}, [Ids([1, 2])]),
        ({"input_ids": [0, 1], "labels": [0, 1], "attention_mask": [0, 1]}, [Ids([1], [1])]),
        ({"input_ids": [1, 0], "labels": [7], "attention_mask": [1, 0]}, [Ids([1], [7])]),
        (
            {"input_ids": [1, 2, 3], "completion_mask": [0, 1, 1], "assistant_masks": [1, 1, 0]},
            [Ids([1, 2, 3], [-100, 2, -100])],
        ),
    ],
    "ShareGPT": [
        ({"conversations": [Q, A], "system": "s"}, [chat(SYSTEM, Q, A)]),
        ({"conversations": [turn("system", "s")], "system": "t", "tools": ""}, [chat(SYSTEM)]),
        (
            {
                "conversations": [
                    turn("human", "q"),
                    turn("function_call", json.dumps(CALL)),
                    turn("observation", "1"),
                    turn("gpt", "a"),
                ],
                "tools": json.dumps([TOOL["function"]]),
            },
            [
                chat(
                    Q,
                    {**assistant(""), "tool_calls": [{"type": "function", "function": CALL}]},
                    {"role": "tool", "content": "1"},
                    A,
                    tools=[TOOL],
                )
            ],
        ),
    ],
    "Alpaca": [
        ({"instruction": "q", "input": None, "output": "a"}, [chat(Q, A)]),
        (
            {
                "instruction": "i",
                "input": "j",
                "output": "b",
                "system": "s",
                "history": [["q", "a"]],
            },
            [chat(SYSTEM, Q, A, user("i\nj"), B)],
        ),
    ],
}


@pytest.mark.parametrize(
    ("shape", "row", "expected"), [(shape, *case) for shape in CASES for case in CASES[shape]]
)
def test_shapes(shape, row, expected):
    with found_shards([[row]]) as (shard,), open_rows(shard, None) as rows:
        assert [list(row.samples) for row in rows] == [expected]
        assert rows.shape == shape


def test_two_shapes_need_a_choice():
    rows = [{"instruction": "q", "output": "a", "text": "t"}]
    choices = r"^<rows>: its rows .* --field text \(text\) or --field instruction \(Alpaca\)"
    with pytest.raises(UsageError, match=choices):
        samples(rows)
    assert samples(rows, field="instruction") == [(chat(Q, A),)]
    assert texts(rows, field="text") == ["t"]
    assert texts(rows, field="output") == ["a"]


def test_a_column_that_is_always_null_is_no_choice():
    assert texts([{"text": "a", "messages": None}]) == ["a"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [("a", Text("a")), ([Q], chat(Q)), ([turn("human", "q")], chat(Q)), ([1, 2], Ids([1, 2]))],
)
@pytest.mark.parametrize("name", ["other", "chosen", "messages"])
def test_a_field_alone_is_used_by_its_type(name, value, expected):
    assert samples([{name: value}], field=name) == [(expected,)]


@pytest.mark.parametrize(
    ("field", "cause"),
    [(None, "no known shape.*--field"), ("txt", 'no column "txt"'), ("id", "neither text nor")],
)
def test_the_columns_are_named_when_nothing_fits(field, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        samples([{"id": 1, "body": "a"}], field=field)
    assert "Its columns are: id, body." in str(raised.value)
