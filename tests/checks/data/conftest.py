import json
from functools import cache

import pytest

from catalog import Catalog
from tests.checks.data.rows import FAULTY


@pytest.fixture(scope="session")
def engines(tmp_path_factory):
    """A catalog for paths alone. It is shared, so that transformers is imported only once."""
    pytest.importorskip("transformers")
    with Catalog(tmp_path_factory.mktemp("engines") / "none.db") as opened:
        yield opened


@pytest.fixture(scope="session")
def folder_of(tmp_path_factory):
    @cache
    def write(model_as_text, tokenizer, kind):
        return kind(tokenizer, *json.loads(model_as_text)).write(tmp_path_factory.mktemp("model"))

    return lambda model: write(json.dumps(model[1:]), model.tokenizer, type(model))


@pytest.fixture
def findings(engines, folder_of, tmp_path):
    """Returns the findings about some rows, which are saved as JSON Lines."""

    def find(model, rows, **options):
        path = tmp_path / "rows.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        every = engines.check(folder_of(model), data=path, **options)
        return [found for found in every if found.rows or found.rule == "not-checked"]

    return find


@pytest.fixture
def faults(findings):
    """Returns the rule and the rows of each warning and error about some rows."""

    def find(model, rows, **options):
        every = findings(model, rows, **options)
        return sorted((found.rule, found.rows) for found in every if found.severity != "info")

    return find


@pytest.fixture
def only(findings):
    """Returns the one warning or error about some rows, which must be of the rows of FAULTY."""

    def find(model, rows, **options):
        [found] = [each for each in findings(model, rows, **options) if each.severity != "info"]
        assert (found.rows, found.row_count) == (FAULTY, len(FAULTY))
        return found

    return find
