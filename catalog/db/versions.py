"""One version of a model as it is stored, whether it is the current one or an earlier one."""

from collections import defaultdict
from typing import Any

import msgspec
from msgspec.structs import asdict
from sqlalchemy import Connection, Row, Select, Table, bindparam, select

from catalog.core.chat import ChatFormat
from catalog.core.columns import PLAIN_FIELDS
from catalog.core.model import Diagnostic, FileFacts
from catalog.core.tokenizer import DeclaredId, StopToken, Template
from catalog.db import tables
from catalog.db.bulk import Bulk
from catalog.db.change_keys import reader_of
from catalog.db.findings import FINDINGS
from catalog.db.shared_sets import SharedSets
from catalog.db.tables import long_text, model, past_part, past_version


class Version(msgspec.Struct, frozen=True, kw_only=True):
    """One version of a model. It holds only the ids of shared rows, which `load_version` loads."""

    path: str
    revision: str | None
    stale: bool
    token_set_id: int
    role_set_id: int
    merges: str | None
    columns: dict[str, Any]
    """The plain fields that are known, and the vocabulary's fingerprint."""
    specs: str | None
    files: list[tuple[FileFacts, int | None]]
    """Each file, with the id of its set of settings."""
    declared_ids: list[DeclaredId]
    templates: list[Template]
    stop_tokens: list[StopToken]
    diagnostics: list[Diagnostic]
    reader: bytes | None = None
    """The version of the code that read the model. An earlier version does not keep it."""


def _of_model(table: Table) -> Select[Any]:
    facts = (column for column in table.c if column.name not in ("model_id", "position"))
    return select(*facts).where(table.c.model_id == bindparam("id")).order_by(*table.primary_key)


_MODEL = (
    select(model, long_text.c.text.label("specs"))
    .outerjoin(long_text, long_text.c.id == model.c.specs_id)
    .where(model.c.id == bindparam("id"))
)
_FILES = _of_model(tables.model_file)
_DECLARED_IDS = _of_model(tables.model_declared_id)
_STOP_TOKENS = _of_model(tables.model_stop_token)
_TEMPLATES = _of_model(tables.model_template).add_columns(long_text.c.text).join(long_text)
_FINDINGS = FINDINGS.where(
    tables.model_finding.c.model_id == bindparam("id"), ~tables.model_finding.c.against_base
)
_PLAIN_FILE = {"repairs": None, "problem": None, "spare": False, "settings": ()}
_PAST_COLUMNS = past_version.c.keys()[1:]


def current_version(connection: Connection, model_id: int) -> Version:
    def rows(query: Select[Any]) -> list[dict[str, Any]]:
        found = connection.execute(query, {"id": model_id})
        # The keys are of a subclass of str, which msgspec refuses.
        keys = list(map(str, found.keys()))
        return [dict(zip(keys, row, strict=True)) for row in found]

    [row] = rows(_MODEL)
    return Version(
        **{name: row[name] for name in (*_PAST_COLUMNS, "stale", "specs")},
        columns={key: row[key] for key in (*PLAIN_FIELDS, "vocabulary") if row[key] is not None},
        files=[
            (msgspec.convert({**file, "settings": ()}, FileFacts), file["setting_set_id"])
            for file in rows(_FILES)
        ],
        declared_ids=msgspec.convert(rows(_DECLARED_IDS), list[DeclaredId]),
        templates=[
            Template(t["name"], t["text"], t["source"], msgspec.convert(t, ChatFormat))
            for t in rows(_TEMPLATES)
        ],
        stop_tokens=msgspec.convert(rows(_STOP_TOKENS), list[StopToken]),
        diagnostics=[Diagnostic(**finding) for finding in rows(_FINDINGS)],
        reader=reader_of(row[model.c.change_key.name]),
    )


def keep_version(bulk: Bulk, event_id: int, version: Version) -> None:
    """Store an earlier version in parts, so that versions share the parts that did not change.

    The parts are JSON with field names. If a field is renamed, `kept_version` must still read the
    old name.
    """
    # Numbers change most often, so they are a part of their own.
    numbers = {key: value for key, value in version.columns.items() if type(value) is int}
    outline = {
        "columns": {key: value for key, value in version.columns.items() if key not in numbers},
        "declared_ids": version.declared_ids,
        "templates": [(template.name, template.source) for template in version.templates],
        "formats": [template.format for template in version.templates],
        "stop_tokens": version.stop_tokens,
    }
    parts = [
        ("outline", _json(outline), None),
        ("numbers", _json(numbers), None),
        ("recipes", version.specs or "", None),
        *(("template", template.text, None) for template in version.templates),
        *(("finding", _json(diagnostic.reported()), None) for diagnostic in version.diagnostics),
        *(("file", _json(_without_defaults(file)), set_id) for file, set_id in version.files),
    ]
    shared = SharedSets(bulk)
    bulk.add(past_version, event_id, *(getattr(version, name) for name in _PAST_COLUMNS))
    for position, (kind, text, set_id) in enumerate(parts):
        bulk.add(past_part, event_id, position, kind, shared.long_text(text), set_id)


def kept_version(connection: Connection, event_id: int) -> Version | None:
    """Return the version that an event ended, or None if it was dropped."""
    query = select(*past_version.c[*_PAST_COLUMNS]).where(past_version.c.event_id == event_id)
    if (row := connection.execute(query).first()) is None:
        return None
    parts: defaultdict[str, list[Row[Any]]] = defaultdict(list)
    its_parts = select(past_part, long_text.c.text).join(long_text).order_by(past_part.c.position)
    for part in connection.execute(its_parts.where(past_part.c.event_id == event_id)):
        parts[part.kind].append(part)
    decode = msgspec.json.decode
    outline = decode(parts["outline"][0].text)
    if "formats" not in outline:
        outline |= _chat_facts_not_kept(outline)
    formats = msgspec.convert(outline["formats"], list[ChatFormat])
    named = zip(outline["templates"], parts["template"], formats, strict=True)
    return Version(
        **row._asdict(),
        # A stale model's facts were true once, so as an earlier version it is not stale.
        stale=False,
        columns=outline["columns"] | decode(parts["numbers"][0].text),
        specs=parts["recipes"][0].text or None,
        files=[
            (FileFacts(**_PLAIN_FILE | decode(part.text)), part.setting_set_id)
            for part in parts["file"]
        ],
        declared_ids=msgspec.convert(outline["declared_ids"], list[DeclaredId]),
        templates=[Template(name, part.text, source, fmt) for (name, source), part, fmt in named],
        stop_tokens=msgspec.convert(outline["stop_tokens"], list[StopToken]),
        diagnostics=[Diagnostic(**decode(part.text)) for part in parts["finding"]],
    )


def _chat_facts_not_kept(outline: dict[str, Any]) -> dict[str, Any]:
    """Return the part of an outline that release 0.2 did not write, with each fact unknown."""
    why = "an earlier release stored this version"
    runtimes = ["llama.cpp"] if outline["columns"].get("is_gguf") else ["transformers", "vllm"]
    return {
        "formats": [{"why_unknown": why} for _ in outline["templates"]],
        "stop_tokens": [{"runtime": r, "id": None, "token": None, "source": why} for r in runtimes],
    }


def _without_defaults(file: FileFacts) -> dict[str, Any]:
    return dict(pair for pair in asdict(file).items() if pair not in _PLAIN_FILE.items())


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
