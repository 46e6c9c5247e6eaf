"""The chat template writes a control token that is not in the vocabulary.

Fires when a template writes a marker such as `<|im_end|>`, `<｜User｜>` or `<end_of_turn>` that the
vocabulary lacks. Markers in comments, and those that the template only searches for or replaces, do
not count; nor do `[INST]`, `<<SYS>>` and plain tags such as `<tools>`. Zephyr and many others were
trained on role headers in pieces, so those are only `info` if every answer ends in a real token and
the header does not look misspelt. It needs the whole vocabulary.

Why it matters: The marker reaches the model as several ordinary pieces, and generation cannot stop
on it by id.

Fix: Correct the marker's spelling, or add it as a token and train the model on it.
"""

import re
from collections.abc import Iterator

from catalog.checks.advice.nearest import nearest_token
from catalog.checks.analysis.chats import Chat, every_chat, runaway, stop_texts
from catalog.checks.analysis.excerpts import excerpt_from
from catalog.checks.analysis.refusals import refusal_of
from catalog.checks.causes import token_causes
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import agree, evidence, shown, shown_tokens
from catalog.loaders.facts import ModelFacts
from catalog.loaders.templates.probes import ANSWER

# A percent sign or a brace makes it a format string, not a marker.
_CONTROL = re.compile(
    r"<[|｜][^|｜%{}]+[|｜]>"
    r"|<(start|end)_of_turn>|<end_of_utterance>|<\|turn>|<turn\|>|\[\|endofturn\|\]"
)
_NAMES_A_ROLE = re.compile(
    r"\W+(system|developer|user|human|assistant|bot|model|tool|function|observation|ipython)\W+",
    re.IGNORECASE,
).fullmatch


@rule("warning", needs=("files", "loading", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if model.tokenizer.vocab_size is None:
        return
    unknown: dict[str, Chat] = {}
    seen: set[str] = set()
    turn_ends: set[str] = set()
    for chat in every_chat(model):
        new = [m for m in _markers(chat) if m not in seen and _is_unknown(model, m)]
        seen.update(new)
        if new and not _is_broken(model, chat):
            unknown |= dict.fromkeys(new, chat)
            turn_ends |= _ends(chat).intersection(new)
    if not unknown or model.custom_code:
        return
    # A token such as "<|end|>\n" holds the marker and more.
    added = "\0".join([*model.written.contents, *model.listed_ids])
    within_added = {found[1] for found in re.finditer(f"(?=({_CONTROL.pattern}))", added)}
    if not (markers := [marker for marker in unknown if marker not in within_added]):
        return
    ends = [marker for marker in markers if marker in turn_ends]
    digest = evidence(markers)
    markers = list(dict.fromkeys([*ends, *markers]))
    chat, names = unknown[markers[0]], shown_tokens(markers)
    template = chat.template
    nearest = nearest_token(markers[0], model.tokenizer) if len(markers) == 1 else None
    hint = f" (the most similar token is {shown(nearest)})" if nearest else ""
    if nearest:
        fix = f"write {shown(nearest)} for {names} in {template.source}"
    else:
        fix = (
            "unless the model was trained with this template as it is, use the model's own "
            f"control tokens in {template.source}, or add {names} to the tokenizer and train the "
            "new embedding rows"
        )
    is_usual = not (ends or nearest) and all(_is_header(model, unknown[m], m) for m in markers)
    ending = excerpt_from(chat.probed.prompt("answer") or "", ANSWER)
    if is_usual:
        harm = (
            f". Answers do end in a token of the vocabulary, as in the sample {ending}, so the "
            "model may have been trained this way."
        )
    elif ends and chat.probed.closing and ends[0] in chat.probed.closing:
        harm = f", and cannot serve as a stop id, although a sample answer ends with {ending}."
    else:
        harm = ", and cannot serve as a stop id."
    yield Diagnostic(
        **chat.place,
        message=(
            f"The {chat.title} writes {names}, which the vocabulary lacks{hint}. "
            f"{agree(len(markers), 'It', 'Each')} is split into several tokens{harm}"
        ),
        evidence=digest,
        fix=fix,
        severity="info" if is_usual else "warning",
        causes=token_causes(markers),
    )


def _markers(chat: Chat) -> tuple[str, ...]:
    return (*chat.probed.markers, *chat.probed.built_markers)


def _is_unknown(model: ModelFacts, marker: str) -> bool:
    return bool(_CONTROL.fullmatch(marker)) and model.id_of(marker) is None


def _is_broken(model: ModelFacts, chat: Chat) -> bool:
    refusal = refusal_of(model, chat)
    return bool(runaway(chat.probed) or (refusal and refusal.is_total and not refusal.needs_more))


def _ends(chat: Chat) -> set[str]:
    return {marker for ending in chat.probed.endings(plain=True) for marker in ending.markers}


def _is_header(model: ModelFacts, chat: Chat, marker: str) -> bool:
    """Return whether a marker starts a turn, in a format whose answers end in a real token."""
    headers = "".join((chat.probed.assistant_start or "", *(chat.probed.after_answer or ())))
    if marker not in headers and not _NAMES_A_ROLE(marker):
        return False
    closing = chat.probed.closing or ""
    markers = chat.probed.cutter.ending(closing).markers
    is_token = any(model.id_of(marker) is not None for marker in markers)
    return is_token or any(token in closing for token in stop_texts(model))
