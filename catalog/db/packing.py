"""Cuts a model into the sets of rows that models share, each under a digest.

Workers do this, so it imports no SQLAlchemy. The writer unpacks a set only if it is new.
"""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import msgspec

from catalog.core.chat import FORMAT_FIELDS
from catalog.core.columns import columns_of, specs_text
from catalog.core.model import FileFacts, Model, stored_row
from catalog.core.recent import Recent
from catalog.core.record import field_rows
from catalog.core.tokenizer import Tokenizer
from catalog.core.vocabulary import Merges, Vocabulary

# Added tokens are cut into blocks of ids, so that a fine-tune which adds one token to its base's
# thousands stores one block and shares the rest.
_IDS_IN_A_LIST = 128
_BYTES_PER_TOKEN = 150

_template_row = attrgetter("name", "source", "text", *(f"format.{f}" for f in FORMAT_FIELDS))
_encode = msgspec.msgpack.Encoder().encode


def digest_of(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


class Packed(msgspec.Struct, frozen=True, gc=False):
    digest: bytes
    data: bytes

    def unpack(self) -> Any:
        return msgspec.msgpack.decode(self.data)


class PackedTokens(msgspec.Struct, frozen=True, gc=False):
    digest: bytes
    spelling: str
    vocabulary_source: str | None
    lists: Sequence[tuple[str, Packed]]
    """Each list's source, and its packed flags and (id, token, written id) rows."""
    overridden: Packed | None
    """The base tokens that these lists repeat, and that `tokens` must not show twice."""


class PackedModel(msgspec.Struct, frozen=True, gc=False):
    digest: bytes
    columns: dict[str, Any]
    vocabulary: Vocabulary | None
    merges: Merges | None
    tokens: PackedTokens
    roles: Packed
    files: Sequence[tuple[FileFacts, Packed | None]]
    """Each file, with its settings moved out into a set."""
    specs: str | None
    declared_ids: Sequence[Sequence[Any]]
    """Each as a row, which costs far less to send than a dataclass."""
    stop_tokens: Sequence[Sequence[Any]]
    templates: Sequence[Sequence[Any]]
    findings: Sequence[Sequence[Any]]


def pack(model: Model, recent: Recent) -> PackedModel:
    tokenizer = model.tokenizer
    columns = columns_of(tokenizer)
    key = tokenizer.listed, columns["vocabulary"], tokenizer.vocabulary_source, tokenizer.spelling
    size = _BYTES_PER_TOKEN * len(tokenizer.listed)
    tokens = recent.once(key, size, lambda: _pack_tokens(tokenizer))
    roles = _pack(field_rows(tokenizer.roles))
    files = [
        (
            msgspec.structs.replace(file, settings=()),
            _pack(file.settings) if file.settings else None,
        )
        for file in model.files
    ]
    templates = [_template_row(template) for template in tokenizer.templates]
    findings = list(map(stored_row, model.diagnostics))
    declared_ids, stops = field_rows(tokenizer.declared_ids), field_rows(tokenizer.stop_tokens)
    rest = (specs_text(tokenizer), declared_ids, stops, templates, findings)
    file_digests = [(file, settings and settings.digest) for file, settings in files]
    digest = digest_of(_encode((columns, tokens.digest, roles.digest, file_digests, rest)))
    return PackedModel(
        digest, columns, tokenizer.vocabulary, tokenizer.merges, tokens, roles, files, *rest
    )


def _pack(rows: object) -> Packed:
    data = _encode(rows)
    return Packed(digest_of(data), data)


def _pack_tokens(tokenizer: Tokenizer) -> PackedTokens:
    groups: defaultdict[tuple[Any, ...], list[tuple[int, str, int | None]]] = defaultdict(list)
    for t in tokenizer.listed:
        flags = (t.added, t.special, t.lstrip, t.rstrip, t.normalized, t.single_word)
        groups[t.source, flags, t.id // _IDS_IN_A_LIST].append((t.id, t.token, t.written_id))
    lists = [(source, _pack((flags, sorted(rows)))) for (source, flags, _), rows in groups.items()]

    base = tokenizer.vocabulary
    repeated = sorted((t.token, t.id) for t in tokenizer.listed if base and t.token in base)
    content = (
        base and base.fingerprint,
        tokenizer.vocabulary_source,
        tokenizer.spelling,
        sorted((source, packed.digest) for source, packed in lists),
    )
    return PackedTokens(
        digest_of(_encode(content)),
        tokenizer.spelling,
        tokenizer.vocabulary_source,
        lists,
        _pack(repeated) if repeated else None,
    )
