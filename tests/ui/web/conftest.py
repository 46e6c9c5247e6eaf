import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from catalog import Catalog
from tests.ui.web.models import write_all, write_chat_models, write_crowd, write_next_version


@contextmanager
def serving(db, *options, cwd=None):
    """Runs `tokcat serve` on a free port. It must stop at Ctrl-C, having complained of nothing."""
    command = [sys.executable, "-m", "catalog", "serve", "--db", db, "--port", "0", *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=cwd, text=True, preexec_fn=_obey_ctrl_c, **pipes) as server:
        try:
            url = re.search(r"http://\S+(?=/ )", server.stdout.readline())
            assert url, server.stderr.read()
            with httpx.Client(base_url=url[0], trust_env=False, timeout=120) as client:
                yield client
            server.send_signal(signal.SIGINT)
            assert server.communicate(timeout=60)[1] == "Interrupted.\n"
        finally:
            server.kill()


def _obey_ctrl_c():
    """Restore Ctrl-C, which a shell ignores for tests that run in the background."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture(scope="session")
def site_folder(tmp_path_factory):
    """Holds the models, and their catalog under a name that is no valid part of a URL."""
    folder = tmp_path_factory.mktemp("site")
    write_all(folder / "models")
    Catalog(folder / "my 100%?#.db").ingest(folder / "models", jobs=1)
    return folder


@pytest.fixture(scope="session")
def site(site_folder):
    """A client of one server, which tests share and do not change."""
    with serving(site_folder / "my 100%?#.db", cwd=site_folder) as client:
        yield client


@pytest.fixture(scope="session")
def crowd(tmp_path_factory):
    """Like `site`, for a catalog whose lists are all too long for a page."""
    folder = tmp_path_factory.mktemp("crowd")
    write_crowd(folder / "models")
    Catalog(folder / "catalog.db").ingest(folder / "models", jobs=1)
    with serving(folder / "catalog.db") as client:
        yield client


@pytest.fixture(scope="session")
def chat_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat")
    for write in (write_chat_models, write_next_version):
        write(folder / "models")
        Catalog(folder / "catalog.db").ingest(folder / "models", jobs=1)
    return folder


@pytest.fixture(scope="session")
def chat_site(chat_folder):
    """Like `site`, for a catalog of chat models."""
    with serving(chat_folder / "catalog.db", cwd=chat_folder) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if path is None:
        pytest.skip("no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, site):
    with tab(browser, site) as opened:
        yield opened


@pytest.fixture
def crowd_page(browser, crowd):
    with tab(browser, crowd) as opened:
        yield opened


@pytest.fixture
def chat_page(browser, chat_site):
    with tab(browser, chat_site) as opened:
        yield opened


@contextmanager
def tab(browser, site):
    """Yield a tab that may log only the status of a user's mistake, and ask no other server."""
    faults = []
    base = str(site.base_url).rstrip("/")
    with browser.new_context(base_url=base) as context:
        page = context.new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda r: r.url.startswith((f"{base}/", "data:")) or faults.append(r.url)
        )
        yield page
    assert [fault for fault in faults if not re.search("status of 40[04]", str(fault))] == []


def follow(page, element):
    with page.expect_navigation():
        element.click()


def press(page, button):
    follow(page, page.get_by_role("button", name=button))
