"""Repositories on the Hub, and each way that reaching them fails."""

import base64
import io
import logging
import os
import random
import socket
import subprocess
import sys
import threading

import pytest
from huggingface_hub import constants
from msgspec.structs import replace

from catalog.errors import SourceError
from catalog.sources import open_file
from tests.sources.helpers import MAIN, OLDER, candidates, names, only, refusals
from tests.sources.hub_server import running_hub

FILES = {"config.json": b"{}", "vocab.txt": b"a\nb\n"}


def read(file, size=-1):
    with open_file(file) as stream:
        return stream.read(size)


def cause_of(source):
    (refusal,) = refusals(source)
    assert refusal.path == source
    return refusal.cause


def test_a_repository_is_listed_without_fetching_a_file(hub):
    others = ["README.md", "x.json", "q4.gguf", "sub/vocab.json", "pytorch_model.bin"]
    template = "additional_chat_templates/a b#.jinja"
    hub.publish("org/m", FILES | dict.fromkeys([*others, template], b"text"))
    model, gguf, sub = candidates("hf://org/m")
    assert (model.name, model.path, model.revision) == ("org/m", "hf://org/m", MAIN)
    assert (gguf.name, gguf.path) == ("org/m/q4", "hf://org/m/q4.gguf")
    assert not model.not_downloaded
    assert (sub.name, sub.path) == ("org/m/sub", "hf://org/m/sub")
    assert hub.fetched() == []
    assert {file.name: read(file) for file in model.files} == {**FILES, template: b"text"}
    assert [names(gguf.path), names(sub.path)] == [["org/m/q4"], ["org/m/sub"]]
    assert names("hf://org/m", exclude=["*.gguf", "sub"]) == ["org/m"]


def test_files_are_pinned_to_the_commit_that_was_listed(hub):
    hub.publish("org/m", {"vocab.txt": b"old"}, OLDER)
    before = only("hf://org/m")
    assert only("hf://org/m").change_key == before.change_key
    hub.publish("org/m", {"vocab.txt": b"new"})
    after = only("hf://org/m")
    assert [read(before.files[0]), read(after.files[0])] == [b"old", b"new"]
    assert before.identity == after.identity
    assert before.change_key != after.change_key


@pytest.mark.parametrize(
    ("source", "name", "path"),
    [
        ("hf://org/m@refs/pr/1", "org/m@refs/pr/1", "hf://org/m@refs/pr/1"),
        (f"hf://org/m@{OLDER}", f"org/m@{OLDER[:8]}", f"hf://org/m@{OLDER}"),
        ("https://hf.co/org/m/tree/refs%2Fpr%2F1", "org/m@refs/pr/1", "hf://org/m@refs/pr/1"),
    ],
)
def test_a_revision_is_part_of_the_name_and_identity(hub, source, name, path):
    hub.publish("org/m", FILES)
    hub.publish("org/m", FILES, OLDER, "refs/pr/1")
    model = only(source)
    assert (model.name, model.identity, model.revision) == (name, path, OLDER)


@pytest.mark.parametrize(
    ("source", "identity"),
    [
        ("hf://org/m@v1/sub", "hf://org/m/sub@v1"),
        ("hf://models/org/m@v1/sub/vocab.txt", "hf://org/m/sub@v1"),
        ("hf://org/m@refs%2Fpr%2F3/sub", "hf://org/m/sub@refs/pr/3"),
        ("hf://org/m@refs/pr/3/sub", "hf://org/m/sub@refs/pr/3"),
        ("hf://org/m/sub@refs%2Fpr%2F3", "hf://org/m/sub@refs/pr/3"),
        ("hf://org/m@dev%2Fx/sub", "hf://org/m/sub@dev/x"),
        ("https://huggingface.co/org/m/tree/refs/pr/3/sub", "hf://org/m/sub@refs/pr/3"),
        ("https://huggingface.co/org/m/raw/v1/sub/vocab.txt", "hf://org/m/sub@v1"),
    ],
)
def test_the_hubs_own_form_names_the_same_model_as_ours(hub, source, identity):
    hub.publish("org/m", FILES)
    for ref in "v1", "refs/pr/3", "dev/x":
        hub.publish("org/m", {"vocab.txt": b"a", "sub/vocab.txt": b"b"}, OLDER, ref)
    model = only(source)
    assert (model.identity, model.revision) == (identity, OLDER)
    assert only(identity) == replace(model, named=only(identity).named)


