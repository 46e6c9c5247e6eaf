"""A chat model in which each byte is a token, and rows whose lengths are known."""

import json

from tests.queries.chat_models import PLAIN, says, write_chat_model

AROUND_AN_ANSWER = 23
"""The tokens of a row from `chat`, without those of its answer."""


def write_model(folder, template=PLAIN, **settings):
    return write_chat_model(folder, template, eos_token="<|close|>", **settings)


def chat(answer):
    return {"messages": [says("user", "Hi"), says("assistant", answer)]}


def of_length(tokens):
    return chat("x" * (tokens - AROUND_AN_ANSWER))


LENGTHS = [30, 50, 25, 60]
ROWS = list(map(of_length, LENGTHS))
CUT = 40
"""This cuts off the ends of rows 2 and 4."""


def lines(rows):
    """A text is written as it is, so that it can be a broken row or a blank line."""
    return "".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows)


def write_rows(path, rows=ROWS):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(lines(rows))
    return path


def about_data(findings):
    return [each for each in findings if each.rule.startswith(("data-", "not-checked"))]


def faults(findings):
    return [(each.rule, each.rows) for each in about_data(findings)]
