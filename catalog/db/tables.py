"""The tables behind the public views. Only a migration changes them in a catalog.

Whatever many models have in common is stored once, under a digest of its content: a parent table
holds the digest, and a child table holds the rows.

A few tables and columns were released under other names than the code uses. Such a table has its
SQL name as its first argument, and such a column has its name in the code as its `key`.
"""

from typing import Any

from sqlalchemy import (
    Boolean,
    CheckConstraint,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)
from sqlalchemy.schema import SchemaItem

from catalog.core.chat import FORMAT_FIELDS, FORMAT_FLAGS
from catalog.core.tokenizer import FLAGS, MAIN_ROLES

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)


def _shared(name: str, *more: SchemaItem) -> Table:
    return Table(
        name,
        metadata,
        Column("id", Integer, primary_key=True),
        Column("digest", LargeBinary, nullable=False, unique=True),
        *more,
    )


def _rows(name: str, *columns: SchemaItem) -> Table:
    return Table(name, metadata, *columns, sqlite_with_rowid=False)


def _owner(name: str, target: str) -> Column[Any]:
    return Column(name, Integer, ForeignKey(target, ondelete="CASCADE"), primary_key=True)


def _index_where(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where))


# A whole base vocabulary, or a few added tokens that have the same flags.
token_list = _shared(
    "token_list",
    Column("is_base", Boolean, nullable=False),
    Column("added", Boolean, nullable=False),
    *(Column(flag, Boolean) for flag in FLAGS),
)

token_entry = _rows(
    "token_entry",
    _owner("list_id", "token_list.id"),
    Column("id", Integer, primary_key=True),
    Column("token", Text, primary_key=True),
    Column("written_id", Integer),
    # This repeats the list's flag, so that two small indexes can cover the added tokens alone.
    Column("added", Boolean, nullable=False),
    Index(None, "list_id", "token"),
    _index_where("ix_token_entry_added_token", "token", "id", "added", where="added = 1"),
    _index_where("ix_token_entry_added_id", "id", "token", "added", where="added = 1"),
)

# The same tokens again as one string, which is ten times quicker to search and to load.
vocabulary = Table(
    "vocabulary",
    metadata,
    _owner("list_id", "token_list.id"),
    Column("fingerprint", Text, nullable=False, unique=True),
    Column("size", Integer, nullable=False),
    Column("packed_ids", LargeBinary),
    Column("text", LargeBinary, nullable=False),
)

merge_list = Table(
    "merge_list",
    metadata,
    Column("fingerprint", Text, primary_key=True),
    Column("size", Integer, nullable=False),
    Column("compressed", LargeBinary, nullable=False),
)

# What raw bytes were found to decode to, so that they are never decoded again.
decoded = Table(
    "decoded",
    metadata,
    Column("key", LargeBinary, primary_key=True),
    Column("vocabulary", Text, ForeignKey("vocabulary.fingerprint", ondelete="CASCADE")),
    Column("merges", Text, ForeignKey("merge_list.fingerprint", ondelete="CASCADE")),
    Column("notes", LargeBinary, nullable=False),
    # The vocabulary and merges themselves, if no model stores them because the file is spare.
    Column("spare", LargeBinary, key="inline_parts"),
)

# The base tokens that a model also has as added tokens. `tokens` must not show them twice.
overridden_set = _shared("shadow_set")

overridden_token = _rows(
    "shadow_token",
    _owner("set_id", "shadow_set.id"),
    Column("token", Text, primary_key=True),
    Column("id", Integer, nullable=False),
)

# All the tokens of a model.
token_set = _shared(
    "token_set",
    Column("spelling", Text, nullable=False),
    Column(
        "shadow_set_id", Integer, ForeignKey("shadow_set.id"), key="overridden_set_id", index=True
    ),
)

token_set_list = _rows(
    "token_set_list",
    _owner("set_id", "token_set.id"),
    Column("list_id", Integer, ForeignKey("token_list.id"), primary_key=True),
    Column("source", Text, nullable=False),
    Index(None, "list_id", "set_id", "source"),
)

role_set = _shared("role_set")