def test_a_branch_with_a_slash_comes_before_a_path(hub):
    hub.publish("org/m", {"sub/vocab.txt": b"b"}, MAIN, "v1")
    hub.publish("org/m", {"vocab.txt": b"a"}, OLDER, "v1/sub")
    model = only("hf://org/m@v1/sub")
    assert (model.identity, model.revision) == ("hf://org/m@v1/sub", OLDER)


def test_every_spelling_of_a_repository_is_one_model(hub):
    hub.publish("org/m", FILES)
    hub.renamed["m"] = "org/m"
    page = "https://huggingface.co/org/m"
    spellings = ["hf://m", "hf://org/m/", f"{page}?tab=files", f"{page}/blob/main/vocab.txt"]
    assert refusals(*spellings) == []
    assert [model.identity for model in candidates(*spellings)] == ["hf://org/m"]


@pytest.mark.parametrize("honours_range", [True, False])
def test_only_the_start_of_a_weight_file_is_fetched(hub, honours_range):
    start = random.Random(0).randbytes(300_000)
    hub.publish("org/m", {"big.gguf": start + bytes(64_000_000)})
    hub.honours_range = honours_range
    with open_file(only("hf://org/m").files[0]) as stream:
        assert b"".join(stream.read(1000) for _ in range(300)) == start
        stream.seek(5)
        assert stream.read(5) == start[5:10]
        assert stream.seek(0, io.SEEK_END) == 64_300_000
    assert len(hub.fetched()) <= 4
    # A server that ignores the range fills the socket's buffers before it sees the hang-up.
    assert hub.bytes_sent < (1_000_000 if honours_range else 64_000_000)


def test_repositories_are_listed_at_once_and_given_in_order(hub):
    everyone = threading.Barrier(3, timeout=20)

    def wait_for_the_others(path):
        if "/tree/" in path:
            everyone.wait()

    hub.intercept = wait_for_the_others
    for name in "cab":
        hub.publish(f"org/{name}", FILES)
    sources = ["hf://org/c", "hf://org/missing", "hf://org/a", "hf://org/b"]
    assert names(*sources) == ["org/c", "org/a", "org/b"]


def test_the_token_goes_to_the_endpoint_and_nowhere_else(hub):
    files = FILES | {"a.md": b"", "b.md": b""}
    with running_hub() as other:
        hub.publish("org/m", files)
        other.publish("org/m", files)
        hub.next_page_host = other.url
        hub.intercept = lambda path: (
            "resolve" in path and (302, {"Location": other.url + path}, b"")
        )
        assert read(only("hf://org/m").files[1]) == FILES["vocab.txt"]
    assert {headers["Authorization"] for _, headers in hub.requests} == {"Bearer hf_made_up"}
    assert [headers["Authorization"] for _, headers in other.requests] == [None]


def test_a_token_that_cannot_be_sent_is_not_shown(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_made\u200bup")
    cause = cause_of("hf://org/m")
    assert "the token has characters" in cause
    assert "hf_made" not in cause


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("hf://org/missing", "repository not found"),
        ("hf://org/m@v9", "revision not found"),
        ("hf://org/m@v9/sub", "revision not found"),
        ("hf://org/m@main/elsewhere", "no tokenizer file or GGUF file at elsewhere"),
        ("hf://org/m/elsewhere", "no tokenizer file or GGUF file at elsewhere"),
        ("hf://org/vision", "no tokenizer file or GGUF file in the repository"),
        ("hf://datasets/org/m", "this is a dataset"),
        ("hf://spaces/org/m", "this is a Space"),
        ("hf://kernels/org/m", "this is a kernel"),
        ("https://huggingface.co/collections/org/m", "this is a collection"),
        ("https://huggingface.co/buckets/org/m/tree/final", "write hf://buckets/org/name"),
        ("hf://", "not a Hub address"),
        ("hf://../m", "not a Hub address"),
        ("hf://org/m@", "not a Hub address"),
    ],
)
def test_a_wrong_address_is_explained(hub, source, cause):
    hub.publish("org/m", FILES)
    hub.publish("org/vision", {"config.json": b"{}"})
    assert cause in cause_of(source)


