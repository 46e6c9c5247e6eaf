"""Starting, stopping, and what the server refuses."""

import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from datasette.app import Datasette

from catalog.ui.web.app import application
from tests.builders import write_model
from tests.ui.web.conftest import serving


@pytest.fixture
def small(catalog, tmp_path):
    catalog.ingest(write_model(tmp_path / "first"))
    return catalog


def test_it_listens_on_loopback(site):
    assert site.base_url.host == "127.0.0.1"


@pytest.mark.parametrize("path", ["/", "/catalog/models.json"])
@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9000", 200),
        ("[::1]:9000", 200),
        ("example.org", 403),
        ("127.0.0.1.example.org", 403),
        ("localhost.example.org", 403),
        ("[", 403),
    ],
)
def test_it_answers_only_to_a_local_name(site, path, host, status):
    assert site.get(path, headers={"host": host}).status_code == status


def test_nothing_can_be_written(site):
    assert site.post("/catalog").status_code == 405
    for sql in ("delete from model", "with x as (select 1) delete from model", "attach 'x' as x"):
        assert site.get("/catalog.json", params={"sql": sql}).status_code == 400
    assert site.get("/catalog/models.json").json()["rows"]


@pytest.mark.parametrize(
    ("path", "policy"),
    [("/", "'none'"), ("/model?name=nobody", "'none'"), ("/catalog/models", "'self'")],
)
def test_every_page_forbids_other_hosts(site, path, policy):
    assert site.get(path).headers["content-security-policy"].startswith(f"default-src {policy}")


def test_it_follows_the_catalog_without_a_restart(small, tmp_path):
    def shows(name):
        paths = ("/search", "/catalog/models.json")
        return [name in client.get(path).text for path in paths]

    with serving(small.path) as client:
        assert shows("newcomer") == [False, False]
        small.ingest(write_model(tmp_path / "newcomer"))
        assert shows("newcomer") == [True, True]
        assert [path.name for path in tmp_path.glob("catalog.db*")] == ["catalog.db"]

        small.remove("*")
        assert "0 models" in client.get("/").text

        small.path.unlink()
        for path in ("/", "/catalog/models"):
            assert client.get(path).status_code == 503
            assert "tokcat ingest" in client.get(path).text

        small.ingest(write_model(tmp_path / "afresh"))
        assert shows("afresh") == [True, True]


def test_pages_are_whole_while_models_come_and_go(small, tmp_path):
    write_model(tmp_path / "passing")

    def churn():
        for _ in range(5):
            small.ingest(tmp_path / "passing", jobs=1)
            small.remove("passing")

    with serving(small.path) as client, ThreadPoolExecutor(4) as pool:
        churning = pool.submit(churn)
        answers = pool.map(client.get, ["/", "/model?name=first", "/catalog/tokens"] * 4)
        assert {answer.status_code for answer in answers} == {200}
        churning.result()


def test_a_read_only_catalog_is_served(small, tmp_path):
    (tmp_path / "shelf").mkdir()
    copy = tmp_path / "shelf" / "copy.db"
    shutil.copy(small.path, copy)
    copy.chmod(0o444)
    copy.parent.chmod(0o555)
    with serving(copy, "--host", "localhost") as client:
        assert "first" in client.get("/catalog/models").text
    assert list(copy.parent.iterdir()) == [copy]


def test_a_port_in_use_is_named(small, tokcat):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        result = tokcat("serve", "--port", port)
    assert result.exit_code == 2
    assert f"Port {port} is in use" in result.stderr


def test_an_empty_host_does_not_mean_every_address(small, tokcat):
    result = tokcat("serve", "--host", "")
    assert (result.exit_code, "--host is empty" in result.stderr) == (2, True)


def test_without_a_catalog_it_does_not_start(tokcat):
    result = tokcat("serve")
    assert (result.exit_code, "tokcat ingest" in result.stderr) == (2, True)


def test_without_datasette_it_says_how_to_install_it(small, tokcat, monkeypatch):
    monkeypatch.setitem(sys.modules, "datasette", None)
    result = tokcat("serve")
    assert (result.exit_code, 'pip install ".[serve]"' in result.stderr) == (2, True)


def test_other_datasettes_do_not_get_our_pages(small):
    def plugins():
        return {plugin["name"] for plugin in Datasette()._plugins()}

    with application(small, None):
        assert "tokenizer-catalog" in plugins()
    assert "tokenizer-catalog" not in plugins()
