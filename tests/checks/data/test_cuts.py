"""Rows that are cut, or have nothing to train on, and the advice about lengths."""

import re

import pytest

from tests.checks.data.models import CHAT, ENCODER, LLAMA, POSITIONS
from tests.checks.data.rows import (
    CHATS,
    FAULTY,
    LONG,
    MASKED,
    MASKS,
    SHAPES,
    WITH_A_PROMPT,
    chat_pair,
    completion,
    conversation,
    five,
    implied_chat_pair,
    padded,
    pair,
    says,
    text,
)

CUT = 64
PAIR_SHAPES = [pair, chat_pair, implied_chat_pair]


def advised_length(found):
    return int(re.search(r"max_length of (\d+)", found.fix)[1])


@pytest.mark.parametrize("shape", SHAPES)
def test_sound_rows_of_each_shape_get_no_warning(faults, shape):
    assert faults(CHAT, five(shape), max_length=CUT) == []


@pytest.mark.parametrize("shape", SHAPES)
def test_a_long_answer_loses_its_end_until_the_advised_length_is_used(only, faults, shape):
    rows = five(shape, lambda question, _: shape(question, LONG))
    found = only(CHAT, rows, max_length=CUT)
    assert found.rule == "data-end-cut-off"
    assert faults(CHAT, rows, max_length=advised_length(found)) == []


@pytest.mark.parametrize("shape", WITH_A_PROMPT)
def test_a_long_prompt_leaves_nothing_until_the_advised_length_is_used(only, faults, shape):
    rows = five(shape, lambda _, answer: shape(LONG, answer))
    found = only(CHAT, rows, max_length=CUT)
    assert found.rule == ("data-pair-equal" if shape in PAIR_SHAPES else "data-nothing-trained")
    assert faults(CHAT, rows, max_length=advised_length(found)) == []


def test_a_cut_counts_only_once_it_takes_the_stop_token(engines, folder_of, faults):
    rows = [conversation("a", "b")]
    [prompt] = engines.chat(rows, row=1, model=folder_of(CHAT), tokens=True)
    assert faults(CHAT, rows, max_length=len(prompt.ids) - 1) == []
    assert faults(CHAT, rows, max_length=len(prompt.ids) - 2) == [("data-end-cut-off", (1,))]


@pytest.mark.parametrize("labels", [True, False])
def test_a_cut_of_padding_alone_is_sound(faults, labels):
    rows = five(lambda q, _: padded(LLAMA.ids(f"{q}</s>"), LLAMA.id_of("pad"), 99, labels))
    assert faults(LLAMA, rows, max_length=CUT) == []


def test_without_a_length_the_models_own_limit_cuts(only):
    found = only(CHAT, five(text, lambda question, _: text(question, LONG * 9)))
    assert f"{POSITIONS} tokens (the model's own limit" in found.message


def test_a_cut_is_only_information_for_an_encoder(findings):
    [found] = findings(ENCODER, five(text, lambda q, _: text(q, LONG)), max_length=CUT)
    assert (found.rule, found.severity, found.rows) == ("data-end-cut-off", "info", FAULTY)


def test_a_row_past_the_models_positions_is_too_long(only, faults):
    rows = five(text, lambda question, _: text(question, LONG * 9))
    assert only(CHAT, rows, max_length=9999).rule == "data-row-too-long"
    assert faults(CHAT, five(text), max_length=9999) == []


@pytest.mark.parametrize("shape", [*CHATS, completion, pair])
def test_an_empty_answer_has_nothing_to_train_on(only, shape):
    found = only(CHAT, five(shape, lambda question, _: shape(question, "")))
    assert (found.rule, "no text to train on" in found.message) == ("data-nothing-trained", True)


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [says("user", "hello")]},
        {"messages": [says("user", "hello"), says("assistant", " ", weight=1)]},
        conversation("hello", [{"type": "text", "text": ""}]),
    ],
)
def test_a_conversation_without_an_answer_has_nothing_to_train_on(only, row):
    assert only(CHAT, five(conversation, lambda *_: row)).rule == "data-nothing-trained"


