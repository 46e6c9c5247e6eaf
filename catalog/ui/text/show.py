"""One model on a page."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from catalog.core.text import counted, first_few, fold_runs, printable
from catalog.core.tokenizer import APPENDED
from catalog.records import ModelDetails, Role, Token
from catalog.ui.text.chat_formats import own_formats, stop_rows
from catalog.ui.text.findings import finding_lines
from catalog.ui.text.lists import flags_cell
from catalog.ui.text.table import (
    UNKNOWN,
    Cell,
    known,
    name_cell,
    source_cell,
    table,
    text_cell,
    token_cell,
)
from catalog.ui.text.wrap import Heading, prose

_INDENT = "  "
_TOKENS_ON_A_LINE = 4
_TOKEN_LINES = 12
_WHEN_APPENDED = "appended to the vocabulary on loading"


def show(model: ModelDetails) -> Iterator[str]:
    yield Heading(name_cell(model.name, model.stale))
    if model.stale:
        yield from prose("A file has become unreadable, so all this was read earlier.", _INDENT)
    yield from table(None, overview(model), _INDENT)
    yield from _section("Roles", _roles(model))
    yield from _section(
        "What the chat template does with test conversations", own_formats(model.chat_templates)
    )
    stops = table(("runtime", "id", "token", "source"), stop_rows(model.stop_tokens), _INDENT)
    yield from _section("Generation stops at", stops)
    yield from _section("Added and special tokens", _added_tokens(model.added_tokens))
    yield from _section("Token ids in the model's configs", _declared_ids(model))
    yield from _section("Files", _files(model))
    found = (finding_lines(finding, False, _INDENT) for finding in model.findings)
    yield from _section("Findings", (line for lines in found for line in lines))


def _section(title: str, lines: Iterable[str]) -> list[str]:
    body = list(lines)
    return ["", Heading(title), *body] if body else []


def overview(model: ModelDetails) -> list[tuple[str, Cell]]:
    loads_as = model.loaded_class
    differs = loads_as and loads_as != (model.tokenizer_class or "").removesuffix("Fast")
    templates = [f"{t.name} ({t.source})" for t in model.chat_templates]
    rows = model.embedding_rows
    facts = {
        "path": name_cell(model.path),
        "revision": model.revision,
        "class": f"{known(model.tokenizer_class)}{f' (loads as {loads_as})' if differs else ''}",
        "model type": model.model_type,
        "base model": model.base_model and name_cell(model.base_model),
        "tokens": _token_count(model),
        "embedding rows": UNKNOWN if rows is None else f"{rows:,} ({model.embedding_rows_source})",
        "max length": f"{model.model_max_length:,}" if model.model_max_length else "not set",
        "padding side": model.padding_side,
        "chat template": ", ".join(templates),
    }
    return [(label, value) for label, value in facts.items() if value]


def _token_count(model: ModelDetails) -> str:
    if model.vocab_size is None:
        return f"{UNKNOWN}: {model.why_incomplete}"
    if model.base_size is None or model.base_size == model.vocab_size:
        return f"{model.vocab_size:,}"
    beyond = model.vocab_size - model.base_size
    return f"{model.vocab_size:,} ({model.base_size:,} in the base vocabulary and {beyond:,} more)"


def _roles(model: ModelDetails) -> Iterator[str]:
    single = [role for role in model.roles if role.role != "additional"]
    header = ("role", "token", "id", "token comes from", "id comes from")
    yield from table(header, map(_role_row, single), _INDENT)
    if additional := [role.token or "" for role in model.roles if role.role == "additional"]:
        listed = first_few(fold_runs(additional), _TOKENS_ON_A_LINE)
        yield from prose(
            listed,
            f"{_INDENT}{counted(len(additional), 'additional special token')}: ",
            _INDENT * 2,
        )
    for note in model.notes:
        yield from prose(note, _INDENT)


def _role_row(role: Role) -> tuple[Cell, ...]:
    source = source_cell(role.source)
    if role.status == "none":
        return role.role, "none", "", source, ""
    origin = _WHEN_APPENDED if role.id_source == APPENDED else role.id_source
    reason = origin if role.status == "known" else f"({origin})"
    return role.role, token_cell(role.token), known(role.id), source, reason


def _added_tokens(tokens: tuple[Token, ...]) -> Iterator[str]:
    def run_key(numbered: tuple[int, Token]) -> tuple[int, str, str]:
        position, token = numbered
        moved = "" if token.written_id is None else " (which gives other ids)"
        return token.id - position, flags_cell(token), text_cell(token.source) + moved

    rows = []
    for (_, flags, source), numbered in groupby(enumerate(tokens), run_key):
        run = [token for _, token in numbered]
        ids = f"{run[0].id}-{run[-1].id}" if len(run) > 1 else str(run[0].id)
        folded = fold_runs(token.token for token in run)
        shown = " ".join(folded[:_TOKENS_ON_A_LINE]) + " …" * (len(folded) > _TOKENS_ON_A_LINE)
        rows.append((ids, shown, flags, source))
    yield from table(("ids", "tokens", "flags", "source"), rows[:_TOKEN_LINES], _INDENT)
    if len(tokens) > min(len(rows), _TOKEN_LINES):
        yield f"{_INDENT}{counted(len(tokens), 'token')}; `tokcat tokens --added` lists each."


def _declared_ids(model: ModelDetails) -> Iterator[str]:
    rows = []
    for file, of_file in groupby(model.declared_ids, lambda claim: claim.file):
        by_key = groupby(of_file, lambda claim: claim.key)
        claims = (f"{key} {', '.join(str(c.id) for c in ids)}" for key, ids in by_key)
        rows.append((text_cell(file), "; ".join(claims)))
    return table(None, rows, _INDENT)


def _files(model: ModelDetails) -> Iterator[str]:
    rows = (
        (
            text_cell(file.name),
            file.kind,
            file.size,
            printable(file.problem or (f"read despite: {file.repairs}" if file.repairs else "")),
        )
        for file in model.files
    )
    return table(("name", "kind", "bytes", ""), rows, _INDENT)
