"""Sets Datasette up for one catalog."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from datasette.app import Datasette
from datasette.plugins import pm

from catalog.api import Catalog
from catalog.ui.web.database import Snapshots
from catalog.ui.web.guard import App, guarded
from catalog.ui.web.html import STATIC, TEMPLATES
from catalog.ui.web.links import DATABASE
from catalog.ui.web.paging import ROWS
from catalog.ui.web.plugin import MOST_ROWS, Plugin

_SETTINGS = {
    "default_page_size": ROWS,
    "max_returned_rows": MOST_ROWS,
    "sql_time_limit_ms": 5000,
    "facet_time_limit_ms": 500,
    # Suggesting facets would take three queries for each column, on every page.
    "suggest_facets": False,
    # A link in a cell that was cut short would lead nowhere.
    "truncate_cells_html": 0,
    # Our own CSV route gives whole answers, so Datasette's streaming is not needed.
    "allow_csv_stream": False,
    "allow_download": False,
    "default_cache_ttl": 0,
}
_FACETS = {
    "models": ["tokenizer_class"],
    "findings": ["severity", "rule"],
    "stop_tokens": ["runtime"],
}
# Sorting one of these means making all its rows, and there can be billions.
_UNSORTABLE = ("tokens", "added_tokens", "vocabularies")


@contextmanager
def application(catalog: Catalog, local_name: str | None) -> Iterator[App]:
    """Yield the ASGI app.

    With `local_name`, it answers only requests to that name or to loopback.
    """
    # Not an entry point, which would add our pages to every Datasette in the environment. It comes
    # first, because Datasette asks for renderers when it is made.
    plugin = Plugin(catalog)
    pm.register(plugin)
    try:
        datasette = Datasette(
            settings=_SETTINGS,
            metadata={"databases": {DATABASE: {"tables": _view_settings(catalog)}}},
            template_dir=str(TEMPLATES),
            static_mounts=[("-/catalog", str(STATIC))],
        )
        datasette.remove_database("_memory")
        datasette.add_database(Snapshots(datasette, catalog.path), name=DATABASE)
        yield guarded(datasette.app(), local_name)
    finally:
        pm.unregister(plugin)


def _view_settings(catalog: Catalog) -> dict[str, dict[str, Any]]:
    views: dict[str, dict[str, Any]] = {}
    for column in catalog.schema():
        new = {"description": f"One row per {column.one_row_per}.", "columns": {}}
        views.setdefault(column.view, new)["columns"][column.column] = column.meaning
    for view, facets in _FACETS.items():
        views[view]["facets"] = facets
    for view in _UNSORTABLE:
        views[view]["sortable_columns"] = []
    return views
