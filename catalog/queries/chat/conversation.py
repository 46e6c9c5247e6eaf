"""Takes the conversation for `chat` from a file or from Python values."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext, suppress
from typing import Any

from msgspec.structs import replace

from catalog.core.chat import Conversation
from catalog.core.documents import FileProblem
from catalog.core.limits import CONVERSATION_BYTES
from catalog.core.text import printable
from catalog.errors import CatalogError, SourceError, UsageError
from catalog.formats.conversation import as_request, parse_conversation
from catalog.sources.credentials import refuse_address
from catalog.sources.file_errors import STANDARD_INPUT, explaining

Given = str | os.PathLike[str] | Iterable[Any] | None

SAMPLE = (
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Hello!"},
    {"role": "assistant", "content": "Hi."},
    {"role": "user", "content": "What is a token?"},
)


def conversation_from(
    given: Given, variables: Mapping[str, Any], generation_prompt: bool
) -> Conversation:
    if isinstance(given, str | os.PathLike):
        conversation = _read(os.fspath(given))
    else:
        conversation = _checked(SAMPLE if given is None else given, "The conversation")
    if variables:
        merged = replace(conversation, variables={**conversation.variables, **variables})
        conversation = _checked(as_request(merged), "A variable")
    return replace(
        conversation, generation_prompt=conversation.generation_prompt and generation_prompt
    )


def _read(path: str) -> Conversation:
    refuse_address(path, "A conversation")
    try:
        with (
            explaining(STANDARD_INPUT if path == "-" else path),
            nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file,
        ):
            return parse_conversation(file.read(CONVERSATION_BYTES + 1))
    except SourceError as error:
        if not _may_have_rows(path):
            raise
        raise SourceError(f"{error} If it is a dataset, pick a row with --row N.") from error


def _may_have_rows(path: str) -> bool:
    from catalog.formats.datasets import is_dataset
    from catalog.sources.datasets import found_shards

    # A pipe cannot be read a second time.
    if os.path.isfile(path) or os.path.isdir(path):
        with suppress(CatalogError), found_shards([path]) as shards:
            return is_dataset(shards[0])
    return False


def _checked(value: object, subject: str) -> Conversation:
    """Pass Python values through JSON, so that a template gets plain data and nothing else."""
    try:
        text = json.dumps(value, ensure_ascii=False)
        return parse_conversation(text.encode(errors="backslashreplace"))
    except (TypeError, ValueError, RecursionError, FileProblem) as error:
        raise UsageError(printable(f"{subject} cannot be used: {error}.")) from error
