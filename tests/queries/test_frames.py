"""Results in pandas keep their integers and their columns."""

import pytest
from sqlalchemy import text

from catalog import UsageError

pandas = pytest.importorskip("pandas")


def test_ids_stay_integers_beside_a_null(examples, tmp_path):
    examples.export(tmp_path / "out")
    query = "select * from models order by name"
    for frame in (
        examples.models().to_pandas(),
        examples.sql(query).to_pandas(),
        pandas.read_sql(query, examples.engine, dtype_backend="numpy_nullable"),
        pandas.read_parquet(tmp_path / "out" / "models.parquet").sort_values("name"),
    ):
        assert frame.pad_id.dtype == "Int64" and frame.pad_id.isna().any()
        assert [None if i is pandas.NA else i for i in frame.pad_id] == [
            model.pad_id for model in examples.models()
        ]


def test_an_empty_result_keeps_its_columns(examples):
    for found, column in (
        (examples.models("nothing*"), "pad_id"),
        (examples.search("nowhere", decoded=True), "id"),
        (examples.sql("select name, pad_id from models where 0"), "pad_id"),
        (examples.shared("pad", id=999), "id"),
        (examples.templates("nothing*"), "size"),
        (examples.conflicts(model="nothing*"), "id"),
        (examples.log(since="2999-01-01"), "position"),
        (examples.check("heron-base", select="lfs-pointer"), "row_count"),
    ):
        frame = found.to_pandas()
        assert frame.empty and frame[column].dtype == "Int64"


def test_a_query_gives_its_own_types_and_may_repeat_a_name(examples):
    query = "select 'x' as id, 1 as id, 1 as n, 1 as mixed union all select null, null, 0.5, 'a'"
    frame = examples.sql(query).to_pandas()
    assert list(frame.columns) == ["id", "id", "n", "mixed"]
    assert list(map(str, frame.dtypes))[1:] == ["Int64", "Float64", "object"]
    assert frame.iloc[0].tolist() == ["x", 1, 1, 1]


def test_shared_can_be_iterated(examples):
    shared = examples.shared("pad")
    assert tuple(shared) == shared.groups
    assert len(shared.to_pandas()) == sum(group.size for group in shared)


def test_an_answer_without_groups_is_still_true(examples):
    shared = examples.shared("mask")
    assert (shared.groups, bool(shared)) == ((), True)


def test_a_list_of_compat_answers_makes_a_frame_of_their_fields(examples):
    frame = pandas.DataFrame([examples.compat("heron-base", "heron-mini")])
    assert list(frame.verdict) == ["yes"]


def test_a_decoded_token_equals_the_token(examples):
    [plain], [decoded] = (examples.search(id=38, model="heron-base", decoded=d) for d in (0, 1))
    assert (decoded.text, {plain} & {decoded}) == (" the", {plain})


def test_an_empty_list_of_models_is_refused(examples):
    with pytest.raises(UsageError, match="list of models is empty"):
        examples.shared("pad", model=[])


@pytest.mark.parametrize("place", [":ids", "(:ids)"])
@pytest.mark.parametrize("ids", [[2, 60], {2, 60}, pandas.Series([2, 60])])
def test_a_text_statement_takes_a_list(examples, place, ids):
    query = text(f"select name from models where pad_id in {place}")
    assert len(list(examples.sql(query, {"ids": ids}))) == 3
    assert len(pandas.read_sql(query, examples.engine, params={"ids": ids})) == 3