@pytest.mark.parametrize("shape", MASKS)
def test_a_row_that_is_wholly_masked_has_nothing_to_train_on(only, shape):
    def all_masked(*said):
        ids, column = shape(*said)["input_ids"], shape.__name__
        return {"input_ids": ids, column: [MASKED * (column == "labels")] * len(ids)}

    found = only(CHAT, five(shape, all_masked))
    assert (found.rule, "every token is masked" in found.message) == ("data-nothing-trained", True)


@pytest.mark.parametrize("shape", PAIR_SHAPES)
def test_a_pair_may_differ_only_after_the_cut(only, faults, shape):
    rows = five(shape, lambda question, _: shape(question, f"{LONG} a", f"{LONG} b"))
    found = only(CHAT, rows, max_length=CUT)
    assert found.rule == "data-pair-equal"
    assert faults(CHAT, rows, max_length=advised_length(found)) == []


@pytest.mark.parametrize("shape", PAIR_SHAPES)
def test_a_pair_may_be_equal_as_written(only, shape):
    found = only(CHAT, five(shape, lambda question, answer: shape(question, answer, answer)))
    assert (found.rule, found.fix.split(".")[0]) == ("data-pair-equal", "remove these pairs")


@pytest.mark.parametrize(
    ("lengths", "cut", "advice"),
    [
        ([10, 100], 50, "train with a max_length of 100, which keeps every row whole"),
        (
            [10] * 199 + [100],
            50,
            "shorten, split or drop the 1 row with more than 50 tokens; 99% of the rows have at "
            "most 10 tokens. Or train with a max_length of 100, which keeps all",
        ),
        (
            [60] * 199 + [100],
            50,
            "train with a max_length of 60, which keeps 99% of the rows whole, and shorten, split "
            "or drop the 1 row with more than 60 tokens. Or train with a max_length of 100, which "
            "keeps all",
        ),
        (
            [60] * 199 + [600],
            50,
            "train with a max_length of 60, which keeps 99% of the rows whole, and shorten, split "
            "or drop the 1 row with more than 60 tokens",
        ),
        (
            [10, 100, 600],
            50,
            "train with a max_length of 512, and shorten, split or drop the 1 row with more than "
            "512 tokens. Keeping 99% of the rows whole would take 600 tokens, and the model's "
            "limit is 512",
        ),
        (
            [10, 600],
            None,
            "shorten, split or drop the 1 row with more than 512 tokens. Keeping 99% of the rows "
            "whole would take 600 tokens, and the model's limit is 512",
        ),
    ],
)
def test_the_advice_never_passes_the_models_limit(findings, lengths, cut, advice):
    rows = [{"input_ids": [ord("a")] * (length - 1) + [CHAT.id_of("eos")]} for length in lengths]
    [found] = findings(CHAT, rows, max_length=cut)
    assert found.fix.partition(". To see row")[0] == advice


@pytest.mark.parametrize("options", [{"max_length": 2}, {"response_template": "absent"}])
def test_a_file_that_trains_nothing_at_all_is_an_error(findings, options):
    [found] = findings(CHAT, five(conversation), **options)
    assert (found.severity, found.row_count) == ("error", 5)


def test_some_rows_that_train_nothing_are_a_warning(only):
    rows = five(conversation, lambda question, answer: conversation(LONG, answer))
    assert only(CHAT, rows, max_length=CUT).severity == "warning"


def test_both_answers_of_a_pair_start_where_either_parts_from_the_prompt(engines, folder_of):
    row = {"prompt": "sky ", "chosen": "the blue", "rejected": "?"}
    chosen, rejected = engines.chat([row], row=1, model=folder_of(CHAT), tokens=True)
    start = chosen.trained.index(True)
    assert chosen.ids[start] != rejected.ids[start] == CHAT.ids(" ", special=False)[0]
    assert rejected.trained.index(True) == start
