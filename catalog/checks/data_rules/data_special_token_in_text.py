"""A text in a row contains a special token, and is encoded with that token's id.

Looks in each message, and inside each plain text. These are taken to be intended: a bos at the
start of a text, a stop token at its end, the two together between documents, a text that is already
a rendered chat, placeholders for images and masks, and an assistant's markers for reasoning and
tools.

Why it matters: The model sees an end marker in the middle of a text or a turn, and learns to stop
there or to ignore the token. HTML's `<s>` and `</s>` are a common source.

Fix: Remove or rewrite the token in those texts.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise

from catalog.checks.analysis.excerpts import excerpt_around
from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.dataset import Chat, Text
from catalog.core.model import Diagnostic
from catalog.core.training import FedRow
from catalog.core.wording import shown
from catalog.loaders.templates.turns import marks_part_of_a_turn

_IS_PLACEHOLDER = re.compile(
    r"image|img|audio|video|vision|box|quad|ref|mask|extra_id|fim|unk", re.IGNORECASE
).search


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    for fed in row.sequences:
        if isinstance(fed.sample, Chat):
            matches = _in_messages(fed.sample, training)
        else:
            matches = _in_text(fed.sample.text, training) if isinstance(fed.sample, Text) else ()
        used: set[int] = set()
        for match in matches:
            # A tokenizer may be set to split special tokens as plain text.
            used = used or set(fed.ids)
            if (token_id := training.special_ids[match[0]]) in used:
                yield Fault(partial(_example, match, token_id), subject=match[0])
                return


def _in_messages(chat: Chat, training: Training) -> Iterable[re.Match[str]]:
    for message in chat.conversation.messages:
        content = message.get("content")
        parts = content if isinstance(content, list) else [{"text": content}]
        for text in (part.get("text") for part in parts if isinstance(part, dict)):
            for match in training.special_tokens.finditer(text if isinstance(text, str) else ""):
                if _is_out_of_place(match[0], training, is_written=message["role"] != "user"):
                    yield match


def _in_text(text: str, training: Training) -> Iterable[re.Match[str]]:
    matches, model = deque(training.special_tokens.finditer(text)), training.model
    if not matches:
        return []
    bos, ids = model.bos and model.bos[0], training.special_ids
    start, end = 0, len(text)
    while matches and matches[0][0] == bos and not text[start : matches[0].start()].strip():
        start = matches.popleft().end()
    opens_with_marker = matches and matches[0].start() == start and matches[0].end() < end
    if opens_with_marker or any(header in text for header in (*model.answer_headers, "[INST]")):
        return []
    endings = {*model.stop_ids, model.pad_id}
    while matches and ids[matches[-1][0]] in endings and not text[matches[-1].end() : end].strip():
        end = matches.pop().start()
    between_documents = {
        each
        for a, b in pairwise(matches)
        if ids[a[0]] in model.stop_ids and b[0] == bos and not text[a.end() : b.start()].strip()
        for each in (a, b)
    }
    inside = (match for match in matches if match not in between_documents)
    return [match for match in inside if _is_out_of_place(match[0], training, is_written=True)]


def _is_out_of_place(token: str, training: Training, *, is_written: bool) -> bool:
    """`is_written` is true of a text whose author may use the model's own markup on purpose."""
    if training.special_ids[token] in training.model.stop_ids:
        return True
    if _IS_PLACEHOLDER(token):
        return False
    is_markup = marks_part_of_a_turn(token) and "header" not in token
    return not is_written or (token in training.model.control_tokens and not is_markup)


def _example(match: re.Match[str], token_id: int) -> str:
    quoted = excerpt_around(match.string, match.start())
    return f"{shown(match[0])} becomes id {token_id} in {quoted}"


@data_rule("warning", find)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    yield fault.diagnostic(
        "a text contains a special token, and is encoded with that token's id",
        f"remove or rewrite {shown(fault.found.subject)} and other special tokens in these texts",
    )
