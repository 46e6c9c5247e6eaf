"""The first tables and views."""

import sqlalchemy as sa
from alembic import op

revision = "tokcat_0001"
down_revision = None

_TOKENS_OF_MODELS = """
    select m.name as model, t.id, t.token,
        l.added, l.special, l.lstrip, l.rstrip, l.normalized, l.single_word,
        s.source, t.written_id
    from model m
    join token_set_list s on s.set_id = m.token_set_id
    join token_list l on l.id = s.list_id
    join token_entry t on t.list_id = l.id
"""

# Each is a plain join. SQLite would build the whole of a UNION before it filtered or grouped it.
_VIEWS = {
    "models": """
        select name, path, revision, stale, tokenizer_class, model_type, vocabulary, vocab_size,
            embedding_rows, embedding_rows_source, model_max_length,
            pad_token, pad_id, eos_token, eos_id, bos_token, bos_id, unk_token, unk_id,
            pad_status, eos_status, bos_status, unk_status,
            loaded_class, padding_side, base_model, vocabulary_source, why_incomplete
        from model
    """,
    "tokens": _TOKENS_OF_MODELS
    + """
        join token_set a on a.id = m.token_set_id
        where not l.is_base or not exists (
            select 1 from shadow_token h where h.set_id = a.shadow_set_id and h.token = t.token
        )
    """,
    "added_tokens": _TOKENS_OF_MODELS + "where not l.is_base",
    "vocabularies": """
        select v.fingerprint as vocabulary, t.id, t.token
        from vocabulary v join token_entry t on t.list_id = v.list_id
    """,
    "roles": """
        select m.name as model, r.role, r.token, r.id, r.status, r.source, r.id_source
        from model m join role_entry r on r.set_id = m.role_set_id
    """,
    "declared_ids": """
        select m.name as model, d.file, d.role, d.id, d.key
        from model m join model_declared_id d on d.model_id = m.id
    """,
    "settings": """
        select m.name as model, f.name as file, s.key,
            cast(coalesce(s.value, (select text from long_text where id = s.long_text_id)) as text)
            as value
        from model m
        join model_file f on f.model_id = m.id
        join setting_entry s on s.set_id = f.setting_set_id
    """,
    "files": """
        select m.name as model, f.name, f.kind, f.size, f.sha256, f.repairs, f.problem, f.spare
        from model m join model_file f on f.model_id = m.id
    """,
    "findings": """
        select m.name as model, f.rule, f.severity, f.file, f.key, f.message, f.fix
        from model m join model_finding f on f.model_id = m.id
    """,
    "chat_templates": """
        select m.name as model, c.name, t.text as template, c.source
        from model m
        join model_template c on c.model_id = m.id
        join long_text t on t.id = c.long_text_id
    """,
}


def upgrade() -> None:
    _create_token_tables()
    _create_role_and_setting_tables()
    _create_model_tables()
    for name, query in _VIEWS.items():
        op.execute(f"create view {name} as {query}")


