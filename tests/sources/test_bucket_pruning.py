"""`--prune` in a bucket takes out what the listing proves to be gone, and nothing else."""

import json
from contextlib import suppress

import pytest

from catalog.errors import SourceError
from tests.builders import ROLES, write_model
from tests.sources.s3_server import error

pytestmark = pytest.mark.usefixtures("loopback_only")

ALL = ["a", "a/checkpoint", "b", "gone", "other"]


@pytest.fixture
def models(bucket, catalog, tmp_path):
    """The address of a folder that has lost `gone` since it was ingested."""
    for name in ("a", "a/checkpoint", "b", "gone"):
        write_model(tmp_path / "models" / name, added=[f"<{name}>"])
    address = bucket.upload(tmp_path / "models")
    catalog.ingest(address, bucket.upload(write_model(tmp_path / "other"), "models2/other"))
    bucket.delete("models/gone/tokenizer.json", "models/gone/tokenizer_config.json")
    return address


def left(catalog):
    return [model.name for model in catalog.models()]


def test_only_what_is_gone_from_under_the_address_is_removed(models, catalog):
    assert catalog.ingest(models).gone == 1
    assert left(catalog) == ALL

    assert catalog.ingest(f"{models}/", prune=True).removed == 1
    assert left(catalog) == ["a", "a/checkpoint", "b", "other"]


@pytest.mark.parametrize("glob", ["a", "checkpoint", "a/*", "b/tokenizer*"])
def test_an_excluded_model_stays(models, catalog, glob):
    catalog.ingest(models, prune=True, exclude=[glob])

    assert left(catalog) == ["a", "a/checkpoint", "b", "other"]


def test_a_model_in_a_skipped_folder_stays(models, bucket, catalog, tmp_path):
    catalog.ingest(bucket.upload(tmp_path / "other", "models/node_modules/kept"))

    catalog.ingest(models, prune=True)

    assert "kept" in left(catalog)


def test_an_excluded_address_stays(models, catalog):
    report = catalog.ingest(models, prune=True, exclude=f"{models}/gone/")

    assert (report.problems, left(catalog)) == ((), ALL)


@pytest.mark.parametrize("key", ["my.tokenizer", "a/README.md", "env/m/tokenizer.json"])
def test_what_was_ingested_by_its_own_address_stays_while_it_is_there(
    models, bucket, catalog, tmp_path, key
):
    bucket.put("models/env/pyvenv.cfg", b"")
    bucket.put(f"models/{key}", (tmp_path / "other/tokenizer.json").read_bytes())
    assert catalog.ingest(f"{models}/{key}").added == 1

    assert catalog.ingest(models, prune=True).removed == 1
    assert len(left(catalog)) == len(ALL)

    bucket.delete(f"models/{key}")
    assert catalog.ingest(models, prune=True).removed == 1


def test_a_file_that_has_joined_another_model_is_pruned(models, bucket, catalog, tmp_path):
    bucket.put("models/x-special_tokens_map.json", json.dumps(ROLES))
    assert catalog.ingest(models, prune=True).added == 1
    bucket.put("models/x-tokenizer.json", (tmp_path / "other/tokenizer.json").read_bytes())

    report = catalog.ingest(models, prune=True)

    assert (report.added, report.removed) == (1, 1)


@pytest.mark.parametrize("part", ["a", "a/tokenizer.json"])
def test_a_part_of_the_bucket_says_nothing_of_the_rest(models, catalog, part):
    catalog.ingest(f"{models}/{part}", prune=True)

    assert left(catalog) == ALL


@pytest.mark.parametrize(
    "fault", [error(403, "AccessDenied"), error(404, "NoSuchBucket"), error(503, "SlowDown")]
)
@pytest.mark.parametrize("when", ["list-type", "continuation-token"])
def test_a_listing_that_fails_prunes_nothing(models, bucket, catalog, fault, when):
    bucket.server.page_size = 2
    bucket.server.interfere = lambda key, query: when in query and fault

    with suppress(SourceError):
        assert catalog.ingest(models, prune=True).problems

    assert left(catalog) == ALL


def test_a_file_that_cannot_be_fetched_prunes_nothing(models, bucket, catalog):
    bucket.put("models/b/config.json", b"{}")
    bucket.server.interfere = lambda key, query: key and error(503, "SlowDown")

    assert catalog.ingest(models, prune=True).problems
    assert left(catalog) == ALL

    bucket.server.reset()
    assert not catalog.ingest(models, prune=True).problems
    assert "gone" not in left(catalog)
