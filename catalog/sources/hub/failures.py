"""Turns the Hub's refusals and network failures into messages for the user."""

import re
from collections.abc import Iterator, Mapping

from catalog.core.text import printable
from catalog.errors import SourceError
from catalog.sources.credentials import without_secrets

_LOG_IN = "set HF_TOKEN or run `hf auth login`"
_CHECK_NAME = f"check its name, and if it is private, {_LOG_IN}"
_NOT_FOUND = f"repository not found: {_CHECK_NAME}"
NO_BUCKET = f"bucket not found: {_CHECK_NAME}"
_BY_ERROR_CODE = {
    "RepoNotFound": _NOT_FOUND,
    "RevisionNotFound": "revision not found: the repository has no such branch, tag or commit",
    "GatedRepo": f"gated repository: ask for access on its page, then {_LOG_IN}",
}
_BAD_TOKEN_ERRORS = {"LocalProtocolError", "UnicodeEncodeError", "InvalidHeader"}
_BROKE_OFF = {"ReadError", "WriteError", "RemoteProtocolError", "ProtocolError"}
_SECONDS_TO_RESET = re.compile(r"\bt=(\d+)")


class Transient(SourceError):
    """A failure that an immediate retry may get past."""


class NotFound(SourceError):
    """The Hub has nothing at this address."""


class NoSuchFile(NotFound):
    """The repository or bucket exists, and lacks this path."""


def refused(status: int, headers: Mapping[str, str]) -> SourceError:
    explanation = printable(headers.get("x-error-message", ""))
    if headers.get("x-error-code") == "EntryNotFound":
        return NoSuchFile("the Hub listed a file that it does not have")
    if message := _BY_ERROR_CODE.get(headers.get("x-error-code", "")):
        is_missing = status == 404 or message == _NOT_FOUND
        return NotFound(message) if is_missing else SourceError(message)
    if status == 429:
        return SourceError(f"rate limit reached: try again {_when(headers)}; a token raises it")
    if status == 401 and "credentials" in explanation.lower():
        return SourceError(f"the Hub rejected the token: {_LOG_IN}")
    if status in (401, 404):  # Without a token, a missing repository looks like a private one.
        return NotFound(_NOT_FOUND)
    answer = f"HTTP {status}: {explanation}" if explanation else f"HTTP {status}"
    if status == 403:
        return SourceError(f"access denied ({answer}): check what your token may read")
    if status >= 500:
        return Transient(f"the Hub is failing ({answer}): try again later")
    return SourceError(f"the Hub refused the request ({answer})")


def unreachable(error: Exception, endpoint: str) -> SourceError:
    host = without_secrets(endpoint).rpartition("://")[2].partition("/")[0]
    # Errors are matched by class name, because they come from httpx or from requests, which nests
    # them.
    causes = list(_causes(error))
    kinds = {type(cause).__name__ for cause in causes}
    if any(kind.endswith(("Timeout", "TimeoutError")) for kind in kinds):
        return SourceError(f"cannot reach {host}: timed out; HF_HUB_DOWNLOAD_TIMEOUT sets the wait")
    if kinds & _BAD_TOKEN_ERRORS:
        return SourceError(f"the token has characters that cannot be sent: {_LOG_IN}")
    if kinds & _BROKE_OFF:
        return Transient(f"the connection to {host} broke off: try again")
    # Only the system's words are passed on. A library's may quote a password or a signed URL.
    reason = printable(getattr(causes[-1], "strerror", None) or type(error).__name__)
    advice = "check the network, HF_ENDPOINT and any proxy"
    return SourceError(f"cannot reach {host} ({reason}): {advice}")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _when(headers: Mapping[str, str]) -> str:
    reset = _SECONDS_TO_RESET.search(headers.get("ratelimit", ""))
    seconds = reset[1] if reset else headers.get("retry-after", "")
    return f"in {seconds} seconds" if seconds.isdecimal() else "later"
