"""Parses the addresses of repositories and files on the Hub."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from catalog.errors import SourceError

SCHEME = "hf://"
DEFAULT_BRANCH = "main"
REPOSITORY_ID = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?", re.ASCII)

_SITE = re.compile(r"https?://(?:www\.)?(?:huggingface\.co|hf\.co)/", re.IGNORECASE)
BUCKET_START = re.compile(rf"{SCHEME}buckets(?:/|$)")
# The Hub's buckets have no commits, and are read as other buckets are.
HUB_START = re.compile(rf"(?!{BUCKET_START.pattern}){SCHEME}|(?i:{_SITE.pattern})")
_BUCKET = re.compile(
    rf"{SCHEME}buckets/(?P<bucket>\w[\w.-]*/\w[\w.-]*)(?:/(?P<path>.*))?", re.ASCII | re.DOTALL
)
# No owner of a model has one of these names.
_NOT_MODELS = {
    "datasets": "a dataset, which `check --data` and `count` read",
    "spaces": "a Space",
    "kernels": "a kernel",
    "collections": "a collection",
    "papers": "a paper",
    "docs": "documentation",
    "buckets": "a bucket's page: write hf://buckets/org/name/folder",
}
_REPOSITORY = rf"(?P<repository>{REPOSITORY_ID.pattern})"
_PATH = r"(?:/(?P<path>[^@]+))?"
_ANY_PATH = r"(?:/(?P<path>.+))?"
# The Hub leaves the slashes of its own references as they are, and escapes any other.
_REVISION = r"(?P<revision>refs/pr/\d+|refs/convert/[\w.-]+|[^\s/@]+)"
_ADDRESS = re.compile(rf"(?:models/)?{_REPOSITORY}{_PATH}(?:@(?P<revision>[^\s@]+))?", re.ASCII)
_HUBS_ADDRESS = re.compile(rf"(?:models/)?{_REPOSITORY}@{_REVISION}{_ANY_PATH}", re.ASCII)
_PAGE = re.compile(
    rf"(?:models/)?{_REPOSITORY}"
    rf"(?:/(?:tree|blob|raw|blame|resolve|commits?)/{_REVISION}{_ANY_PATH})?",
    re.ASCII,
)


class Address(NamedTuple):
    repository: str
    revision: str | None
    path: str
    """A subfolder or file; empty for the whole repository."""


def repository_address(name: str) -> str:
    """Return the address of `org/model` or `org/model@revision`."""
    return SCHEME + name


def parse_addresses(source: str) -> list[Address]:
    """Return what an address or a model page's URL may mean, in the order in which to try them.

    `hf://org/model@a/b` is the branch `a/b` if there is one, and else the path `b` at `a`.
    """
    site = _SITE.match(source)
    rest = re.split("[?#]", source[site.end() :])[0] if site else source.removeprefix(SCHEME)
    if other := _NOT_MODELS.get(rest.partition("/")[0]):
        raise SourceError(f"only model repositories and buckets hold models, and this is {other}")
    forms = (_PAGE,) if site else (_ADDRESS, _HUBS_ADDRESS)
    matches = [match for form in forms if (match := form.fullmatch(rest.rstrip("/")))]
    if not matches or not unquote(rest).isprintable():
        raise SourceError("not a Hub address: write hf://org/model or hf://org/model@revision")
    return list(dict.fromkeys(_address(match, bool(site)) for match in matches))


def parse_bucket(address: str) -> tuple[str, str]:
    """Return the `org/name` of a bucket's address, and the path in it."""
    match = _BUCKET.fullmatch(address)
    # An HTTP library would resolve the dots, and ask for something else.
    if not match or {".", ".."} & set(address.split("/")):
        raise SourceError("not a bucket's address: write hf://buckets/org/name/folder, with no @")
    return match["bucket"], match["path"] or ""


def _address(match: re.Match[str], is_page: bool) -> Address:
    repository, revision, path = match.group("repository", "revision", "path")
    # The site spells out the default branch, whether or not one was chosen.
    chosen = None if is_page and revision == DEFAULT_BRANCH else revision
    path = path or ""
    return Address(repository, chosen and unquote(chosen), unquote(path) if is_page else path)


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
