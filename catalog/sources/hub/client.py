"""Requests to the Hub, with `huggingface_hub`'s session, token and settings.

Its higher-level calls are not used. They sleep through rate limits, retry for half a minute, and
send the token wherever the link to a listing's next page points.
"""

import os
import time
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, unquote_to_bytes, urlsplit

import msgspec
from huggingface_hub import constants, get_session
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from catalog.core.limits import MEGABYTE
from catalog.errors import SourceError
from catalog.sources.credentials import split_login, without_secrets
from catalog.sources.hub.address import FileAddress
from catalog.sources.hub.failures import Transient, refused, unreachable

_PAUSES_BEFORE_RETRY = (0.1, 0.4)
_LISTING_BYTES = 64 * MEGABYTE
_MOST_PAGES = 1_000
_CHUNK_BYTES = 64 * 1024

T = TypeVar("T")


class Commit(msgspec.Struct):
    sha: str
    id: str | None = None
    """The repository's current name: `gpt2` has moved to `openai-community/gpt2`."""


class ListedFile(msgspec.Struct, rename="camel"):
    type: str
    path: str
    size: int = 0
    xet_hash: str | None = None


class _Reply(NamedTuple):
    body: bytes
    next_page: str | None
    xet_hash: str | None


def find_commit(repository: str, revision: str | None) -> Commit:
    url = f"{endpoint()}/api/models/{repository}"
    if revision:
        url += f"/revision/{quote(revision, safe='')}"
    return _decode(_get(url).body, Commit)


def list_files(repository: str, commit: str) -> dict[str, int]:
    """Return the size of each file, by path."""
    url = f"{endpoint()}/api/models/{repository}/tree/{commit}"
    return {file.path: file.size for file in _listed(url, deep=True)}


def list_bucket(bucket: str, prefix: str, deep: bool) -> Iterator[ListedFile]:
    """Yield the files at a path. The Hub also lists those whose names only start like it."""
    below = f"/{quote(prefix, safe='')}" if prefix else ""
    return _listed(f"{endpoint()}/api/buckets/{bucket}/tree{below}", deep)


def _listed(url: str, deep: bool) -> Iterator[ListedFile]:
    query = f"recursive={str(deep).lower()}"
    for _ in range(_MOST_PAGES):
        reply = _get(f"{url}?{query}")
        yield from (each for each in _decode(reply.body, list[ListedFile]) if each.type == "file")
        if reply.next_page is None:
            return
        # A mirror's link can name the Hub itself. Only the cursor is taken from it.
        query = urlsplit(reply.next_page).query
    raise SourceError(f"the list of its files goes on past {_MOST_PAGES:,} pages")


def download(file: FileAddress, start: int, end: int, ranged: bool) -> bytes:
    """Return the bytes from `start` up to `end`. No more are read, whatever the server sends."""
    url = f"{endpoint()}/{file.repository}/resolve/{file.commit}/{quote(file.path)}"
    body = _get(url, _range(start, end) if ranged else {}, start, end).body
    if len(body) < end - start:
        raise SourceError(f"the Hub sent less of {file.path} than it listed: try again")
    return body


def download_from_bucket(bucket: str, path: str, start: int, end: int) -> tuple[bytes, str | None]:
    """Return some bytes of a file, and the hash of its content if the Hub gave one."""
    url = f"{endpoint()}/buckets/{bucket}/resolve/{quote(path)}"
    reply = _get(url, _range(start, end), start, end)
    return reply.body, reply.xet_hash


def _range(start: int, end: int) -> dict[str, str]:
    return {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}


def _endpoint_and_login() -> tuple[str, str]:
    """Return HF_ENDPOINT without its `user:password`, and that login, if any.

    The HTTP libraries log each URL and quote it in errors, so no URL may hold the password.
    """
    written = (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")
    return split_login(written)


def endpoint() -> str:
    return _endpoint_and_login()[0]


def _headers() -> dict[str, str]:
    headers = build_hf_headers(library_name="tokenizer-catalog")
    if login := _endpoint_and_login()[1]:
        user, _, password = login.partition(":")
        pair = unquote_to_bytes(f"{user}:{password}")
        headers["authorization"] = f"Basic {b64encode(pair).decode()}"
    return headers


def _decode(body: bytes, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=shape)
    except (ValueError, RecursionError):
        raise SourceError(
            f"{without_secrets(endpoint())} does not answer as the Hub does: "
            "check HF_ENDPOINT and any proxy"
        ) from None


def require_online() -> None:
    if constants.HF_HUB_OFFLINE:
        raise SourceError("offline mode is on: unset HF_HUB_OFFLINE, or ingest --hf-cache")


def _get(
    url: str, headers: Mapping[str, str] = {}, start: int = 0, end: int = _LISTING_BYTES
) -> _Reply:
    require_online()
    for pause in _PAUSES_BEFORE_RETRY:
        try:
            return _get_once(url, headers, start, end)
        except Transient:
            time.sleep(pause)
    return _get_once(url, headers, start, end)


def _get_once(url: str, headers: Mapping[str, str], start: int, end: int) -> _Reply:
    try:
        with _streaming(url, headers) as (response, chunks):
            if not 200 <= response.status_code < 300:
                raise refused(response.status_code, response.headers)
            skip = 0 if response.status_code == 206 else start  # 200: the range was ignored.
            body = _take(chunks, skip, end - start)
            # The Hub describes a file in its redirect to the storage.
            hashes = (each.headers.get("x-xet-hash") for each in (*response.history, response))
            next_page = response.links.get("next", {}).get("url")
            return _Reply(body, next_page, next(filter(None, hashes), None))
    except SourceError:
        raise
    except Exception as error:  # Which HTTP library raises depends on huggingface_hub's version.
        # The library's error may quote a proxy's password, so no traceback may show it.
        raise unreachable(error, endpoint()) from None


@contextmanager
def _streaming(url: str, headers: Mapping[str, str]) -> Iterator[tuple[Any, Iterator[bytes]]]:
    """Start a GET. Both kinds of session drop the token on a redirect to another host."""
    session: Any = get_session()
    options = {
        "headers": {**_headers(), **headers},
        "timeout": constants.HF_HUB_DOWNLOAD_TIMEOUT,
    }
    # Before version 1.0, which transformers 4 needs, it is a session of `requests`.
    if hasattr(session, "mount"):
        with session.get(url, stream=True, **options) as response:
            yield response, response.iter_content(_CHUNK_BYTES)
    else:
        with session.stream("GET", url, follow_redirects=True, **options) as response:
            yield response, response.iter_bytes()


def _take(chunks: Iterator[bytes], skip: int, count: int) -> bytes:
    received = bytearray()
    for chunk in chunks:
        received += chunk[skip:]
        skip = max(skip - len(chunk), 0)
        # Stopping at the last byte wanted would close a connection that can be used again.
        if len(received) > count:
            break
    del received[count:]
    return bytes(received)
