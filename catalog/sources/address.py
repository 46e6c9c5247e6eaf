"""How a repository on the Hub is written."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from catalog.errors import SourceError

SCHEME = "hf://"
DEFAULT_BRANCH = "main"
REPOSITORY_ID = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?", re.ASCII)

_SITE = re.compile(r"https?://(?:www\.)?(?:huggingface\.co|hf\.co)/", re.IGNORECASE)
_REPOSITORY = rf"(?P<repository>{REPOSITORY_ID.pattern})"
_PATH = r"(?:/(?P<path>[^@]+))?"
_ADDRESS = re.compile(rf"(?:models/)?{_REPOSITORY}{_PATH}(?:@(?P<revision>[^\s@]+))?", re.ASCII)
_PAGE = re.compile(
    rf"{_REPOSITORY}(?:/(?:tree|blob|resolve|commit)/(?P<revision>[^/]+){_PATH})?", re.ASCII
)


class Address(NamedTuple):
    repository: str
    revision: str | None
    path: str
    """A subfolder or file; empty for the whole repository."""


def is_remote(source: str) -> bool:
    return source.startswith(SCHEME) or bool(_SITE.match(source))


def parse_address(source: str) -> Address:
    """Read `hf://org/model[/path][@revision]`, or the URL of a page of a model."""
    site = _SITE.match(source)
    rest = re.split("[?#]", source[site.end() :])[0] if site else source.removeprefix(SCHEME)
    if rest.startswith(("datasets/", "spaces/")):
        raise SourceError("only model repositories can be ingested, not data sets or Spaces")
    match = (_PAGE if site else _ADDRESS).fullmatch(rest.rstrip("/"))
    if not match or not rest.isprintable():
        raise SourceError("not a Hub address: write hf://org/model or hf://org/model@revision")
    repository, revision, path = match.group("repository", "revision", "path")
    if not site:
        return Address(repository, revision, path or "")
    # The site spells out the default branch, whether or not one was chosen.
    chosen = unquote(revision) if revision and revision != DEFAULT_BRANCH else None
    return Address(repository, chosen, unquote(path or ""))


class FileAddress(NamedTuple):
    """A file at a fixed commit. As text, it is the location of a SourceFile."""

    repository: str
    commit: str
    path: str

    def __str__(self) -> str:
        return f"{SCHEME}{self.repository}@{self.commit}/{self.path}"

    @classmethod
    def parse(cls, location: str) -> "FileAddress":
        repository, _, rest = location.removeprefix(SCHEME).partition("@")
        commit, _, path = rest.partition("/")
        return cls(repository, commit, path)
