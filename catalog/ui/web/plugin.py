"""The hooks that add our pages to Datasette."""

import asyncio
from collections.abc import Awaitable, Callable, Generator
from math import ceil
from typing import Any

from datasette import hookimpl
from markupsafe import Markup

from catalog.api import Catalog
from catalog.core.text import printable, visible
from catalog.ui.text.table import text_cell
from catalog.ui.web import downloads, pages, paging
from catalog.ui.web.failures import failure
from catalog.ui.web.html import address_of, respond
from catalog.ui.web.links import model_link, rule_link

MOST_ROWS = 1000


def _view_pages(request: Any, total: int | None, next_page: str | None) -> tuple[int, int, int]:
    """Return the size of a view's pages, this one's number, and the last that is known to exist."""
    asked = request.args.get("_size") or paging.ROWS
    size = MOST_ROWS if asked == "max" else max(int(asked), 1)
    number = ceil(max(int(request.args.get("_next") or 0), 0) / size) + 1
    return size, number, max(ceil((total or 0) / size), number + bool(next_page))


class Plugin:
    def __init__(self, catalog: Catalog) -> None:
        self.__name__ = "tokenizer-catalog"  # Datasette takes every plugin for a module.
        self._catalog = catalog

    @hookimpl  # type: ignore[untyped-decorator]
    def register_routes(self) -> list[tuple[str, Callable[..., Awaitable[Any]]]]:
        async def page(request: Any) -> Any:
            address = address_of(request)
            return await asyncio.to_thread(
                lambda: respond(pages.make(self._catalog, address), address)
            )

        async def csv(datasette: Any, request: Any) -> Any:
            return await downloads.whole_csv(self._catalog, datasette, request)

        return [*((rf"^{path}\Z", page) for path in pages.ROUTES), (downloads.ROUTE, csv)]

    @hookimpl  # type: ignore[untyped-decorator]
    def register_output_renderer(self) -> dict[str, Any]:
        async def render(args: Any, data: dict[str, Any], view_name: str) -> Any:
            return await asyncio.to_thread(
                downloads.whole_json, self._catalog, args, data, view_name
            )

        return {"extension": "json", "render": render}

    @hookimpl  # type: ignore[untyped-decorator]
    def extra_template_vars(self) -> dict[str, Any]:
        return {"page_numbers": paging.page_numbers, "view_pages": _view_pages}

    @hookimpl  # type: ignore[untyped-decorator]
    def render_cell(self, value: object, column: str, table: str | None) -> Markup | None:
        if not isinstance(value, str):
            return None
        if column == "model" or (table, column) == ("models", "name"):
            return Markup('<a href="{}">{}</a>').format(model_link(value), text_cell(value))
        if (table, column) == ("findings", "rule"):
            return Markup('<a href="{}">{}</a>').format(rule_link(value), value)
        if column == "token" or column.endswith("_token"):
            return Markup('<code class="token">{}</code>').format(visible(value))
        lines = value.split("\n")
        if all(map(str.isprintable, lines)):
            return None
        return Markup("\n").join(map(printable, lines))

    @hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator]
    def handle_exception(
        self, datasette: Any, request: Any, exception: Exception
    ) -> Generator[None, Any, None]:
        """Replace Datasette's handler, which prints a traceback for every 404."""
        outcome = yield
        outcome.force_result([failure(datasette, request, exception)])
