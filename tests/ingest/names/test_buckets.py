import pytest

from tests.ingest.names.helpers import changes, model
from tests.sources.s3_server import bucket, s3_server

__all__ = ["bucket", "s3_server"]


@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_prefix_that_is_renamed_has_moved(catalog, bucket, store, is_deleted):
    model(store / "a")
    catalog.ingest(bucket.upload(store, "old"), jobs=1)
    if is_deleted:
        bucket.delete("old/a/tokenizer.json", "old/a/tokenizer_config.json")
    catalog.ingest(bucket.upload(store, "new"), jobs=1)
    assert changes(catalog) == ["moved" if is_deleted else "added", "added"]
