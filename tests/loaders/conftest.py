import pytest

from tests.builders import rows, write_files


class Answers:
    """What the public views say about the only model of a catalog."""

    def __init__(self, catalog):
        self._catalog = catalog

    def _row(self, query, **parameters):
        found = rows(self._catalog, query, **parameters)
        assert len(found) <= 1
        return None if not found else found[0] if len(found[0]) > 1 else found[0][0]

    def model(self, columns):
        return self._row(f"select {columns} from models")

    def role(self, role, columns="token, id"):
        return self._row(f"select {columns} from roles where role = :role", role=role)

    def token(self, text, columns="id"):
        return self._row(f"select {columns} from tokens where token = :text", text=text)

    def ids(self, *texts):
        return [self.token(text) for text in texts]


@pytest.fixture
def ingest(catalog, tmp_path):
    """Ingests one folder with these files."""

    def run(files):
        catalog.ingest(write_files(tmp_path / "model", files), jobs=1)
        return Answers(catalog)

    return run
