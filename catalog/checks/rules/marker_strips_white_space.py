"""A control token of the chat template strips the white space that the template writes beside it.

Fires when an added token has `rstrip` and the template writes white space after it, or `lstrip` and
white space before it. The official Phi-3 folders are like this and were trained that way, which
makes it only `info`.

Why it matters: The line breaks of the rendered text never reach the model. A runtime that ignores
the flag feeds it other ids, and a trainer that looks for a header with its line break finds none.

Fix: None is needed if the model was trained that way. Otherwise turn the flag off in every file.
"""

import re
from collections.abc import Iterator

from catalog.checks.analysis.chats import working_chats
from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.tokenizer import ListedToken
from catalog.core.wording import agree, evidence, joined, shown_tokens
from catalog.loaders.facts import ModelFacts

# Their messages have no white space at either end, so any that a marker meets is the template's.
_PROBES = ("second question", "system and answer", "answer", "question", "tool result")


@rule("info", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not model.tokenizer.templates:
        return
    stripping = [t for t in model.tokenizer.listed if (t.rstrip or t.lstrip) and t.token.strip()]
    for chat in working_chats(model) if stripping else ():
        prompts = "\0".join(chat.probed.prompt(probe) or "" for probe in _PROBES)
        if not (found := [each for token in stripping for each in _swallowed(token, prompts)]):
            continue
        tokens = list(dict.fromkeys(token for token, _, _ in found))
        flags = joined(flag for _, flag, _ in found)
        yield Diagnostic(
            **chat.place,
            message=(
                f"The {chat.title} writes {excerpt(found[0][2])}, but {shown_tokens(tokens)} "
                f"{agree(len(tokens), 'has', 'have')} {flags} set, so that white space never "
                "reaches the model."
            ),
            fix=f"none is needed if the model was trained that way; otherwise set {flags} to false",
            evidence=evidence(tokens),
        )
        return


def _swallowed(listed: ListedToken, prompts: str) -> Iterator[tuple[str, str, str]]:
    """Yield the token, each flag of it that takes white space, and the two together."""
    if listed.token not in prompts:
        return
    token = re.escape(listed.token)
    if listed.rstrip and (found := re.search(rf"{token}\s{{1,8}}", prompts)):
        yield listed.token, "rstrip", found[0]
    if listed.lstrip and (found := re.search(rf"\s{{1,8}}{token}", prompts)):
        yield listed.token, "lstrip", found[0]
