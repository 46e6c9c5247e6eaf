"""Two services may each have a bucket of one name."""

import sqlite3
from contextlib import closing

import fsspec
import pytest

from catalog import UnknownModelError
from catalog.sources.remote import endpoint_of
from tests.db.stored_formats import STORED
from tests.ingest.names.helpers import changes, model, pads
from tests.sources.s3_server import Bucket, running_server

pytestmark = pytest.mark.usefixtures("loopback_only")


@pytest.fixture
def second_server(bucket):
    """A second server, which has the same buckets as the first."""
    with running_server() as server:
        yield server


@pytest.fixture
def twin(bucket, second_server):
    """Another bucket, which the second server gives under the name of the first."""
    other = Bucket(bucket.server)
    second_server.renamed = {bucket.name: other.name}
    return other


@pytest.fixture
def use(monkeypatch):
    return lambda server: monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)


@pytest.fixture
def address(bucket, twin, tmp_path):
    for holder, pad_id, own in (bucket, 0, "first"), (twin, 1, "second"):
        model(tmp_path / own / "prod", pad_id, added=["<a>"] * pad_id)
        holder.upload(model(tmp_path / own / own).parent)
    return f"{bucket.address}/models"


def test_each_endpoint_has_its_own_models(catalog, address, bucket, twin, second_server, use):
    for server in [bucket.server, second_server] * 2:
        use(server)
        report = catalog.ingest(address, prune=True, jobs=1)
        assert (report.changed, report.moved, report.removed, report.problems) == (0, 0, 0, ())
    assert pads(catalog) == {"first": 3, "prod": 0, "second": 3, "models/prod": 1}
    with pytest.raises(UnknownModelError, match="Several endpoints"):
        catalog.show(f"{address}/prod")

    twin.delete("models/prod/tokenizer.json", "models/prod/tokenizer_config.json")
    catalog.ingest(address, prune=True, jobs=1)
    assert pads(catalog) == {"first": 3, "prod": 0, "second": 3}


def test_a_service_at_a_new_endpoint_keeps_its_models(
    catalog, bucket, second_server, use, tmp_path
):
    address = bucket.upload(model(tmp_path / "m/prod").parent)
    catalog.ingest(address, jobs=1)
    use(second_server)
    [told] = catalog.ingest(address, jobs=1).changes
    assert (list(pads(catalog)), told.summary) == (["prod"], "now at another endpoint")


@pytest.mark.parametrize("revision", ["tokcat_0001", "tokcat_0002"])
def test_a_model_whose_endpoint_was_not_recorded_is_pruned_only_once_it_is(
    catalog, address, bucket, second_server, use, caplog, revision
):
    name = "acme/heron-chat"
    with closing(sqlite3.connect(catalog.path)) as plain, plain:
        plain.executescript((STORED / f"{revision}.sql").read_text(encoding="utf-8"))
        moved = "update model set path = ?1, identity = cast(?1 as blob) where name = ?2"
        plain.execute(moved, (f"{address}/first", name))
    before = changes(catalog, name)

    use(second_server)
    report = catalog.ingest(address, prune=True, jobs=1)
    assert (report.removed, report.gone) == (0, 0)
    assert f"not pruned: {name}: an earlier release" in caplog.text

    use(bucket.server)
    catalog.ingest(address, prune=True, jobs=1)
    assert changes(catalog, name) == ["changed", *before]
    bucket.delete("models/first/tokenizer.json", "models/first/tokenizer_config.json")
    assert catalog.ingest(address, prune=True, jobs=1).removed == 1


def test_every_way_to_set_an_endpoint_counts(bucket, monkeypatch, tmp_path):
    """No request is made."""
    url, expected = bucket.server.url, endpoint_of(bucket.address)
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    assert endpoint_of(bucket.address) != expected

    (tmp_path / "config").write_text(f"[default]\nendpoint_url = {url}\n")
    for name, value in [
        ("AWS_ENDPOINT_URL_S3", url),
        ("AWS_CONFIG_FILE", str(tmp_path / "config")),
        ("AWS_ENDPOINT_URL", url.replace("127.0.0.1", "me:hush@LOCALHOST") + "/"),
    ]:
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            assert endpoint_of(bucket.address) == expected, name
    monkeypatch.setitem(fsspec.config.conf, "s3", {"client_kwargs": {"endpoint_url": url}})
    assert endpoint_of(bucket.address) == expected


def test_the_regions_of_aws_are_one_service(bucket, monkeypatch):
    """No request is made."""
    monkeypatch.delenv("AWS_ENDPOINT_URL")

    def endpoint_with(name, value):
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            return endpoint_of(bucket.address)

    usual = endpoint_with("AWS_DEFAULT_REGION", "us-east-1")
    assert endpoint_with("AWS_DEFAULT_REGION", "eu-west-1") == usual
    assert endpoint_with("AWS_USE_DUALSTACK_ENDPOINT", "true") == usual
    assert endpoint_with("AWS_DEFAULT_REGION", "cn-north-1") != usual
    assert endpoint_with("AWS_ENDPOINT_URL", "http://s3-x.us-east-1.elb.amazonaws.com") != usual
