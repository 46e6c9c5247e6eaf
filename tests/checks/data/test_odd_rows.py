"""Broken, hostile and very large rows."""

import time

import pytest

from tests.checks.data.models import CHAT, CLOSE, HEADER, LLAMA, WRITES_ALL, turns
from tests.checks.data.rows import MASKED, conversation, five, says, text

HOSTILE = "\x1b[2J\x00\u202e\x9b\r"
ODD_VALUES = [None, 7, 1.5, True, "", [], {}, [None], [7], [{}], [{"text": 7}], {"type": []}, [[]]]


@pytest.mark.parametrize(
    "row", [{"other": 1}, {"messages": 7}, {"messages": [{"content": "a"}]}, 7]
)
def test_a_broken_row_is_an_error(only, row):
    found = only(CHAT, five(conversation, lambda *_: row))
    assert (found.rule, found.severity) == ("data-row-broken", "error")


@pytest.mark.parametrize("template", [turns(), WRITES_ALL])
@pytest.mark.parametrize("key", ["content", "tool_calls", "thinking", "name"])
def test_odd_values_in_a_message_stop_no_other_row(findings, template, key):
    values = [*ODD_VALUES, *([{"function": value}] for value in ODD_VALUES)]
    odd = [says(role, "a") | {key: value} for role in ("user", "assistant") for value in values]
    rows = [conversation(CLOSE, "a"), *({"messages": [says("user", "a"), each]} for each in odd)]
    found = {each.rule: each.rows for each in findings(CHAT.but(chat_template=template), rows)}
    assert found["data-special-token-in-text"] == (1,) and "not-checked" not in found


@pytest.mark.parametrize("marker", [None, "a", " "])
@pytest.mark.parametrize(
    "ids", [[], [-5] * 20, [2**62] * 20, [10**30], [0], [1], [2, 2], [200] * 9]
)
def test_odd_ids_stop_no_other_row(findings, ids, marker):
    rows = [{"input_ids": [1, 9999, 2]}, {"input_ids": ids}, {"input_ids": ids, "labels": ids}]
    found = {each.rule: each.rows for each in findings(LLAMA, rows, response_template=marker)}
    assert found["data-id-out-of-range"][0] == 1 and "not-checked" not in found


@pytest.mark.parametrize(
    "said", [HOSTILE, HOSTILE * 999, "x" * 9999], ids=["codes", "many", "long"]
)
def test_hostile_text_stays_short_and_printable(findings, said):
    echo = "{{ raise_exception(m.content) if m.name }}{{ m.content if m.role != 'system' }}"
    call = {"function": {"name": said, "arguments": {}}}
    rows = [
        {"messages": [says(said + digit, "a") for digit in "1234"]},
        {"messages": [says("user", said, name="a")]},
        {"messages": [says("system", said), says("assistant", said, tool_calls=[call])]},
        conversation(said + CLOSE + said, said),
    ]
    model = CHAT.but(chat_template=turns(echo))
    every = findings(model, rows, max_length=24) + findings(model, rows, response_template=said)
    assert len({found.rule for found in every}) >= 5
    for found in every:
        assert (found.message + found.fix).isprintable()
        assert len(found.message) < 1200 and len(found.fix.partition("To see row")[0]) < 900


def many_messages():
    return {"messages": [says(r, f"word {n}") for n in range(9000) for r in ("user", "assistant")]}


@pytest.mark.parametrize(
    ("model", "row", "options"),
    [
        (CHAT, many_messages, {}),
        (CHAT, many_messages, {"response_template": HEADER}),
        (CHAT.but(chat_template=turns("")), many_messages, {}),
        (LLAMA, lambda: text("<s>" * 200_000, "a"), {}),
        (CHAT.but(split_special_tokens=True), lambda: text(f"a{CLOSE}" * 30_000, "a"), {}),
        (LLAMA, lambda: {"input_ids": [9] * 200_000, "labels": [8, MASKED] * 100_000}, {}),
        (LLAMA, lambda: {"input_ids": [9, 2] * 100_000, "labels": [9, MASKED] * 100_000}, {}),
    ],
)
def test_a_very_large_row_takes_no_quadratic_time(findings, model, row, options):
    findings(model, five(text))
    start = time.monotonic()
    found = {each.rule for each in findings(model, [row()], **options)}
    assert time.monotonic() - start < 15
    assert found and not found & {"not-checked", "data-row-broken"}