role_entry = _rows(
    "role_entry",
    _owner("set_id", "role_set.id"),
    Column("role", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("token", Text, index=True),
    Column("id", Integer, index=True),
    Column("status", Text, nullable=False),
    Column("source", Text),
    Column("id_source", Text, nullable=False),
    Index(None, "role", "id", "token", "status"),
    CheckConstraint("status in ('known', 'none', 'unknown')", name="status"),
    CheckConstraint("(status = 'known') = (id is not null and token is not null)", name="known"),
)

long_text = _shared("long_text", Column("text", Text, nullable=False))

setting_set = _shared("setting_set")

setting_entry = _rows(
    "setting_entry",
    _owner("set_id", "setting_set.id"),
    Column("key", Text, primary_key=True),
    Column("value", Text),
    Column("long_text_id", Integer, ForeignKey("long_text.id")),
    _index_where("ix_setting_entry_long_text_id", "long_text_id", where="long_text_id is not null"),
    CheckConstraint("(value is null) <> (long_text_id is null)", name="one_value"),
)

model = Table(
    "model",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    # Bytes, because a path need not be valid text.
    Column("identity", LargeBinary, nullable=False),
    # See `change_keys.py`. NULL makes ingest read the model again.
    Column("signature", LargeBinary, key="change_key"),
    # A digest of the facts, which tells a changed model from one that was only touched.
    Column("digest", LargeBinary, nullable=False),
    Column("stale", Boolean, nullable=False),
    Column("path", Text, nullable=False),
    Column("revision", Text),
    Column("token_set_id", Integer, ForeignKey("token_set.id"), nullable=False),
    Column("role_set_id", Integer, ForeignKey("role_set.id"), nullable=False),
    Column("vocabulary", Text, ForeignKey("vocabulary.fingerprint")),
    Column("merges", Text, ForeignKey("merge_list.fingerprint"), index=True),
    Column("tokenizer_class", Text),
    Column("loaded_class", Text),
    Column("model_type", Text),
    Column("base_model", Text),
    Column("vocab_size", Integer),
    Column("why_incomplete", Text),
    Column("vocabulary_source", Text),
    Column("model_max_length", Integer),
    Column("padding_side", Text),
    Column("embedding_rows", Integer),
    Column("embedding_rows_source", Text),
    Column("config_vocab_size", Integer),
    Column("algorithm", Text),
    Column("lowercases", Boolean),
    Column("adds_bos", Boolean),
    Column("adds_eos", Boolean),
    # Repeated from the roles, because grouping by a column is a hundred times quicker.
    *(Column(f"{role}_token", Text) for role in MAIN_ROLES),
    *(Column(f"{role}_id", Integer) for role in MAIN_ROLES),
    *(Column(f"{role}_status", Text, nullable=False) for role in MAIN_ROLES),
    Column("is_gguf", Boolean, nullable=False, server_default=text("0")),
    Column("unpadded_vocab_size", Integer),
    # JSON: how each loader splits text. NULL for a model that the first format stored.
    Column("recipes_id", Integer, ForeignKey("long_text.id"), key="specs_id", index=True),
    # The link or branch that gave the model its name, if any. The name follows where that leads.
    Column("way", LargeBinary, key="via_link"),
    # A digest of the files' sizes and modification times, which a move leaves as they are.
    Column("stamp", Integer, key="move_key", index=True),
    # A digest of the service that holds its bucket; empty if there is no choice of service, and
    # NULL if an earlier format did not record it.
    Column("endpoint", Text, server_default=""),
    UniqueConstraint("identity", "endpoint"),
    _index_where("ix_model_way", "via_link", where="way is not null"),
    Index(None, "name", "token_set_id"),
    Index(None, "token_set_id", "name"),
    Index(None, "role_set_id", "name", "stale"),
    Index(None, "vocabulary", "name"),
    Index(None, "pad_id", "name"),
    Index(None, "eos_id", "name"),
)

model_file = _rows(
    "model_file",
    _owner("model_id", "model.id"),
    Column("name", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("sha256", Text),
    Column("repairs", Text),
    Column("problem", Text),
    Column("spare", Boolean, nullable=False),
    # Whether the stored facts rest on this file. If such a file breaks, they become stale.
    Column("relied_on", Boolean, nullable=False),
    Column("setting_set_id", Integer, ForeignKey("setting_set.id"), index=True),
    _index_where("ix_model_file_problem", "model_id", where="problem is not null"),
)

model_declared_id = _rows(
    "model_declared_id",
    _owner("model_id", "model.id"),
    Column("position", Integer, primary_key=True),
    Column("file", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("id", Integer, nullable=False, index=True),
    Column("key", Text, nullable=False),
    Index(None, "role", "id"),
)

model_template = _rows(
    "model_template",
    _owner("model_id", "model.id"),
    Column("name", Text, primary_key=True),
    Column("source", Text, nullable=False),
    Column("long_text_id", Integer, ForeignKey("long_text.id"), nullable=False, index=True),
    # These are the model's and not the text's, because a prompt has the model's bos and eos in it.
    *(Column(name, Boolean if name in FORMAT_FLAGS else Text) for name in FORMAT_FIELDS),
    Index(None, "format"),
)

model_stop_token = _rows(
    "model_stop_token",
    _owner("model_id", "model.id"),
    Column("position", Integer, primary_key=True),
    Column("runtime", Text, nullable=False),
    Column("id", Integer, index=True),
    Column("token", Text, index=True),
    Column("source", Text, nullable=False),
)

model_finding = Table(
    "model_finding",
    metadata,
    _owner("model_id", "model.id"),
    Column("position", Integer, primary_key=True),
    Column("rule", Text, nullable=False, index=True),
    Column("severity", Text, nullable=False, index=True),
    Column("file", Text),
    Column("key", Text),
    Column("message", Text, nullable=False),
    Column("fix", Text, nullable=False),
    Column("fixable", Text),
    Column("evidence", Text),
    Column("hides", Text),
    Column("line", Integer),
    # Such a finding rests on two models, so it is no part of either's versions.
    Column("against_base", Boolean, nullable=False, server_default=text("0")),
    CheckConstraint("severity in ('error', 'warning', 'info')", name="severity"),
)

# An adapter whose findings against its base are stored.
base_comparison = Table(
    "base_comparison",
    metadata,
    _owner("model_id", "model.id"),
    # NULL if the base is not in the catalog.
    Column("base_id", Integer, ForeignKey("model.id", ondelete="SET NULL"), index=True),
    # Where the recorded path led from the working folder, which a later ingest may not share.
    Column("path", LargeBinary),
    # A digest of both models and of the rules. NULL once the base has changed.
    Column("digest", LargeBinary),
)

# Files that turned out not to be a model. They are not opened again until they change.
non_model = Table(
    "passed_over",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("identity", LargeBinary, nullable=False, unique=True),
    Column("signature", LargeBinary, key="change_key", nullable=False),
)

# A further name of a model, as when two links have come to lead to it.
alias = _rows(
    "alias",
    Column("name", Text, primary_key=True),
    Column("model_id", ForeignKey("model.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("way", LargeBinary, key="via_link"),
)

# A model that an ingest has added, until the end of the ingest shows whether it only moved.
pending_model = Table(
    "newcomer",
    metadata,
    _owner("model_id", "model.id"),
    Column("wanted_name", Text, nullable=False),
)

# History belongs to a name, which may pass from one model's row to another's.
event = Table(
    "event",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("model", Text, nullable=False),
    Column("time", Text, nullable=False),
    # If false, the event happened at some point before `time`, which is that of a migration.
    Column("is_dated", Boolean, nullable=False),
    Column("change", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("revision", Text),
    # The number of the version that this event ended, if any. A name's versions count from 1.
    Column("ended", Integer),
    Index(None, "model", "ended"),
)

past_version = Table(
    "past_version",
    metadata,
    _owner("event_id", "event.id"),
    Column("path", Text, nullable=False),
    Column("revision", Text),
    Column("token_set_id", Integer, ForeignKey("token_set.id"), nullable=False, index=True),
    Column("role_set_id", Integer, ForeignKey("role_set.id"), nullable=False, index=True),
    Column("merges", Text, ForeignKey("merge_list.fingerprint"), index=True),
)

# The columns of `model` by which a pruned model is recognised when it turns up again.
pruned_model = Table(
    "pruned_model",
    metadata,
    _owner("event_id", "past_version.event_id"),
    Column("name", Text, nullable=False, unique=True),
    Column("identity", LargeBinary, nullable=False, index=True),
    Column("way", LargeBinary, key="via_link", index=True),
    Column("stamp", Integer, key="move_key"),
    Column("digest", LargeBinary, nullable=False),
    Column("endpoint", Text),
)

# The rest of a past version, in pieces that versions share. `db/versions.py` says which.
past_part = _rows(
    "past_part",
    _owner("event_id", "past_version.event_id"),
    Column("position", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("long_text_id", Integer, ForeignKey("long_text.id"), nullable=False, index=True),
    Column("setting_set_id", Integer, ForeignKey("setting_set.id")),
    _index_where(
        "ix_past_part_setting_set_id", "setting_set_id", where="setting_set_id is not null"
    ),
)
