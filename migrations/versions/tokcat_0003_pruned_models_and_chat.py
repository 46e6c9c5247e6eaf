"""Stores buckets' endpoints, pruned models, more of each finding, chat formats and stop tokens.

It also gives the `settings` view its plain values.
"""

import sqlalchemy as sa
from alembic import op

revision = "tokcat_0003"
down_revision = "tokcat_0002"

# Only an address can hold "://", and these three kinds have no endpoint.
_FORGET_ENDPOINTS = """
    update model set endpoint = null
    where path glob '*://*'
        and not (path glob 'hf://*' or path glob 'file://*' or path glob 'memory://*')
"""
_DEFINITIONS = """
    select sql from sqlite_master where tbl_name = 'model' and sql is not null
    order by type != 'table', name
"""
_FORMAT_COLUMNS = {
    **dict.fromkeys(("format", "system", "tools", "tool_calls", "tool_results"), "text"),
    **dict.fromkeys(("reasoning", "earlier_reasoning", "reasoning_content"), "text"),
    "system_in_training": "text",
    **dict.fromkeys(("adds_system_prompt", "needs_parts", "needs_string_arguments"), "boolean"),
    **dict.fromkeys(("user_start", "assistant_start", "assistant_end", "why_unknown"), "text"),
}
_STORED_EARLIER = "an earlier release stored the model: ingest it again"
_CHAT_TEMPLATES = f"""
    create view chat_templates as
    select m.name as model, c.name, t.text as template, c.source,
        {", ".join(f"c.{column}" for column in _FORMAT_COLUMNS)}
    from model m
    join model_template c on c.model_id = m.id
    join long_text t on t.id = c.long_text_id
"""
# Without these rows, the view would say that the stored models never stop.
_UNKNOWN_STOP_TOKENS = f"""
    with runtime (position, name, is_gguf) as (
        values (0, 'transformers', 0), (1, 'vllm', 0), (0, 'llama.cpp', 1)
    )
    insert into model_stop_token
    select m.id, r.position, r.name, null, null, '{_STORED_EARLIER}'
    from model m join runtime r on r.is_gguf = m.is_gguf
"""
_STOP_TOKENS = """
    create view stop_tokens as
    select m.name as model, s.runtime, s.id, s.token, s.source
    from model m join model_stop_token s on s.model_id = m.id
"""

# JSON is decoded by hand, because a client may lack the JSON functions. Stored JSON escapes only
# quotes, backslashes and control characters. An escaped backslash is first respelt as \u005c, so
# that every backslash left starts an escape, and that one is decoded last.
_SHORT_ESCAPES_DECODED = r"""
    replace(replace(replace(replace(replace(replace(replace(
        substr(value, 2, length(value) - 2), '\\', '\u005c'),
        '\"', '"'), '\n', char(10)), '\r', char(13)),
        '\t', char(9)), '\b', char(8)), '\f', char(12))
"""
_SETTINGS = rf"""
    create view settings as
    select model, file, key, value,
        case
            when value glob '"*\u00*' then (
                with recursive decoded (code, text) as (
                    select 0, {_SHORT_ESCAPES_DECODED}
                    union all
                    select code + 1, replace(text, printf('\u%04x', code), char(code))
                    from decoded where code < 32
                )
                select replace(text, '\u005c', '\') from decoded where code = 32
            )
            when value glob '"*' then replace({_SHORT_ESCAPES_DECODED}, '\u005c', '\')
            when value glob '[-0-9]*' then value + 0
            when value in ('true', 'false') then value = 'true'
            else nullif(value, 'null')
        end as plain_value
    from (
        select m.name as model, f.name as file, s.key,
            cast(coalesce(s.value, (select text from long_text where id = s.long_text_id)) as text)
            as value
        from model m
        join model_file f on f.model_id = m.id
        join setting_entry s on s.set_id = f.setting_set_id
    )
"""


def upgrade() -> None:
    _add_endpoints()
    _add_pruned_models()
    _add_base_findings()
    _add_chat_formats()
    _add_stop_tokens()
    op.execute("drop view settings")
    op.execute(_SETTINGS)


def _add_endpoints() -> None:
    """SQLite changes a constraint only by making the table anew.

    Alembic's batch mode would do that too, but orders the constraints differently on each run.
    """
    run = op.get_bind().exec_driver_sql
    run("alter table model add column endpoint text default ''")
    run(_FORGET_ENDPOINTS)
    table, *indexes = run(_DEFINITIONS).scalars()
    old, new = "identity UNIQUE (identity)", "identity_endpoint UNIQUE (identity, endpoint)"
    run(table.replace("model", "new_model", 1).replace(old, new))
    run("insert into new_model select * from model")
    run("drop table model")
    run("alter table new_model rename to model")
    for index in indexes:
        run(index)


def _add_pruned_models() -> None:
    op.create_table(
        "pruned_model",
        sa.Column("event_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("identity", sa.LargeBinary(), nullable=False),
        sa.Column("way", sa.LargeBinary()),
        sa.Column("stamp", sa.Integer()),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("endpoint", sa.Text()),
        sa.ForeignKeyConstraint(
            ["event_id"], ["past_version.event_id"], "fk_pruned_model_event_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("event_id", name="pk_pruned_model"),
        sa.UniqueConstraint("name", name="uq_pruned_model_name"),
    )
    for column in "identity", "way":
        op.create_index(f"ix_pruned_model_{column}", "pruned_model", [column])


def _add_base_findings() -> None:
    details = ("evidence text", "hides text", "line integer")
    for column in (*details, "against_base boolean not null default 0"):
        op.execute(f"alter table model_finding add column {column}")
    op.create_table(
        "base_comparison",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("base_id", sa.Integer()),
        sa.Column("path", sa.LargeBinary()),
        sa.Column("digest", sa.LargeBinary()),
        sa.ForeignKeyConstraint(
            ["model_id"], ["model.id"], "fk_base_comparison_model_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["base_id"], ["model.id"], "fk_base_comparison_base_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("model_id", name="pk_base_comparison"),
    )
    op.create_index("ix_base_comparison_base_id", "base_comparison", ["base_id"])


def _add_chat_formats() -> None:
    for column, kind in _FORMAT_COLUMNS.items():
        op.execute(f"alter table model_template add column {column} {kind}")
    op.execute(f"update model_template set why_unknown = '{_STORED_EARLIER}'")
    op.create_index("ix_model_template_format", "model_template", ["format"])
    op.execute("drop view chat_templates")
    op.execute(_CHAT_TEMPLATES)


def _add_stop_tokens() -> None:
    op.create_table(
        "model_stop_token",
        sa.Column("model_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("runtime", sa.Text(), nullable=False),
        sa.Column("id", sa.Integer()),
        sa.Column("token", sa.Text()),
        sa.Column("source", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["model_id"], ["model.id"], "fk_model_stop_token_model_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("model_id", "position", name="pk_model_stop_token"),
        sqlite_with_rowid=False,
    )
    for column in "id", "token":
        op.create_index(f"ix_model_stop_token_{column}", "model_stop_token", [column])
    op.execute(_UNKNOWN_STOP_TOKENS)
    op.execute(_STOP_TOKENS)
