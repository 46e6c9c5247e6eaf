"""The fixtures that the tests of faults, of ingest and of migrations have in common."""

import pytest

from tests.faults.processes import Launcher


@pytest.fixture
def db(tmp_path):
    """The path of the catalog that `catalog`, `tokcat` and `run` use."""
    return tmp_path / "catalog.db"


@pytest.fixture
def models(tmp_path):
    (tmp_path / "models").mkdir()
    return tmp_path / "models"


@pytest.fixture
def run(tmp_path_factory, db):
    """Runs tokcat in a process of its own. `run.start` does not wait for it."""
    launcher = Launcher(tmp_path_factory.mktemp("process"), db)
    yield launcher
    launcher.stop_all()
