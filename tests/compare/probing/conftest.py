import pytest

from catalog import Catalog


@pytest.fixture(scope="package")
def prober(tmp_path_factory):
    """A catalog for paths alone. It is shared, so that transformers is imported only once."""
    pytest.importorskip("transformers", minversion="5")
    pytest.importorskip("sentencepiece")
    with Catalog(tmp_path_factory.mktemp("prober") / "none.db") as opened:
        yield opened
