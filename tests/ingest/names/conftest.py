from datetime import datetime

import fsspec
import pytest


@pytest.fixture
def store(tmp_path):
    (tmp_path / "store").mkdir()
    return tmp_path / "store"


@pytest.fixture
def memory_bucket():
    yield "memory://bucket"
    fsspec.filesystem("memory").store.clear()


@pytest.fixture
def set_time(monkeypatch):
    def set_to(text):
        monkeypatch.setattr("catalog.db.history._now", lambda: datetime.fromisoformat(text))

    return set_to
