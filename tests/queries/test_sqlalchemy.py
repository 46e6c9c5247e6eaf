from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from sqlalchemy import bindparam, case, delete, exists, func, select, text, union_all
from sqlalchemy.exc import DBAPIError

from catalog import Catalog, NoCatalogError, QueryError, UsageError, views
from catalog.views import history, models, tokens
from tests.builders import rows, write_model


def test_each_view_has_an_object_with_the_columns_that_it_has(examples):
    names = {name for name in vars(views) if not name.startswith("_")}
    assert names == {column.view for column in examples.schema()}
    for name in names:
        stored = examples.sql(f"select * from {name}").columns
        assert examples.sql(select(getattr(views, name))).columns == stored


def test_a_statement_gives_typed_rows(examples):
    query = select(models.c.pad_id, func.count()).group_by(models.c.pad_id)
    assert dict(map(tuple, examples.sql(query))) == {None: 2, 0: 8, 2: 2, 60: 1}
    first = next(examples.sql(select(tokens).where(tokens.c.token == bindparam("t")), {"t": "<s>"}))
    assert first.special is True and first["id"] == 1


def first_values(catalog, query):
    """The first value of the first row, from `sql` and from `engine`, with its type."""
    with catalog.engine.connect() as connection:
        values = [rows(catalog, query)[0][0], connection.scalar(query)]
    return {(type(value), value) for value in values}


@pytest.fixture
def three_added(catalog, tmp_path):
    catalog.ingest(write_model(tmp_path / "m", added=["<x>", "<y>", "<z>"]), jobs=1)
    return catalog


NEW = (tokens.c.id >= 9, tokens.c.added)
TOTAL = select(func.sum(tokens.c.added).label("total")).where(*NEW)


@pytest.mark.parametrize(
    ("query", "number"),
    [
        (TOTAL, 3),
        (TOTAL.where(tokens.c.id == 9), 1),
        (TOTAL.order_by("total"), 3),
        (select(TOTAL.subquery()), 3),
        (select(TOTAL.cte().c.total), 3),
        (select(TOTAL.scalar_subquery()), 3),
        (union_all(TOTAL, TOTAL), 3),
        (select(func.sum(tokens.c.added).over()).where(*NEW), 3),
        (select(func.sum(tokens.c.added).filter(*NEW)), 3),
        (select(func.coalesce(func.sum(tokens.c.added), 0)).where(*NEW), 3),
        (select(func.sum(~tokens.c.lstrip)).where(*NEW), 3),
        (select(func.sum(tokens.c.id > 9)), 2),
        (select(case((tokens.c.id < 0, tokens.c.added), else_=7)), 7),
    ],
)
def test_a_count_of_flags_is_a_number(three_added, query, number):
    assert first_values(three_added, query) == {(type(number), number)}


@pytest.mark.parametrize(
    "query",
    [
        select(tokens.c.added).where(*NEW),
        select(tokens.alias().c.added.label("flag")).order_by(text("flag desc")),
        select(select(tokens.c.added).where(*NEW).subquery()),
        select(~tokens.c.lstrip).where(*NEW),
        select(func.max(tokens.c.added)),
        select(func.sum(tokens.c.added) > 2),
        select(tokens.c.added & tokens.c.special).where(*NEW),
        select(exists().where(*NEW)),
    ],
)
def test_a_flag_is_a_bool(three_added, query):
    assert first_values(three_added, query) == {(bool, True)}


NOON = datetime(2030, 5, 6, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("when", "order"),
    [
        (NOON, 0),
        (NOON.replace(tzinfo=None), 0),
        (NOON.replace(microsecond=500), 0),
        (NOON.astimezone(timezone(timedelta(hours=14))), 0),
        (NOON.replace(tzinfo=timezone(timedelta(hours=-1))), -1),
        (NOON.replace(tzinfo=timezone(timedelta(hours=1))), 1),
        (datetime(2030, 5, 6, 12, 0, 1), -1),
        (datetime(2030, 5, 6, 11, 59, 59), 1),
        (date(2030, 5, 6), 1),
        (date(2030, 5, 7), -1),
    ],
)
def test_the_time_in_history_compares_with_a_datetime(catalog, tmp_path, monkeypatch, when, order):
    monkeypatch.setattr("catalog.db.history._now", lambda: NOON)
    catalog.ingest(write_model(tmp_path / "m"), jobs=1)
    expected = [(order < 0, order == 0, order > 0)]
    time = history.c.time
    written = "select time < :t, time = :t, time > :t from history"
    statements = [
        (select(time < when, time == when, time > when), {}),
        (select(func.max(time) < when, time.in_([when]), time > bindparam("t")), {"t": when}),
        (text(written), {"t": when}),
    ]
    assert rows(catalog, written, t=when) == expected
    with catalog.engine.connect() as connection:
        for statement, parameters in statements:
            assert rows(catalog, statement, **parameters) == expected
            assert connection.execute(statement, parameters).all() == expected


