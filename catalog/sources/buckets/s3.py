"""Reads S3 and compatible storage through s3fs, with the user's usual AWS settings."""

import os
import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import botocore.exceptions as boto
from botocore.parsers import ResponseParserError
from fsspec.asyn import sync
from s3fs import S3FileSystem

from catalog.core.candidate import SourceFile
from catalog.errors import SourceError
from catalog.sources.buckets import failures
from catalog.sources.buckets.entry import Entry
from catalog.sources.remote_file import REQUESTS_AT_ONCE

_TRIES_OF_A_BODY = 3
_BROKEN = (boto.HTTPClientError, boto.IncompleteReadError, aiohttp.ClientError)
_NOT_S3 = "the endpoint does not answer as S3 does: check AWS_ENDPOINT_URL and any proxy"
_NO_CREDENTIALS = (
    "no credentials: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; "
    "for a public bucket, set FSSPEC_S3_ANON=true"
)
_BY_CODE = {
    "NoSuchBucket": "no such bucket: check its name and the endpoint",
    "InvalidObjectState": "it is archived: restore it first",
    **dict.fromkeys(
        ("InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken"),
        "access denied: the credentials are wrong or have expired",
    ),
    **dict.fromkeys(
        ("SlowDown", "Throttling", "ThrottlingException", "RequestLimitExceeded"),
        failures.THROTTLED,
    ),
}
_BY_ERROR: dict[type[Exception] | tuple[type[Exception], ...], str] = {
    (boto.NoCredentialsError, boto.PartialCredentialsError): _NO_CREDENTIALS,
    boto.ProfileNotFound: "no such AWS profile: check AWS_PROFILE",
    (boto.SSOError, boto.TokenRetrievalError): "the AWS login has expired: run `aws sso login`",
    boto.ParamValidationError: "not a bucket's name: write s3://bucket/prefix",
    (boto.ConnectTimeoutError, boto.ReadTimeoutError): failures.TIMED_OUT,
    boto.SSLError: "the endpoint's certificate is not trusted: see AWS_CA_BUNDLE",
    boto.ConnectionError: failures.UNREACHABLE,
    _BROKEN: failures.BROKE_OFF,
    ResponseParserError: _NOT_S3,
}
_AWS_HOST = re.compile(
    r"(.+\.)?s3(-\w+)*(\.dualstack)?(\.[a-z]{2}(-\w+)+)?(\.vpce)?\.amazonaws\.com(\.cn)?"
)
_connecting = threading.Lock()


def service(_address: str) -> list[str]:
    """Return the endpoint that the client resolved from variables, profiles and fsspec's files."""
    client = _file_system().s3.meta
    # A bucket's name is unique among all the regions of a partition, such as `aws` or `aws-cn`.
    is_aws = _AWS_HOST.fullmatch(urlsplit(client.endpoint_url).hostname or "")
    return [client.partition if is_aws else client.endpoint_url]


def logs_in(_address: str) -> bool:
    return False


def file_system(_address: str) -> Any:
    return _file_system()


def entries(folder: str, deep: bool) -> Iterator[Entry]:
    s3 = _file_system()
    bucket, prefix = _bucket_and_key(s3, folder)
    request = {"Bucket": bucket, "Prefix": prefix, **({} if deep else {"Delimiter": "/"})}
    while bucket:
        try:
            page = s3.call_s3("list_objects_v2", **request, **s3.req_kw)
        except Exception:
            # A program that logs in and tries again must not get the old credentials.
            _connected.cache_clear()
            raise
        for found in page.get("Contents", ()):
            time = found.get("LastModified")
            modified = time and round(time.timestamp() * 1000) * 1_000_000
            yield Entry(found["Key"][len(prefix) :], found["Size"], _version(found), modified)
        # If a partial listing passed for complete, its missing models would be pruned.
        if page.get("IsTruncated") is False:
            return
        if page.get("NextContinuationToken") in (None, request.get("ContinuationToken")):
            raise SourceError(_NOT_S3)
        request["ContinuationToken"] = page["NextContinuationToken"]


def fetch(file: SourceFile, start: int, end: int) -> bytes:
    s3 = _file_system()
    data: bytes = sync(s3.loop, _get, s3, file, start, end)
    return data


def failure(error: Exception) -> SourceError:
    # s3fs turns the service's answers into OSErrors.
    if isinstance(answer := error.__cause__ or error, boto.ClientError):
        code = str(answer.response.get("Error", {}).get("Code"))
        if code in _BY_CODE:
            return SourceError(_BY_CODE[code])
        refusal = failures.by_status(answer.response["ResponseMetadata"]["HTTPStatusCode"])
        is_a_word = re.fullmatch("(?:[A-Z][a-z]+){1,6}", code)
        return type(refusal)(f"{refusal} ({code})") if is_a_word else refusal
    known = (SourceError(cause) for kind, cause in _BY_ERROR.items() if isinstance(error, kind))
    return next(known, None) or failures.by_kind(error)


async def _get(s3: Any, file: SourceFile, start: int, end: int) -> bytes:
    bucket, key = _bucket_and_key(s3, file.location)
    request = {"Bucket": bucket, "Key": key, "Range": f"bytes={start}-{end - 1}", **s3.req_kw}
    # botocore tries a request again, but not the reading of its answer.
    for _ in range(_TRIES_OF_A_BODY):
        answer = await s3._call_s3("get_object", **request)
        try:
            if _version(answer) != file.version:
                raise SourceError(failures.CHANGED)
            if answer.get("ContentLength", 0) > end - start:
                raise SourceError("the endpoint sends whole files when it is asked for a part")
            return bytes(await answer["Body"].read())
        except _BROKEN:
            continue
        finally:
            answer["Body"].close()
    raise SourceError(failures.BROKE_OFF)


def _version(described: dict[str, Any]) -> str:
    """Return a version that is the same in a listing as in headers, which have whole seconds."""
    return described.get("ETag", "").strip('"') or f"{described['LastModified']:%F %T}"


def _bucket_and_key(s3: Any, address: str) -> tuple[str, str]:
    """Split an address. s3fs's `split_path` would take a `?versionId=` in a key for a query."""
    bucket, key = s3._find_bucket_key(address.partition("://")[2])
    return bucket, key


def _file_system() -> Any:
    settings = tuple((name, os.environ[name]) for name in os.environ if name.startswith("AWS_"))
    with _connecting:
        return _connected(os.getpid(), settings)


@lru_cache(maxsize=1)
def _connected(_process: int, _settings: object) -> Any:
    """Return one file system for all threads, and a new one after a fork or new AWS settings."""
    s3 = S3FileSystem(skip_instance_cache=True)
    s3.config_kwargs = {"max_pool_connections": REQUESTS_AT_ONCE, **s3.config_kwargs}
    # s3fs's retries would multiply botocore's, which AWS_MAX_ATTEMPTS sets.
    s3.retries = 1
    s3.connect()
    return s3
