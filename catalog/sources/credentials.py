"""Hides or refuses the credentials that a user has written into an address."""

import os
import re

from catalog.errors import UsageError

_HIDDEN = "***"
_SCHEME = re.compile(r"[a-z][\w+.-]*://", re.IGNORECASE)
# A password may hold `/` and `@`, so all up to the last `@` goes. A host's port is no password.
_USER = re.compile(
    r"""
    (?<=://)(?!arn:)[^/:\[]*:(?!\d{1,5}/).*@
    | (?:(?<=s3://)|(?<=s3a://))(?!arn:)[^/:]*:.*@
    | (?:(?<=s3://)|(?<=s3a://)|(?<=http://)|(?<=https://))[^/]*@
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# A key in a bucket may hold `?`, so there it takes a `name=` to make a query.
_QUERY = re.compile(r"\?[\w.%&-]+=.*", re.DOTALL)
_WEB_QUERY = re.compile(r"^(https?://[^?]*)\?.*", re.DOTALL | re.IGNORECASE)


def without_secrets(address: str) -> str:
    """Return an address as it may be shown: without a user, a password or a query."""
    address = _USER.sub(f"{_HIDDEN}@", address)
    return _WEB_QUERY.sub(rf"\1?{_HIDDEN}", _QUERY.sub(f"?{_HIDDEN}", address))


def bare_address(address: str) -> str:
    """Like `without_secrets`, but leave no mark where a secret was."""
    return without_secrets(address).replace(f"{_HIDDEN}@", "").removesuffix(f"?{_HIDDEN}")


def split_login(url: str) -> tuple[str, str]:
    """Split a server's URL into the URL without `user:password@`, and that login, if any."""
    start = _SCHEME.match(url)
    scheme = start[0] if start else ""
    login, _, rest = url.removeprefix(scheme).rpartition("@")
    is_path = "/" in login and not _USER.search(url if scheme else f"http://{url}")
    return (url, "") if is_path else (scheme + rest, login)


def refuse_address(path: str, what: str) -> None:
    """Refuse an address where only a path will do, without repeating any password in it."""
    # A Path has made one slash of the two after the scheme.
    if re.match(r"[A-Za-z][\w+.-]+:[/\\]", path) and not os.path.lexists(path):
        raise UsageError(f"{what} must be on disk, and {path.partition(':')[0]}:// is an address.")
