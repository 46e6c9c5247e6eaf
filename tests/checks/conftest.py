import pytest

from catalog import Catalog
from tests.checks.folders import write_folder


@pytest.fixture
def findings(tmp_path_factory):
    def find(files, rule=None):
        folder = write_folder(tmp_path_factory.mktemp("model"), files)
        return [found for found in Catalog().check(folder) if rule in (None, found.rule)]

    return find
