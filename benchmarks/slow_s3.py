"""Serves a folder as S3 would, on loopback, and waits before each answer.

moto spends more time on a request than tokcat does, and on the same cores, so it would be what
is measured. This answers only ListObjectsV2 and GetObject, and checks no signature.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

_PAGE = 1_000


class SlowS3(ThreadingHTTPServer):
    request_queue_size = 1_024

    def __init__(self, root: Path, delay: float) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root, self.delay = root, delay
        files = (path for path in sorted(root.rglob("*"), key=str) if path.is_file())
        self.sizes = {path.relative_to(root).as_posix(): path.stat().st_size for path in files}
        self.answers: list[tuple[str, int]] = []
        """Each request's key, which is empty for a listing, and the size of its answer."""


class _Handler(BaseHTTPRequestHandler):
    server: SlowS3
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        time.sleep(self.server.delay)
        url = urlsplit(self.path)
        if key := unquote(url.path[1:].partition("/")[2]):
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            self._begin(206, key, last - first + 1)
            with open(self.server.root / key, "rb") as file:
                self.connection.sendfile(file, first, last - first + 1)
        else:
            page = self._page(dict(parse_qsl(url.query)))
            self._begin(200, "", len(page))
            self.wfile.write(page)

    def _page(self, query: dict[str, str]) -> bytes:
        start, sizes = int(query.get("continuation-token", 0)), self.server.sizes
        keys = [key for key in sizes if key.startswith(query.get("prefix", ""))]
        contents = "".join(
            f"<Contents><Key>{escape(key)}</Key><Size>{sizes[key]}</Size><ETag>1</ETag></Contents>"
            for key in keys[start : start + _PAGE]
        )
        return (
            f"<ListBucketResult><IsTruncated>{str(start + _PAGE < len(keys)).lower()}</IsTruncated>"
            f"<NextContinuationToken>{start + _PAGE}</NextContinuationToken>{contents}"
            "</ListBucketResult>"
        ).encode()

    def _begin(self, status: int, key: str, length: int) -> None:
        self.server.answers.append((key, length))
        self.send_response_only(status)
        self.send_header("Content-Length", str(length))
        self.send_header("ETag", "1")
        self.end_headers()


@contextmanager
def serving(root: Path, delay: float) -> Iterator[SlowS3]:
    """Serve the folder under any bucket's name, to this process and those that it starts."""
    with SlowS3(root, delay) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("AWS_", "FSSPEC_"))}
        made_up = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}",
            "AWS_ACCESS_KEY_ID": "made-up",
            "AWS_SECRET_ACCESS_KEY": "made-up",
            "AWS_EC2_METADATA_DISABLED": "true",
            **dict.fromkeys(("AWS_CONFIG_FILE", "FSSPEC_CONFIG_DIR"), os.devnull),
            **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1"),
        }
        try:
            with patch.dict(os.environ, kept | made_up, clear=True):
                yield server
        finally:
            server.shutdown()
