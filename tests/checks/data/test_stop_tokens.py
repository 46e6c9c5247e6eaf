"""Stop tokens that are missing or masked, and a bos that comes twice."""

import pytest

from tests.checks.data.models import (
    CHAT,
    CLOSE,
    ENCODER,
    END,
    HEADER,
    LLAMA,
    PAD_IS_EOS,
    PLAIN,
    turns,
    with_blocks,
)
from tests.checks.data.rows import (
    CHATS,
    LONG,
    MASKED,
    MASKS,
    PAIRS,
    completion,
    conversation,
    five,
    padded,
    pair,
    text,
)

EVERY_ROW = (1, 2, 3, 4, 5)
EOS, PAD = LLAMA.id_of("eos"), LLAMA.id_of("pad")


def ids(question, answer, end="</s>"):
    return LLAMA.ids(f"{question} {answer}{end}")


@pytest.mark.parametrize("shape", MASKS)
def test_masked_ids_may_lack_the_stop_token(only, shape):
    found = only(CHAT, five(shape, lambda *said: shape(*said, end="")))
    assert found.rule == "data-stop-token-missing" and CLOSE in found.fix


@pytest.mark.parametrize("attention_mask", [True, False])
@pytest.mark.parametrize("labels", [True, False])
def test_padded_ids_may_lack_the_stop_token(only, labels, attention_mask):
    def row(*said, end="</s>"):
        return padded(ids(*said, end), PAD, labels=labels, attention_mask=attention_mask)

    found = only(LLAMA, five(row, lambda *said: row(*said, end="")))
    assert found.rule == "data-stop-token-missing"


def test_ids_that_were_cut_to_one_length_lack_the_stop_token(only):
    def cut(*_):
        return {"input_ids": LLAMA.ids(LONG)[:32]}

    rows = five(lambda *said: padded(ids(*said), PAD, labels=False), cut)
    assert only(LLAMA, rows).rule == "data-stop-token-missing"


def test_packed_ids_need_not_end_in_a_stop_token(findings):
    stream = [each for said in PAIRS * 3 for each in ids(*said)]
    rows = [{"input_ids": stream[at : at + 40]} for at in range(0, len(stream), 40)]
    assert [(f.rule, f.severity) for f in findings(LLAMA, rows)] == [
        ("data-stop-token-missing", "info")
    ]


def test_an_encoder_needs_no_stop_token(findings):
    assert findings(ENCODER, five(lambda *said: {"input_ids": ids(*said, "")})) == []


@pytest.mark.parametrize("shape", [text, completion])
def test_texts_lack_the_eos_only_if_others_have_it(only, findings, shape):
    def with_eos(question, answer):
        return shape(question, f"{answer}</s>")

    assert only(LLAMA, five(with_eos, shape)).rule == "data-stop-token-missing"
    assert [found.severity for found in findings(LLAMA, five(shape))] == ["info"]
    assert findings(LLAMA, five(with_eos)) == []


@pytest.mark.parametrize("shape", CHATS)
def test_a_template_may_end_an_answer_with_no_stop_token(faults, shape):
    model = CHAT.but(eos_token=END)
    assert faults(model, five(shape)) == [("data-stop-token-missing", EVERY_ROW)]
    stops = {"eos_token_id": [model.id_of("eos"), CHAT.id_of("eos")]}
    assert faults(model.but(stops), five(shape)) == []


@pytest.mark.parametrize("shape", CHATS)
def test_a_header_after_the_last_stop_token_does_not_hide_it(faults, shape):
    assert faults(CHAT.but(chat_template=turns(request=HEADER)), five(shape)) == []


@pytest.mark.parametrize("shape", MASKS)
def test_a_mask_may_leave_out_the_stop_token(only, shape):
    def without_the_last(*said):
        row, column = shape(*said), shape.__name__
        return row | {column: [*row[column][:-1], MASKED * (column == "labels")]}

    assert only(CHAT, five(shape, without_the_last)).rule == "data-stop-token-masked"


@pytest.mark.parametrize("attention_mask", [True, False])
def test_masking_each_pad_id_masks_the_eos(only, attention_mask):
    def row(*said):
        return padded(ids(*said), EOS, attention_mask=attention_mask)

    def by_id(*said):
        return row(*said) | {"labels": [MASKED if i == EOS else i for i in row(*said)["input_ids"]]}

    found = only(PAD_IS_EOS, five(row, by_id))
    assert found.rule == "data-stop-token-masked" and "also the pad token" in found.fix


def test_an_attention_mask_that_hides_the_eos_is_named_in_the_fix(only):
    def row(*said, end="</s>"):
        return padded(ids(*said, end), EOS, labels=False, attention_mask=True)

    assert "attention_mask" in only(PAD_IS_EOS, five(row, lambda *said: row(*said, end=""))).fix


def test_the_stop_token_of_an_earlier_answer_may_be_masked(only):
    def two_turns(*said, hides=False):
        first, second = MASKS[0](*said), MASKS[0](*said)
        first["labels"][-1] = MASKED if hides else first["labels"][-1]
        return {column: first[column] + second[column] for column in first}

    rows = five(two_turns, lambda *said: two_turns(*said, hides=True))
    assert only(CHAT, rows).rule == "data-stop-token-masked"


def test_generation_blocks_may_leave_out_the_stop_token(faults):
    outside, inside = (
        CHAT.but(chat_template=t) for t in (with_blocks("", CLOSE), with_blocks(CLOSE))
    )
    assert faults(outside, five(conversation)) == [("data-stop-token-masked", EVERY_ROW)]
    assert faults(inside, five(conversation)) == []


def test_a_model_without_a_stop_token_is_checked_only_in_part(findings):
    [found] = findings(CHAT.but(eos_token=None), five(text))
    assert (found.rule, found.severity) == ("data-not-checked", "info")


@pytest.mark.parametrize("shape", [text, completion, pair])
def test_a_text_that_starts_with_the_bos_gets_a_second(only, shape):
    rows = five(shape, lambda question, answer: shape(f"<s>{question}", answer))
    assert only(LLAMA, rows).rule == "data-double-bos"


def test_a_text_may_bring_the_bos_that_the_tokenizer_does_not_add(faults):
    rows = five(lambda question, answer: text(END + question, answer))
    assert faults(CHAT.but(bos_token=END), rows) == []


@pytest.mark.parametrize("padding", [0, 3])
def test_ids_may_start_with_two_bos(only, padding):
    def row(question, answer):
        return {"input_ids": [PAD] * padding + ids(question, answer)}

    assert only(LLAMA, five(row, lambda q, a: row(f"<s>{q}", a))).rule == "data-double-bos"


def test_left_padding_with_the_bos_is_no_second_bos(faults):
    rows = five(lambda *said: {"input_ids": [1, 1, *ids(*said)]})
    assert faults(LLAMA.but(pad_token="<s>"), rows) == []


@pytest.mark.parametrize(("times", "expected"), [(1, []), (2, [("data-double-bos", EVERY_ROW)])])
def test_a_template_may_write_the_bos_twice(faults, times, expected):
    model = CHAT.but(bos_token=END, chat_template="{{ bos_token }}" * times + PLAIN)
    assert faults(model, five(conversation)) == expected