def _create_token_tables() -> None:
    op.create_table(
        "token_list",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("is_base", sa.Boolean(), nullable=False),
        sa.Column("added", sa.Boolean(), nullable=False),
        sa.Column("special", sa.Boolean()),
        sa.Column("lstrip", sa.Boolean()),
        sa.Column("rstrip", sa.Boolean()),
        sa.Column("normalized", sa.Boolean()),
        sa.Column("single_word", sa.Boolean()),
        sa.PrimaryKeyConstraint("id", name="pk_token_list"),
        sa.UniqueConstraint("digest", name="uq_token_list_digest"),
    )
    op.create_table(
        "token_entry",
        sa.Column("list_id", sa.Integer(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("written_id", sa.Integer()),
        sa.Column("added", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["list_id"], ["token_list.id"], name="fk_token_entry_list_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("list_id", "id", "token", name="pk_token_entry"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_token_entry_added_id",
        "token_entry",
        ["id", "token", "added"],
        sqlite_where=sa.text("added = 1"),
    )
    op.create_index(
        "ix_token_entry_added_token",
        "token_entry",
        ["token", "id", "added"],
        sqlite_where=sa.text("added = 1"),
    )
    op.create_index("ix_token_entry_list_id_token", "token_entry", ["list_id", "token"])
    op.create_table(
        "vocabulary",
        sa.Column("list_id", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("packed_ids", sa.LargeBinary()),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["list_id"], ["token_list.id"], name="fk_vocabulary_list_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("list_id", name="pk_vocabulary"),
        sa.UniqueConstraint("fingerprint", name="uq_vocabulary_fingerprint"),
    )
    op.create_table(
        "merge_list",
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("compressed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", name="pk_merge_list"),
    )
    op.create_table(
        "decoded",
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("vocabulary", sa.Text()),
        sa.Column("merges", sa.Text()),
        sa.Column("notes", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["merges"], ["merge_list.fingerprint"], name="fk_decoded_merges", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["vocabulary"],
            ["vocabulary.fingerprint"],
            name="fk_decoded_vocabulary",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("key", name="pk_decoded"),
    )
    op.create_table(
        "shadow_set",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_shadow_set"),
        sa.UniqueConstraint("digest", name="uq_shadow_set_digest"),
    )
    op.create_table(
        "shadow_token",
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["set_id"], ["shadow_set.id"], name="fk_shadow_token_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("set_id", "token", name="pk_shadow_token"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "token_set",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("spelling", sa.Text(), nullable=False),
        sa.Column("shadow_set_id", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["shadow_set_id"], ["shadow_set.id"], name="fk_token_set_shadow_set_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_token_set"),
        sa.UniqueConstraint("digest", name="uq_token_set_digest"),
    )
    op.create_index("ix_token_set_shadow_set_id", "token_set", ["shadow_set_id"])
    op.create_table(
        "token_set_list",
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("list_id", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["list_id"], ["token_list.id"], name="fk_token_set_list_list_id"),
        sa.ForeignKeyConstraint(
            ["set_id"], ["token_set.id"], name="fk_token_set_list_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("set_id", "list_id", name="pk_token_set_list"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_token_set_list_list_id_set_id_source", "token_set_list", ["list_id", "set_id", "source"]
    )


def _create_role_and_setting_tables() -> None:
    op.create_table(
        "role_set",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_role_set"),
        sa.UniqueConstraint("digest", name="uq_role_set_digest"),
    )
    op.create_table(
        "role_entry",
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("token", sa.Text()),
        sa.Column("id", sa.Integer()),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("source", sa.Text()),
        sa.Column("id_source", sa.Text(), nullable=False),
        sa.CheckConstraint(
            "(status = 'known') = (id is not null and token is not null)",
            name=op.f("ck_role_entry_known"),
        ),
        sa.CheckConstraint(
            "status in ('known', 'none', 'unknown')", name=op.f("ck_role_entry_status")
        ),
        sa.ForeignKeyConstraint(
            ["set_id"], ["role_set.id"], name="fk_role_entry_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("set_id", "role", "position", name="pk_role_entry"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_role_entry_id", "role_entry", ["id"])
    op.create_index(
        "ix_role_entry_role_id_token_status", "role_entry", ["role", "id", "token", "status"]
    )
    op.create_index("ix_role_entry_token", "role_entry", ["token"])
    op.create_table(
        "long_text",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_long_text"),
        sa.UniqueConstraint("digest", name="uq_long_text_digest"),
    )
    op.create_table(
        "setting_set",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_setting_set"),
        sa.UniqueConstraint("digest", name="uq_setting_set_digest"),
    )
    op.create_table(
        "setting_entry",
        sa.Column("set_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.Text()),
        sa.Column("long_text_id", sa.Integer()),
        sa.CheckConstraint(
            "(value is null) <> (long_text_id is null)", name=op.f("ck_setting_entry_one_value")
        ),
        sa.ForeignKeyConstraint(
            ["long_text_id"], ["long_text.id"], name="fk_setting_entry_long_text_id"
        ),
        sa.ForeignKeyConstraint(
            ["set_id"], ["setting_set.id"], name="fk_setting_entry_set_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("set_id", "key", name="pk_setting_entry"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_setting_entry_long_text_id",
        "setting_entry",
        ["long_text_id"],
        sqlite_where=sa.text("long_text_id is not null"),
    )


def _create_model_tables() -> None:
    op.create_table(
        "model",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("identity", sa.LargeBinary(), nullable=False),
        sa.Column("signature", sa.LargeBinary()),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("stale", sa.Boolean(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("revision", sa.Text()),
        sa.Column("token_set_id", sa.Integer(), nullable=False),
        sa.Column("role_set_id", sa.Integer(), nullable=False),
        sa.Column("vocabulary", sa.Text()),
        sa.Column("merges", sa.Text()),
        sa.Column("tokenizer_class", sa.Text()),
        sa.Column("loaded_class", sa.Text()),
        sa.Column("model_type", sa.Text()),
        sa.Column("base_model", sa.Text()),
        sa.Column("vocab_size", sa.Integer()),
        sa.Column("why_incomplete", sa.Text()),
        sa.Column("vocabulary_source", sa.Text()),
        sa.Column("model_max_length", sa.Integer()),
        sa.Column("padding_side", sa.Text()),
        sa.Column("embedding_rows", sa.Integer()),
        sa.Column("embedding_rows_source", sa.Text()),
        sa.Column("config_vocab_size", sa.Integer()),
        sa.Column("algorithm", sa.Text()),
        sa.Column("splitting", sa.Text()),
        sa.Column("lowercases", sa.Boolean()),
        sa.Column("adds_bos", sa.Boolean()),
        sa.Column("adds_eos", sa.Boolean()),
        sa.Column("pad_token", sa.Text()),
        sa.Column("eos_token", sa.Text()),
        sa.Column("bos_token", sa.Text()),
        sa.Column("unk_token", sa.Text()),
        sa.Column("pad_id", sa.Integer()),
        sa.Column("eos_id", sa.Integer()),
        sa.Column("bos_id", sa.Integer()),
        sa.Column("unk_id", sa.Integer()),
        sa.Column("pad_status", sa.Text(), nullable=False),
        sa.Column("eos_status", sa.Text(), nullable=False),
        sa.Column("bos_status", sa.Text(), nullable=False),
        sa.Column("unk_status", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["merges"], ["merge_list.fingerprint"], name="fk_model_merges"),
        sa.ForeignKeyConstraint(["role_set_id"], ["role_set.id"], name="fk_model_role_set_id"),
        sa.ForeignKeyConstraint(["token_set_id"], ["token_set.id"], name="fk_model_token_set_id"),
        sa.ForeignKeyConstraint(
            ["vocabulary"], ["vocabulary.fingerprint"], name="fk_model_vocabulary"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_model"),
        sa.UniqueConstraint("identity", name="uq_model_identity"),
        sa.UniqueConstraint("name", name="uq_model_name"),
    )
    op.create_index("ix_model_eos_id_name", "model", ["eos_id", "name"])
    op.create_index("ix_model_merges", "model", ["merges"])
    op.create_index("ix_model_name_token_set_id", "model", ["name", "token_set_id"])
    op.create_index("ix_model_pad_id_name", "model", ["pad_id", "name"])
    op.create_index("ix_model_role_set_id_name_stale", "model", ["role_set_id", "name", "stale"])
    op.create_index("ix_model_token_set_id_name", "model", ["token_set_id", "name"])
    op.create_index("ix_model_vocabulary_name", "model", ["vocabulary", "name"])
    op.create_table(
        "model_file",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("sha256", sa.Text()),
        sa.Column("repairs", sa.Text()),
        sa.Column("problem", sa.Text()),
        sa.Column("spare", sa.Boolean(), nullable=False),
        sa.Column("relied_on", sa.Boolean(), nullable=False),
        sa.Column("setting_set_id", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["model_id"], ["model.id"], name="fk_model_file_model_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["setting_set_id"], ["setting_set.id"], name="fk_model_file_setting_set_id"
        ),
        sa.PrimaryKeyConstraint("model_id", "name", name="pk_model_file"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "ix_model_file_problem",
        "model_file",
        ["model_id"],
        sqlite_where=sa.text("problem is not null"),
    )
    op.create_index("ix_model_file_setting_set_id", "model_file", ["setting_set_id"])
    op.create_table(
        "model_declared_id",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["model_id"], ["model.id"], name="fk_model_declared_id_model_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("model_id", "position", name="pk_model_declared_id"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_model_declared_id_id", "model_declared_id", ["id"])
    op.create_index("ix_model_declared_id_role_id", "model_declared_id", ["role", "id"])
    op.create_table(
        "model_template",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("long_text_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["long_text_id"], ["long_text.id"], name="fk_model_template_long_text_id"
        ),
        sa.ForeignKeyConstraint(
            ["model_id"], ["model.id"], name="fk_model_template_model_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("model_id", "name", name="pk_model_template"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_model_template_long_text_id", "model_template", ["long_text_id"])
    op.create_table(
        "model_finding",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("file", sa.Text()),
        sa.Column("key", sa.Text()),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("fix", sa.Text(), nullable=False),
        sa.CheckConstraint(
            "severity in ('error', 'warning', 'info')", name=op.f("ck_model_finding_severity")
        ),
        sa.ForeignKeyConstraint(
            ["model_id"], ["model.id"], name="fk_model_finding_model_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("model_id", "position", name="pk_model_finding"),
    )
    op.create_index("ix_model_finding_rule", "model_finding", ["rule"])
    op.create_index("ix_model_finding_severity", "model_finding", ["severity"])
    op.create_table(
        "passed_over",
        sa.Column("identity", sa.LargeBinary(), nullable=False),
        sa.Column("signature", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("identity", name="pk_passed_over"),
        sqlite_with_rowid=False,
    )
