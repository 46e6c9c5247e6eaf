import pytest

from catalog import Catalog


@pytest.fixture(scope="session")
def engines(tmp_path_factory):
    """A catalog for paths alone. It is shared, so that transformers is imported only once."""
    with Catalog(tmp_path_factory.mktemp("engines") / "none.db") as opened:
        yield opened


@pytest.fixture
def plant(tmp_path, monkeypatch):
    """Makes workers call a function of `tests.faults.injected` as they start."""

    def plant(function, *arguments):
        folder = tmp_path / "planted"
        folder.mkdir(exist_ok=True)
        with (folder / "sitecustomize.py").open("a") as start:
            print(f"from {function.__module__} import {function.__name__} as f", file=start)
            print(f"f(*{tuple(map(str, arguments))})", file=start)
        monkeypatch.syspath_prepend(folder)

    return plant
