"""A small stand-in for the Hub, on the loopback interface."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from tests.sources.helpers import MAIN

PAGE_SIZE = 3
_API = re.compile(r"/api/models/(.+?)(?:/(revision|tree)/([^/]+))?")
_DATASET = re.compile(r"/api/(datasets/[^/]+/[^/]+)(?:/(revision|tree)/([^/]+)(?:/(.+))?)?")
_BUCKET = re.compile(r"(?:/api)?/buckets/([^/]+/[^/]+)(?:/(tree|resolve|paths-info)(?:/(.+))?)?")
_FILE = re.compile(r"/(.+?)/resolve/([^/]+)/(.+)")


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.commits = {}
        self.refs = {}
        self.buckets = {}
        self.sends_hashes = True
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
        if bucket := _BUCKET.fullmatch(path):
            return self._bucket(bucket, query, headers)
        if file := _FILE.fullmatch(path):
            files = self.commits[file[1], self.refs[file[1], unquote(file[2])]]
            return self._file(files[unquote(file[3])], headers["Range"])
        repository, view, revision, *folder = (
            _DATASET.fullmatch(path) or _API.fullmatch(path)
        ).groups()
        repository = self.renamed.get(repository, repository)
        if not any(known == repository for known, _ in self.commits):
            return 401, {"X-Error-Message": "Invalid username or password."}, b""
        commit = self.refs.get((repository, unquote(revision or "main")))
        if commit is None:
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        if view == "tree":
            below = f"{unquote(*folder)}/" if any(folder) else ""
            return self._page(path, self.commits[repository, commit], query, below)
        return 200, {}, json.dumps({"id": repository, "sha": commit}).encode()

    def _bucket(self, match, query, headers):
        name, view, path = match[1], match[2], unquote(match[3] or "")
        if (files := self.buckets.get(name)) is None:
            return 404, {"X-Error-Code": "RepoNotFound"}, b""
        if view is None:
            about = {"id": name, "private": False, "createdAt": "2026-01-01T00:00:00.000Z"}
            return 200, {}, json.dumps(about | {"size": 0, "totalFiles": len(files)}).encode()
        if view == "tree":
            # A prefix is matched as text, unless it is a folder of which one level is asked for.
            is_folder = not _is_recursive(query) and any(x.startswith(f"{path}/") for x in files)
            return self._page(match[0], files, query, path + "/" * is_folder)
        if path not in files:
            return 404, {"X-Error-Code": "EntryNotFound"}, b""
        if "stored" in query:
            return self._file(files[path], headers["Range"])
        described = {"X-Xet-Hash": _hash(files[path])} if self.sends_hashes else {}
        return 302, {"Location": f"{match[0]}?stored=1", **described}, b""

    def _page(self, path, files, query, prefix):
        start = int(query.get("cursor", [0])[0])
        end = start + PAGE_SIZE
        deep, listed = _is_recursive(query), {}
        for name in (name for name in files if name.startswith(prefix)):
            step, is_folder, _ = name.removeprefix(prefix).partition("/")
            if is_folder and not deep:
                listed[prefix + step] = {"type": "directory"}
            else:
                content = files[name]
                listed[name] = {"type": "file", "size": len(content), "xetHash": _hash(content)}
        entries = [{"path": name, "oid": "0", **entry} for name, entry in listed.items()]
        following = f"{self.next_page_host}{path}?recursive={str(deep).lower()}&cursor={end}"
        headers = {"Link": f'<{following}>; rel="next"'} if end < len(entries) else {}
        return 200, headers, json.dumps(entries[start:end]).encode()

    def _file(self, content, byte_range):
        if not (byte_range and self.honours_range):
            return 200, {}, content
        first, last = map(int, byte_range.removeprefix("bytes=").split("-"))
        headers = {"Content-Range": f"bytes {first}-{last}/{len(content)}"}
        return 206, headers, content[first : last + 1]


def _is_recursive(query):
    return query.get("recursive", [""])[0].lower() == "true"


def _hash(content):
    return hashlib.sha256(content).hexdigest()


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
