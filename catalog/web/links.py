"""The addresses that pages link to."""

from urllib.parse import quote, urlencode

# Datasette's name for the catalog, whatever the file is called.
DATABASE = "catalog"


def link(path: str, **parameters: object) -> str:
    """A name goes in the query, because a browser would tidy its slashes and dots in a path."""
    query = urlencode(parameters, safe="/", quote_via=quote)
    return f"{path}?{query}" if query else path


def model_link(name: str) -> str:
    return link("/model", name=name)


def view_link(view: str, **filters: object) -> str:
    return link(f"/{DATABASE}/{view}", **filters)
