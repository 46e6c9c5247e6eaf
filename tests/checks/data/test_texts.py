"""Markers, the ends of prompts, special tokens inside texts, and text that is lost."""

import pytest

from tests.checks.data.models import (
    ADDS_EOS,
    CHAT,
    CLOSE,
    DROPS_TILDE,
    END,
    HEADER,
    LETTERS,
    LLAMA,
    OPEN,
    REQUEST,
    turns,
)
from tests.checks.data.rows import (
    LONG,
    OF_TEXT,
    chat_completion,
    chat_pair,
    completion,
    conversation,
    five,
    pair,
    text,
)

MARKER = "Answer:"


def bare_ids(question, answer):
    return {"input_ids": CHAT.ids(f"{question} {answer}{CLOSE}")}


def copied_labels(*said):
    return {"labels": bare_ids(*said)["input_ids"], **bare_ids(*said)}


@pytest.mark.parametrize("shape", [text, completion, conversation, bare_ids, copied_labels])
@pytest.mark.parametrize(
    ("start", "said"), [(f"{MARKER}\n", "the text is there"), ("Reply: ", "not have that text")]
)
def test_the_ids_of_a_marker_may_not_occur(only, shape, start, said):
    rows = five(lambda q, a: shape(q, f"{MARKER} {a}"), lambda q, a: shape(q, start + a))
    found = only(CHAT, rows, response_template=MARKER)
    assert found.rule == "data-response-template-missing" and said in found.message


def test_a_marker_with_a_written_backslash_is_told_apart(findings, faults):
    [found] = findings(CHAT, five(conversation), response_template=f"{OPEN}assistant\\n")
    assert "backslash" in found.fix
    assert faults(CHAT, five(conversation), response_template=HEADER) == []


def test_a_marker_after_the_cut_leaves_nothing_to_train_on(only):
    rows = five(conversation, lambda _, answer: conversation(LONG, answer))
    assert only(CHAT, rows, response_template=HEADER, max_length=64).rule == "data-nothing-trained"


def test_an_earlier_marker_counts_if_the_last_is_cut_off(only):
    def two_turns(*said):
        return {"messages": conversation(*said)["messages"] + conversation(LONG, "a")["messages"]}

    found = only(CHAT, five(conversation, two_turns), response_template=HEADER, max_length=64)
    assert found.rule == "data-end-cut-off"


@pytest.mark.parametrize("model", [CHAT, LLAMA])
@pytest.mark.parametrize("answers", [{"completion": "cod"}, {"chosen": "cod", "rejected": "ice"}])
def test_a_prompt_that_ends_in_a_space_is_no_prefix(only, model, answers):
    sound = completion if "completion" in answers else pair
    found = only(model, five(sound, lambda question, _: {"prompt": f"{question} ", **answers}))
    assert found.rule == "data-prompt-not-prefix" and "move its last space" in found.fix


def test_a_tokenizer_that_appends_its_eos_makes_each_prompt_no_prefix(findings, faults):
    [found] = [each for each in findings(ADDS_EOS, five(completion)) if each.severity != "info"]
    assert (found.rule, found.row_count) == ("data-prompt-not-prefix", 5)
    assert "add_eos_token" in found.fix and faults(LLAMA, five(completion)) == []


def test_the_shared_start_of_two_texts_is_no_prompt_to_check(faults):
    rows = five(lambda question, _: {"chosen": f"{question} the", "rejected": f"{question} tho"})
    assert faults(CHAT, rows) == []


@pytest.mark.parametrize("shape", [chat_completion, chat_pair])
def test_a_generation_prompt_may_open_what_an_answer_lacks(only, shape):
    def thinking(question, answer):
        row = shape(question, answer)
        for name in row.keys() - {"prompt"}:
            row[name][0]["content"] = f"<think>so</think>{row[name][0]['content']}"
        return row

    request = REQUEST.replace(HEADER, f"{HEADER}<think>")
    found = only(CHAT.but(chat_template=turns(request=request)), five(thinking, shape))
    assert found.rule == "data-prompt-not-prefix" and "generation prompt" in found.fix


@pytest.mark.parametrize("shape", OF_TEXT)
@pytest.mark.parametrize("token", [CLOSE, OPEN, END])
def test_a_question_may_spell_a_special_token(only, shape, token):
    def asking(word):
        return lambda question, answer: shape(f"is {word} in {question}", answer)

    found = only(CHAT, five(asking(token[1:]), asking(token)))
    assert found.rule == "data-special-token-in-text" and token in found.message


def test_a_special_token_in_a_part_of_a_message_is_found(only):
    def parts(question, answer):
        return conversation([{"type": "text", "text": question}], answer)

    rows = five(parts, lambda question, answer: parts(CLOSE + question, answer))
    assert only(CHAT, rows).rule == "data-special-token-in-text"


@pytest.mark.parametrize(
    ("model", "meant"),
    [
        (LLAMA, "one</s><s>two</s>"),
        (LLAMA, "one</s><pad><pad>"),
        (CHAT, f"{OPEN}user\none{CLOSE}\n{HEADER}two{CLOSE}\n"),
        (CHAT.but(split_special_tokens=True, eos_token=None), f"one {END} two"),
    ],
)
def test_special_tokens_that_are_meant_or_split_are_sound(faults, model, meant):
    assert faults(model, [{"text": meant}]) == []


@pytest.mark.parametrize("shape", OF_TEXT)
@pytest.mark.parametrize(("model", "lost"), [(LETTERS, "鱼"), (DROPS_TILDE, "~")])
def test_text_may_become_unknown_or_be_dropped(only, shape, model, lost):
    found = only(model, five(shape, lambda question, answer: shape(lost + question, answer)))
    assert found.rule == "data-text-lost" and lost in found.message


def test_ids_may_hold_the_unknown_token(only):
    def row(question, answer):
        return {"input_ids": LETTERS.ids(f"{question} {answer}</s>")}

    assert only(LETTERS, five(row, lambda q, _: row(q, "鱼"))).rule == "data-text-lost"


def test_a_text_that_spells_the_unknown_token_loses_nothing(faults):
    assert faults(LETTERS, five(lambda question, _: text(question, "<unk> a"))) == []
