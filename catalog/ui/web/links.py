"""The addresses that pages link to, and what they ask for."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from catalog.errors import UsageError
from catalog.records import ChatTemplate, FormatGroup
from catalog.ui.text.table import UNKNOWN

# Datasette's name for the catalog, whatever the file is called.
DATABASE = "catalog"
CONSOLE = f"/{DATABASE}"

Query = Mapping[str, str]


def link(path: str, /, **parameters: object) -> str:
    """Build an address. Names go in the query, since browsers tidy slashes and dots in a path."""
    given = {key: value for key, value in parameters.items() if value is not None}
    query = urlencode(given, doseq=True, safe="/", quote_via=quote)
    return f"{path}?{query}" if query else path


def model_link(name: str) -> str:
    return link("/model", name=name)


def rule_link(name: str) -> str:
    return link("/rule", name=name)


def format_link(found: ChatTemplate | FormatGroup, among: str | None = None) -> str:
    why = None if found.format else found.why_unknown
    return link("/format", id=found.format or UNKNOWN, template=found.name, model=among, why=why)


def view_link(view: str, **filters: object) -> str:
    return link(f"{CONSOLE}/{view}", **filters)


@dataclass(frozen=True)
class PageAddress:
    """The path and the parameters of a request."""

    path: str
    pairs: list[tuple[str, str]]

    @property
    def query(self) -> Query:
        """The first value of each parameter."""
        return dict(self.pairs) | dict(reversed(self.pairs))

    def but(self, changes: Mapping[str, object]) -> str:
        """Return a link to this page with some parameters changed. None leaves one out."""
        return link(self.path, **{**self.query, **changes})


def whole_number(what: str, text: str) -> int:
    try:
        return int(text.replace(",", ""))
    except ValueError:
        raise UsageError(f"{what} is a whole number, and '{text}' is not.") from None
