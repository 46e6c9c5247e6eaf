"""The Hub as storage: its buckets, and for datasets any `hf://` address."""

from collections.abc import Iterator
from json import JSONDecodeError
from typing import Any

import huggingface_hub

from catalog.core.candidate import SourceFile
from catalog.errors import SourceError
from catalog.sources.buckets import any_fsspec
from catalog.sources.buckets.entry import Entry
from catalog.sources.buckets.failures import CHANGED
from catalog.sources.hub import client
from catalog.sources.hub.address import BUCKET_START, parse_bucket
from catalog.sources.hub.failures import NO_BUCKET, NoSuchFile, NotFound, refused, unreachable

logs_in = any_fsspec.logs_in


def service(_address: str) -> list[str]:
    return [client.endpoint()]


def file_system(address: str) -> Any:
    client.require_online()
    if BUCKET_START.match(address) and not hasattr(huggingface_hub.HfApi, "list_bucket_tree"):
        version = huggingface_hub.__version__
        raise SourceError(f"huggingface_hub {version} reads no dataset in a bucket: upgrade it")
    return any_fsspec.file_system(address)


def entries(folder: str, deep: bool) -> Iterator[Entry]:
    # A search looks beside a model's folder, which at the top of a bucket is no place.
    if not deep and folder.count("/") < "hf://buckets/org/name/".count("/"):
        return
    bucket, prefix = parse_bucket(folder)
    for file in _listed(bucket, prefix.removesuffix("/"), deep):
        if file.path.startswith(prefix):
            yield Entry(file.path.removeprefix(prefix), file.size, file.xet_hash)


def fetch(file: SourceFile, start: int, end: int) -> bytes:
    bucket, path = parse_bucket(file.location)
    try:
        data, version = client.download_from_bucket(bucket, path, start, end)
    except NotFound:
        raise SourceError(CHANGED) from None
    if version is None:
        now = _listed(bucket, path, deep=True)
        version = next((each.xet_hash for each in now if each.path == path), None)
    if file.version not in (None, version):
        raise SourceError(CHANGED)
    return data


def failure(error: Exception) -> SourceError:
    is_garbled = isinstance(error, JSONDecodeError | UnicodeDecodeError)
    if (response := getattr(error, "response", None)) is not None:
        return refused(response.status_code, response.headers)
    if isinstance(error, ValueError | NotImplementedError) and not is_garbled:
        return SourceError("not a Hub address: write hf://datasets/org/name[@revision]/file")
    return unreachable(error, client.endpoint())


def _listed(bucket: str, prefix: str, deep: bool) -> Iterator[client.ListedFile]:
    try:
        yield from client.list_bucket(bucket, prefix, deep)
    except NoSuchFile:
        return
    except NotFound:
        raise SourceError(NO_BUCKET) from None
