"""A small stand-in for the Hub, on the loopback interface."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from tests.sources.helpers import MAIN

PAGE_SIZE = 3
_API = re.compile(r"/api/models/(.+?)(?:/(revision|tree)/([^/]+))?")
_FILE = re.compile(r"/(.+?)/resolve/([^/]+)/(.+)")


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits = {}
        self.refs = {}
        self.renamed = {}
        self.requests = []
        self.honours_range = True
        self.next_page_host = self.url
        self.bytes_sent = 0
        # Given a request's path, returns (status, headers, body) to send instead, or None.
        self.intercept = lambda path: None

    def publish(self, repository, files, commit=MAIN, ref="main"):
        self.commits[repository, commit] = files
        self.refs[repository, ref] = self.refs[repository, commit] = commit

    def fetched(self):
        return [match[3] for path, _ in self.requests if (match := _FILE.fullmatch(path))]

    def answer(self, path, query, headers):
        if file := _FILE.fullmatch(path):
            return self._file(self.commits[file[1], file[2]][unquote(file[3])], headers["Range"])
        repository, view, revision = _API.fullmatch(path).groups()
        repository = self.renamed.get(repository, repository)
        if not any(known == repository for known, _ in self.commits):
            return 401, {"X-Error-Message": "Invalid username or password."}, b""
        commit = self.refs.get((repository, unquote(revision or "main")))
        if commit is None:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        if view == "tree":
            return self._page(path, self.commits[repository, commit], query)
        return 200, {}, json.dumps({"id": repository, "sha": commit}).encode()

    def _page(self, path, files, query):
        start = int(query.get("cursor", [0])[0])
        end = start + PAGE_SIZE
        entries = [{"type": "file", "path": x, "size": len(files[x])} for x in files]
        link = f'<{self.next_page_host}{path}?recursive=true&cursor={end}>; rel="next"'
        headers = {"Link": link} if end < len(files) else {}
        return 200, headers, json.dumps(entries[start:end]).encode()

    def _file(self, content, byte_range):
        if not (byte_range and self.honours_range):
            return 200, {}, content
        first, last = map(int, byte_range.removeprefix("bytes=").split("-"))
        headers = {"Content-Range": f"bytes {first}-{last}/{len(content)}"}
        return 206, headers, content[first : last + 1]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, url = self.server, urlsplit(self.path)
        hub.requests.append((url.path, self.headers))
        reply = hub.intercept(url.path) or hub.answer(url.path, parse_qs(url.query), self.headers)
        status, headers, body = reply
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for start in range(0, len(body), 65536):
                hub.bytes_sent += len(chunk := body[start : start + 65536])
                self.wfile.write(chunk)

    def log_message(self, *arguments):
        pass


@contextmanager
def running_hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.005,), daemon=True).start()
        yield hub
        hub.shutdown()
