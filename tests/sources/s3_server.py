"""moto's S3 on loopback. Import the fixtures `s3_server` and `bucket` to use it."""

import itertools
import logging
import os
import threading
from contextlib import contextmanager
from typing import NamedTuple

import pytest

KEY_ID, SECRET = "AKIAMADEUPKEYID", "made/up+secret"
_numbers = itertools.count()


class Request(NamedTuple):
    key: str
    """The object's key, which is empty for a listing."""
    query: str
    sent: int


class Server:
    def __init__(self):
        import boto3
        from moto.moto_server.werkzeug_app import create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._moto = create_backend_app("s3")
        self.http = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        self.client = boto3.Session(KEY_ID, SECRET, region_name="us-east-1").client(
            "s3", endpoint_url=self.url
        )
        self.reset()

    def reset(self):
        self.requests = []
        self.page_size = 1000
        # The bucket that answers in place of another. All servers share moto's buckets.
        self.renamed = {}
        # Given each GET's key and query, it may give a WSGI application to answer in moto's place.
        self.interfere = lambda key, query: None

    def _answer(self, environ, start_response):
        if environ["REQUEST_METHOD"] != "GET":
            return self._moto(environ, start_response)
        for asked, given in self.renamed.items():
            for part in "PATH_INFO", "RAW_URI", "REQUEST_URI":
                environ[part] = environ[part].replace(asked, given, 1)
        key = environ["PATH_INFO"][1:].partition("/")[2].encode("latin-1").decode()
        query = environ["QUERY_STRING"]
        if not key:
            environ["QUERY_STRING"] += f"&max-keys={self.page_size}"
        body = b"".join((self.interfere(key, query) or self._moto)(environ, start_response))
        self.requests.append(Request(key, query, len(body)))
        return [body]


class Bucket:
    def __init__(self, server):
        self.server = server
        self.name = f"bucket-{next(_numbers)}"
        self.address = f"s3://{self.name}"
        server.client.create_bucket(Bucket=self.name)

    def put(self, key, content):
        self.server.client.put_object(Bucket=self.name, Key=key, Body=content)

    def delete(self, *keys):
        for key in keys:
            self.server.client.delete_object(Bucket=self.name, Key=key)

    def upload(self, folder, prefix="models"):
        """Gives the address of the copy."""
        for path in sorted(folder.rglob("*")):
            if path.is_file():
                self.put(f"{prefix}/{path.relative_to(folder).as_posix()}", path.read_bytes())
        return f"{self.address}/{prefix}"

    def fetched(self):
        return [request.key for request in self.server.requests if request.key]


def error(status, code, message="No."):
    def answer(environ, start_response):
        start_response(f"{status} Error", [("Content-Type", "application/xml")])
        return [f"<Error><Code>{code}</Code><Message>{message}</Message></Error>".encode()]

    return answer


def _isolate(patch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        patch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        patch.setenv(name, os.devnull)
    patch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
    patch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    patch.setenv("AWS_MAX_ATTEMPTS", "1")
    patch.setenv("NO_PROXY", "127.0.0.1")


@contextmanager
def running_server():
    pytest.importorskip("s3fs")
    pytest.importorskip("moto.server")
    with pytest.MonkeyPatch.context() as patch:
        _isolate(patch)
        server = Server()
    threading.Thread(target=server.http.serve_forever, daemon=True).start()
    yield server
    server.http.shutdown()


@pytest.fixture(scope="session")
def s3_server():
    with running_server() as server:
        yield server


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """An empty bucket, which the environment points at with made-up credentials."""
    _isolate(monkeypatch)
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_server.url)
    s3_server.reset()
    return Bucket(s3_server)
