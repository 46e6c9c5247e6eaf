import pytest

from catalog.reading import read_path
from tests.checks.folders import write_folder


@pytest.fixture
def findings(tmp_path_factory):
    def find(files, rule=None):
        folder = write_folder(tmp_path_factory.mktemp("model"), files)
        [(_, _, model)] = read_path(folder)
        return [found for found in model.defects if rule in (None, found.rule)]

    return find
