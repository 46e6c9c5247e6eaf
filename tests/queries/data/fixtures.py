"""The fixtures that the tests of datasets in Python and on the command line have in common."""

import pytest

from catalog import Catalog
from catalog.loaders.engines.splitter import Splitter
from tests.queries.data.helpers import write_model


@pytest.fixture(scope="session")
def splitter():
    shared = Splitter()
    yield shared
    shared.close()


@pytest.fixture
def model(tmp_path, monkeypatch, splitter):
    """The folder models/m below the working folder. transformers is imported once for all tests."""
    pytest.importorskip("transformers", minversion="5")
    monkeypatch.setattr(Catalog, "_splitter", lambda _: splitter)
    monkeypatch.chdir(tmp_path)
    return write_model(tmp_path / "models/m")
