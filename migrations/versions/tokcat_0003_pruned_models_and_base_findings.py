"""Knows a bucket by its endpoint too, remembers pruned models, and stores more of each finding."""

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


def upgrade() -> None:
    _add_endpoints()
    _add_pruned_models()
    _add_base_findings()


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