@pytest.mark.parametrize(
    ("status", "headers", "cause", "requests"),
    [
        (401, {"X-Error-Code": "GatedRepo"}, "gated repository", 1),
        (401, {"X-Error-Message": "Invalid credentials"}, "rejected the token", 1),
        (403, {}, "access denied (HTTP 403)", 1),
        (429, {"Retry-After": "90"}, "rate limit reached: try again in 90 seconds", 1),
        (429, {"RateLimit": '"api";r=0;t=55'}, "rate limit reached: try again in 55 seconds", 1),
        (503, {}, "the Hub is failing (HTTP 503)", 3),
        (200, {}, "does not answer as the Hub does", 1),
        (200, {"Content-Length": 999}, "broke off", 3),
    ],
)
def test_each_refusal_has_its_own_message(hub, capfd, status, headers, cause, requests):
    hub.intercept = lambda path: (status, headers, b"<html>")
    assert cause in cause_of("hf://org/m")
    assert len(hub.requests) == requests
    assert capfd.readouterr() == ("", "")


def test_a_passing_failure_is_retried(hub):
    hub.publish("org/m", FILES)
    hub.intercept = lambda path: len(hub.requests) == 1 and (502, {}, b"")
    assert names("hf://org/m") == ["org/m"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [((403, {"X-Error-Code": "GatedRepo"}, b""), "gated"), ((200, {}, b"{"), "sent less of")],
)
def test_a_file_can_fail_after_the_listing(hub, reply, cause):
    hub.publish("org/m", FILES)
    file = only("hf://org/m").files[0]
    hub.intercept = lambda path: reply
    with pytest.raises(SourceError, match=cause):
        read(file)


@pytest.mark.parametrize(("listens", "cause"), [(False, "check the network"), (True, "timed out")])
def test_an_endpoint_that_does_not_answer(hub, monkeypatch, listens, cause):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        monkeypatch.setenv("HF_ENDPOINT", f"http://{host}")
        monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.2)
        message = cause_of("hf://org/m")
    assert message.startswith(f"cannot reach {host}")
    assert cause in message


def test_a_login_in_the_endpoint_is_sent_but_not_logged_or_stored(
    hub, catalog, monkeypatch, caplog
):
    caplog.set_level(logging.DEBUG)
    hub.publish("org/m", FILES)
    monkeypatch.setenv("HF_ENDPOINT", hub.url.replace("//", "//me:hunter%402@"))
    assert catalog.ingest("hf://org/m", jobs=1).added == 1
    sent = {headers["Authorization"] for _, headers in hub.requests}
    assert sent == {f"Basic {base64.b64encode(b'me:hunter@2').decode()}"}
    catalog.close()
    assert "hunter" not in caplog.text and b"hunter" not in catalog.path.read_bytes()


@pytest.mark.parametrize(
    "endpoint",
    [
        "http://me:hunter2@{}",
        "http://hunter2@{}",
        "http://me:hunter2/x@{}",
        "http://me:hunter2#x@y@{}",
        "http://me:[hunter2@{}",
        "me:hunter2@{}",
        "ftp://me:hunter2@{}",
        "http://{}?key=hunter2",
    ],
)
def test_no_message_shows_a_password_in_the_endpoint(hub, monkeypatch, endpoint):
    hub.intercept = lambda path: (200, {}, b"<html>")
    host = hub.url.removeprefix("http://")
    monkeypatch.setenv("HF_ENDPOINT", endpoint.format(host))
    cause = cause_of("hf://org/m")
    assert host in cause and "hunter" not in cause


@pytest.mark.parametrize("proxy", ["http://me:hunter2/x@{}", "odd://hunter2@{}"])
def test_no_message_shows_a_password_of_the_proxy(hub, tmp_path, proxy):
    """It takes a new process, because a session reads the proxy's address only once."""
    environment = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    environment |= {"http_proxy": proxy.format(hub.url.removeprefix("http://"))}
    environment.pop("HF_HUB_OFFLINE", None)
    command = [sys.executable, "-m", "catalog", "ingest", "hf://org/m", "--db", tmp_path / "c.db"]
    said = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert "cannot reach" in said.stderr and "hunter" not in said.stdout + said.stderr


def test_offline_mode_sends_nothing(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "offline mode" in cause_of("hf://org/m")
    assert hub.requests == []
