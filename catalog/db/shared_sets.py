"""Stores what models share, each thing once, and frees it when no model uses it."""

from collections.abc import Mapping

from sqlalchemy import Connection, Table, delete, exists

from catalog.core.decoding import Decoded
from catalog.core.reader_version import decoder_version
from catalog.core.vocabulary import Merges, Vocabulary
from catalog.db import tables
from catalog.db.bulk import Bulk
from catalog.db.decodes import inline_parts
from catalog.db.packing import Packed, PackedTokens, digest_of

_LONG_SETTING_CHARACTERS = 200
_PLAIN_TOKEN_FLAGS = (False, False, None, None, None, None)


class SharedSets:
    """Each method returns the id of a shared value, and stores the value first if it is new."""

    def __init__(self, bulk: Bulk) -> None:
        self._bulk = bulk
        self._ids: dict[tuple[Table, bytes], int | None] = {}

    def token_set(self, tokens: PackedTokens, vocabulary: Vocabulary | None) -> int:
        if found := self._find(tables.token_set, tokens.digest):
            return found
        links = [(self._token_list(packed), source) for source, packed in tokens.lists]
        if vocabulary:
            links.append((self._vocabulary(vocabulary), tokens.vocabulary_source or ""))
        overridden_id = tokens.overridden and self._overridden_set(tokens.overridden)
        set_id = self._bulk.add(
            tables.token_set, None, tokens.digest, tokens.spelling, overridden_id
        )
        self._bulk.add_many(tables.token_set_list, ((set_id, *link) for link in links))
        return set_id

    def role_set(self, roles: Packed) -> int:
        if found := self._find(tables.role_set, roles.digest):
            return found
        set_id = self._bulk.add(tables.role_set, None, roles.digest)
        rows = ((set_id, role, at, *rest) for at, (role, *rest) in enumerate(roles.unpack()))
        self._bulk.add_many(tables.role_entry, rows)
        return set_id

    def setting_set(self, settings: Packed) -> int:
        if found := self._find(tables.setting_set, settings.digest):
            return found
        set_id = self._bulk.add(tables.setting_set, None, settings.digest)
        values = dict(settings.unpack())
        for key in [key for key, text in values.items() if len(text) > _LONG_SETTING_CHARACTERS]:
            self._bulk.add(tables.setting_entry, set_id, key, None, self.long_text(values.pop(key)))
        self._bulk.add_settings(set_id, values)
        return set_id

    def long_text(self, text: str) -> int:
        digest = digest_of(text.encode())
        found = self._find(tables.long_text, digest)
        return found or self._bulk.add(tables.long_text, None, digest, text)

    def merges(self, merges: Merges) -> str:
        if not self._has_merges(merges):
            self._bulk.add(tables.merge_list, merges.fingerprint, merges.count, merges.compressed)
        return merges.fingerprint

    def remember_decodes(self, decodes: Mapping[bytes, Decoded]) -> None:
        for key, decoded in decodes.items():
            vocabulary, merges = decoded.vocabulary, decoded.merges
            if not (vocabulary or merges) or self._bulk.find(tables.decoded.c.key, key):
                continue
            is_stored = not vocabulary or self._find_vocabulary(vocabulary)
            if is_stored and (not merges or self._has_merges(merges)):
                parts = (vocabulary and vocabulary.fingerprint, merges and merges.fingerprint)
                self._bulk.add(tables.decoded, key, *parts, decoded.notes, None)
            else:
                self._bulk.add(
                    tables.decoded, key, None, None, decoded.notes, inline_parts(decoded)
                )

    def _find(self, table: Table, digest: bytes) -> int | None:
        """Return a stored value's id. It is remembered, since a batch asks for few many times."""
        if not (found := self._ids.get((table, digest))):
            found = self._ids[table, digest] = self._bulk.find(table.c.digest, digest)
        return found

    def _has_merges(self, merges: Merges) -> bool:
        return bool(self._bulk.find(tables.merge_list.c.fingerprint, merges.fingerprint))

    def _find_vocabulary(self, vocabulary: Vocabulary) -> int:
        return self._bulk.find(tables.vocabulary.c.fingerprint, vocabulary.fingerprint) or 0

    def _vocabulary(self, vocabulary: Vocabulary) -> int:
        if found := self._find_vocabulary(vocabulary):
            return found
        digest = bytes.fromhex(vocabulary.fingerprint)
        list_id = self._bulk.add(tables.token_list, None, digest, True, *_PLAIN_TOKEN_FLAGS)
        packed = (vocabulary.size, vocabulary.packed_ids, vocabulary.text)
        self._bulk.add(tables.vocabulary, list_id, vocabulary.fingerprint, *packed)
        self._bulk.add_vocabulary_entries(list_id, vocabulary)
        return list_id

    def _token_list(self, tokens: Packed) -> int:
        if found := self._find(tables.token_list, tokens.digest):
            return found
        (added, *flags), rows = tokens.unpack()
        list_id = self._bulk.add(tables.token_list, None, tokens.digest, False, added, *flags)
        self._bulk.add_many(tables.token_entry, ((list_id, *row, added) for row in rows))
        return list_id

    def _overridden_set(self, tokens: Packed) -> int:
        if found := self._find(tables.overridden_set, tokens.digest):
            return found
        set_id = self._bulk.add(tables.overridden_set, None, tokens.digest)
        self._bulk.add_many(tables.overridden_token, ((set_id, *row) for row in tokens.unpack()))
        return set_id


def forget_old_decodes(connection: Connection) -> None:
    """Delete the decodes of other releases' parsers, which nothing will ask for again."""
    key, start = tables.decoded.c.key, decoder_version()
    connection.execute(delete(tables.decoded).where((key < start) | (key > start + b"\xff" * 32)))


def forget_inline_decodes(connection: Connection) -> None:
    """Delete the decodes that no model owns, since they may be those of a removed model."""
    connection.execute(delete(tables.decoded).where(tables.decoded.c.inline_parts.is_not(None)))


def free_unused(connection: Connection) -> None:
    """Delete what no version uses. The order matters: each line may free those below it."""
    past, part = tables.past_version.c, tables.past_part.c
    for key, *users in (
        (tables.token_set.c.id, tables.model.c.token_set_id, past.token_set_id),
        (tables.token_list.c.id, tables.token_set_list.c.list_id),
        (tables.overridden_set.c.id, tables.token_set.c.overridden_set_id),
        (tables.merge_list.c.fingerprint, tables.model.c.merges, past.merges),
        (tables.role_set.c.id, tables.model.c.role_set_id, past.role_set_id),
        (tables.setting_set.c.id, tables.model_file.c.setting_set_id, part.setting_set_id),
        (
            tables.long_text.c.id,
            tables.setting_entry.c.long_text_id,
            tables.model_template.c.long_text_id,
            tables.model.c.specs_id,
            part.long_text_id,
        ),
    ):
        unused = (~exists().where(user == key) for user in users)
        connection.execute(delete(key.table).where(*unused))
