import shutil

import pytest

from tests.places import EXAMPLES, SHARED


@pytest.fixture(autouse=True)
def no_default_catalog(monkeypatch):
    monkeypatch.delenv("TOKCAT_DB", raising=False)
    monkeypatch.delenv("PRE_COMMIT", raising=False)


@pytest.fixture
def catalog(tmp_path):
    """An open catalog at tmp_path/catalog.db, which the first ingest creates."""
    from catalog import Catalog

    with Catalog(tmp_path / "catalog.db") as opened:
        yield opened


@pytest.fixture
def tokcat(tmp_path):
    """Runs a command on the catalog of the `catalog` fixture."""
    from typer.testing import CliRunner

    from catalog.ui.cli.app import app

    def run(*args, input=None):
        env = {"TOKCAT_DB": str(tmp_path / "catalog.db"), "COLUMNS": "120"}
        return CliRunner().invoke(
            app, [str(arg) for arg in args], input=input, env=env, catch_exceptions=False
        )

    return run


@pytest.fixture(scope="session")
def shared():
    """The folder of real models and scorers that may lie beside the checkout."""
    if not (SHARED / "samples").is_dir():
        pytest.skip("no shared folder beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def ingested_examples(tmp_path_factory):
    from catalog import Catalog

    path = tmp_path_factory.mktemp("examples") / "catalog.db"
    Catalog(path).ingest(EXAMPLES, jobs=1)
    return path


@pytest.fixture
def examples(catalog, ingested_examples):
    """The `catalog` fixture, holding the models of examples/."""
    shutil.copy(ingested_examples, catalog.path)
    return catalog
