"""Turns the storage's refusals and network failures into messages for the user.

A library's own message is never passed on, because it may quote a key or a signed URL.
"""

import os

from catalog.errors import SourceError

CHANGED = "it was replaced or removed after it was listed: try again"
THROTTLED = "the storage is throttling requests: try again later, or with fewer --jobs"
BROKE_OFF = "the connection to the storage broke off: try again"
TIMED_OUT = "cannot reach the storage: timed out"
UNREACHABLE = "cannot reach the storage: check the network and the endpoint"


class AccessDenied(SourceError):
    """The credentials may be valid, but do not allow this request."""


def by_status(status: int) -> SourceError:
    if status in (401, 403):
        return AccessDenied("access denied: check that your credentials may list and read it")
    if status in (404, 412, 416):
        return SourceError(CHANGED)
    if status == 429:
        return SourceError(THROTTLED)
    if status >= 500:
        return SourceError(f"the storage is failing (HTTP {status}): try again later")
    return SourceError(f"the storage refused the request (HTTP {status})")


def by_kind(error: Exception) -> SourceError:
    if isinstance(error, PermissionError):
        return by_status(403)
    if isinstance(error, FileNotFoundError):
        return SourceError(CHANGED)
    if isinstance(error, TimeoutError):
        return SourceError(TIMED_OUT)
    if isinstance(error, ConnectionResetError | BrokenPipeError | EOFError):
        return SourceError(BROKE_OFF)
    if isinstance(status := getattr(error, "status", None), int):
        return by_status(status)
    number = getattr(error, "errno", None)
    cause = os.strerror(number) if isinstance(number, int) and number > 0 else type(error).__name__
    return SourceError(f"cannot read from the storage ({cause}): check its address and settings")