def test_a_day_and_the_times_of_pandas_compare_too(catalog, tmp_path, monkeypatch):
    pandas = pytest.importorskip("pandas")
    monkeypatch.setattr("catalog.db.history._now", lambda: NOON)
    catalog.ingest(write_model(tmp_path / "m"), jobs=1)
    assert rows(catalog, "select date(time) = :d from history", d=NOON.date()) == [(1,)]
    stamp = pandas.Timestamp(NOON).as_unit("ns")
    for when in (stamp, stamp.to_datetime64()):
        assert rows(catalog, "select time = :t from history", t=when) == [(1,)]
        assert rows(catalog, select(history.c.time == when)) == [(True,)]


def test_a_join_needs_no_condition_and_uses_the_indexes(examples):
    query = select(models.c.name, tokens.c.id).join(tokens).where(tokens.c.token == "<|im_end|>")
    assert ("acme/heron-chat", 61) in list(examples.sql(query))
    written = query.compile(examples.engine, compile_kwargs={"literal_binds": True})
    plan = [row.detail for row in examples.sql(f"explain query plan {written}")]
    assert any("SEARCH t USING" in step and "token=?" in step for step in plan)
    assert not any(step.startswith(("SCAN t", "MATERIALIZE")) for step in plan)


@pytest.mark.parametrize(
    ("query", "parameters"),
    [
        ("select name from models where pad_id in :ids and name != :n", {"ids": [2, 60], "n": "x"}),
        ("select name from models where pad_id IN ( :ids ) -- in :ids", {"ids": {2, 60}}),
        ("select name from models where name not in ('in ?', ?) and pad_id in (?)", ["x", (2, 60)]),
        (text("select name from models where pad_id in :ids"), {"ids": [2, 60]}),
        (select(models.c.name).where(models.c.pad_id.in_(bindparam("ids"))), {"ids": [2, 60]}),
    ],
)
def test_a_list_is_a_parameter(examples, query, parameters):
    found = {row.name for row in examples.sql(query, parameters)}
    assert found == {"community/heron-reupload", "loose/plover", "runs/summary-lora"}


def test_an_empty_list_matches_nothing_and_a_misplaced_one_is_an_error(examples):
    assert rows(examples, "select name from models where name in :names", names=[]) == []
    with pytest.raises(QueryError, match="list"):
        examples.sql("select name from models where name = :names", {"names": ["a"]})


@pytest.mark.parametrize(
    "statement", [delete(models), text("delete from model"), text("select nothing from models")]
)
def test_a_statement_that_writes_or_is_wrong_is_a_query_error(examples, statement):
    with pytest.raises(QueryError):
        examples.sql(statement)
    assert examples.stats().models == 13


@pytest.mark.parametrize(
    "statement",
    ["delete from model", "create table t (a)", "pragma query_only = off", "attach '' as other"],
)
def test_the_engine_only_reads(examples, statement):
    with examples.engine.connect() as connection, pytest.raises(DBAPIError):
        connection.exec_driver_sql(statement)
    assert examples.stats().models == 13


def test_the_engine_serves_pandas_and_sees_later_ingests(examples, tmp_path):
    pandas = pytest.importorskip("pandas")
    assert len(pandas.read_sql(select(models), examples.engine)) == 13
    examples.ingest(write_model(tmp_path / "newcomer"))
    frame = pandas.read_sql("select pad_id from models where name = 'newcomer'", examples.engine)
    assert [model.name for model in examples.models(pad_id=frame.pad_id[0])] == ["newcomer"]


def test_the_numbers_of_a_frame_match_as_numbers(examples):
    pandas = pytest.importorskip("pandas")
    ids = pandas.Series([60, 2])
    query = select(models.c.name).where(models.c.pad_id == ids[0])
    assert len(list(examples.sql(query))) == len(pandas.read_sql(query, examples.engine)) == 1
    assert len(rows(examples, "select 1 from models where pad_id = :i", i=ids[0])) == 1
    for values in (ids, list(ids.values)):
        assert len(rows(examples, "select 1 from models where pad_id in :i", i=values)) == 3


def test_the_engine_makes_no_catalog(catalog):
    with pytest.raises(NoCatalogError):
        catalog.engine.connect()
    assert not catalog.path.exists()


@pytest.mark.parametrize(
    "call",
    [
        lambda c: Catalog(7),
        lambda c: c.ingest(["a", "b"]),
        lambda c: c.ingest("a", exclude=[1]),
        lambda c: c.ingest("a", progress=True),
        lambda c: c.models(limit="5"),
        lambda c: c.show(None),
        lambda c: c.tokens("heron-base", ids=(1, 2)),
        lambda c: c.tokens("heron-base", added="no"),
        lambda c: c.search(b"<s>"),
        lambda c: c.search("a", timeout="1"),
        lambda c: c.shared("pad", by=["id"]),
        lambda c: c.diff("heron-base", 3),
        lambda c: c.check(select=5),
        lambda c: c.sql(models),
        lambda c: c.sql("select ?", "a"),
        lambda c: c.sql(select(models), [1]),
    ],
)
def test_a_wrong_type_is_a_usage_error(examples, call):
    with pytest.raises(UsageError):
        call(examples)


def test_an_iterator_serves_for_a_list(examples):
    assert examples.check(select=iter(["error"])) == examples.check(select="error") != ()
