"""How a repository on the Hub is written."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from catalog.errors import SourceError

SCHEME = "hf://"

_WEB = re.compile(r"(?:https?://)(?:www\.)?(?:huggingface\.co|hf\.co)/", re.IGNORECASE)
_REPOSITORY = r"(?P<repository>\w[\w.-]*(?:/\w[\w.-]*)?)"
_ADDRESS = re.compile(rf"(?:models/)?{_REPOSITORY}(?:@(?P<revision>[^\s@]+?))?/?", re.ASCII)
_PAGE = re.compile(
    rf"{_REPOSITORY}(?:/(?:tree|blob|resolve|commit)/(?P<revision>[^/?#]+)[^?#]*)?/?(?:[?#].*)?",
    re.ASCII,
)


class Address(NamedTuple):
    repository: str
    revision: str | None

    @property
    def suffix(self) -> str:
        return f"@{self.revision}" if self.revision else ""


def is_remote(source: str) -> bool:
    return source.startswith(SCHEME) or bool(_WEB.match(source))


def parse_address(source: str) -> Address:
    """Read `hf://org/model[@revision]`, or the URL of a model's page."""
    web = _WEB.match(source)
    rest = source[web.end() if web else len(SCHEME) :]
    if rest.startswith(("datasets/", "spaces/")):
        raise SourceError("only model repositories can be ingested, not data sets or Spaces")
    match = (_PAGE if web else _ADDRESS).fullmatch(rest)
    if not match:
        raise SourceError("not a Hub address: write hf://org/model or hf://org/model@revision")
    revision = unquote(match["revision"] or "main")
    return Address(match["repository"], None if revision == "main" else revision)
