"""Tells apart the services that may each have a bucket of the same name."""

from urllib.parse import urlsplit

from xxhash import xxh3_64_hexdigest

_LOOPBACK = ("localhost", "::1")
_DEFAULT_PORTS = (None, 80, 443)


def endpoint_digest(*urls: str) -> str:
    """The same for each spelling of a URL. It is a digest because a URL's path may be a secret."""
    return xxh3_64_hexdigest(" ".join(map(_normalised, urls)).encode()) if urls else ""


def _normalised(url: str) -> str:
    """Leaves out the scheme and any credentials, which change while the service stays the same."""
    parts = urlsplit(url if "://" in url else f"//{url}")
    host = "127.0.0.1" if parts.hostname in _LOOPBACK else parts.hostname
    port = "" if parts.port in _DEFAULT_PORTS else parts.port
    return f"{host}:{port}{parts.path.rstrip('/')}"
