"""Roles that a template does not know, and rows that it refuses or drops a part of."""

import json

import pytest

from tests.checks.data.models import CHAT, LLAMA, PLAIN, WRITES_ALL, turns
from tests.checks.data.rows import (
    FAULTY,
    alpaca,
    chat_completion,
    chat_pair,
    conversation,
    five,
    says,
    sharegpt,
)

CALL = {"type": "function", "function": {"name": "look_up", "arguments": {"word": "cod"}}}
TOOL = {"type": "function", "function": {"name": "look_up", "parameters": {}}}
SYSTEM = says("system", "be brief")


def refusing(test):
    guard = f"{{% if {test} %}}{{{{ raise_exception('That is not supported') }}}}{{% endif %}}"
    return CHAT.but(chat_template=turns(guard + "{{ m.content }}"))


def with_first(shape, message):
    def row(*said):
        made = shape(*said)
        column = "prompt" if "prompt" in made else "messages"
        return made | {column: [message, *made[column]]}

    return row


def with_column(shape, **columns):
    return lambda *said: shape(*said) | columns


def with_turns(*messages):
    return lambda q, a: {"messages": [says("user", q), *messages, says("assistant", a)]}


def renamed(shape):
    def row(*said):
        written = json.dumps(shape(*said))
        return json.loads(written.replace('"user"', '"human"').replace('"assistant"', '"gpt"'))

    return row


def sharegpt_call(question, answer):
    row = sharegpt(question, answer)
    call = {"from": "function_call", "value": json.dumps(CALL["function"])}
    row["conversations"][1:1] = [call, {"from": "observation", "value": "a fish"}]
    return row


LISTS = [conversation, chat_completion, chat_pair]
WITH_SYSTEM = [
    *((shape, with_first(shape, SYSTEM)) for shape in LISTS),
    *((shape, with_column(shape, system="be brief")) for shape in (sharegpt, alpaca)),
]


@pytest.mark.parametrize("shape", LISTS)
def test_roles_of_another_format_are_unknown(only, shape):
    found = only(CHAT, five(shape, renamed(shape)))
    assert (found.rule, found.severity) == ("data-unknown-role", "warning")
    assert found.fix.startswith("rename human to user, gpt to assistant")


def test_a_role_that_the_template_refuses_is_an_error(only):
    model = refusing("m.role not in ['system', 'user', 'assistant']")
    found = only(model, five(conversation, renamed(conversation)))
    assert (found.rule, found.severity) == ("data-unknown-role", "error")


def test_a_role_is_known_if_the_template_names_it(only, faults):
    rows = five(conversation, with_first(conversation, says("context", "the sea")))
    named = turns("{% if m.role == 'context' %}# {% endif %}{{ m.content }}")
    assert only(CHAT, rows).rule == "data-unknown-role"
    assert faults(CHAT.but(chat_template=named), rows) == []


def test_a_role_that_the_template_names_only_to_refuse_is_a_refusal(only):
    rows = five(conversation, with_first(conversation, says("context", "the sea")))
    assert only(refusing("m.role == 'context'"), rows).rule == "data-row-refused"


@pytest.mark.parametrize(("shape", "with_system"), WITH_SYSTEM)
def test_a_template_may_refuse_a_system_message(only, shape, with_system):
    found = only(refusing("m.role == 'system'"), five(shape, with_system))
    assert found.rule == "data-row-refused" and "That is not supported" in found.message


@pytest.mark.parametrize(("shape", "with_system"), WITH_SYSTEM)
def test_a_template_may_drop_a_system_message(only, faults, shape, with_system):
    rows = five(shape, with_system)
    found = only(CHAT.but(chat_template=turns(only=" if m.role != 'system'")), rows)
    assert found.rule == "data-part-dropped" and "a system message" in found.message
    assert faults(CHAT, rows) == []


@pytest.mark.parametrize(
    ("template", "shape", "faulty", "part"),
    [
        (PLAIN, conversation, with_turns(says("assistant", "", tool_calls=[CALL])), "tool calls"),
        (PLAIN, conversation, with_turns(says("assistant", None, tool_calls=[CALL])), "tool calls"),
        (PLAIN, sharegpt, sharegpt_call, "tool calls"),
        (PLAIN, conversation, with_column(conversation, tools=[TOOL]), "list of tools"),
        (
            turns(only=" if m.role != 'tool'"),
            conversation,
            with_turns(says("tool", "a fish")),
            "a tool's result",
        ),
        (
            PLAIN,
            conversation,
            lambda q, a: {"messages": [says("user", q), says("assistant", a, thinking=a)]},
            "reasoning",
        ),
        (
            turns("{{ m.content.split('</think>')[-1] }}"),
            conversation,
            lambda q, a: conversation(q, f"<think>let me see</think>{a}"),
            "reasoning",
        ),
        (
            turns("{{ m.content if m.content is string }}"),
            conversation,
            lambda q, a: conversation([{"type": "text", "text": q}], a),
            "the text of a message",
        ),
    ],
)
def test_a_template_may_drop_a_part(only, faults, template, shape, faulty, part):
    rows = five(shape, faulty)
    found = only(CHAT.but(chat_template=template), rows)
    assert found.rule == "data-part-dropped" and part in found.message
    assert faults(CHAT.but(chat_template=WRITES_ALL), rows) == []


@pytest.mark.parametrize("change", ["tojson", "upper", "trim"])
def test_a_text_that_is_only_spelt_otherwise_is_not_dropped(faults, change):
    rows = five(lambda question, answer: conversation(f' "{question}"\n', answer))
    assert faults(CHAT.but(chat_template=turns(f"{{{{ m.content | {change} }}}}")), rows) == []


def test_reasoning_inside_a_prompt_may_be_dropped(faults):
    earlier = with_first(chat_completion, says("assistant", "hello", thinking="let me see"))
    assert faults(CHAT, five(earlier)) == []


def test_a_pair_that_differs_in_what_is_dropped_is_not_only_told_to_go(findings):
    def row(question, answer):
        made = chat_pair(question, answer, answer)
        made["chosen"][0]["thinking"] = "let me see"
        return made

    found = {each.rule: each for each in findings(CHAT, five(chat_pair, row))}
    assert {each.rows for each in found.values()} == {FAULTY}
    assert "keep their difference" in found["data-pair-equal"].fix


def test_conversations_are_not_checked_without_a_template(findings):
    [found] = findings(LLAMA, five(conversation))
    assert (found.rule, found.severity, found.row_count) == ("not-checked", "error", 5)


def test_turns_that_cannot_be_told_apart_are_checked_only_in_part(findings):
    template = "{{ messages | length }}{% for m in messages %}{{ m.content }}{% endfor %}"
    [found] = findings(CHAT.but(chat_template=template), five(conversation))
    assert (found.rule, "--response-template" in found.fix) == ("data-not-checked", True)
