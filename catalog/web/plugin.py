"""The hooks that add our pages to Datasette."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Generator
from typing import Any

from datasette import Response, hookimpl
from datasette.utils.asgi import Base400
from datasette.views.base import DatasetteError
from markupsafe import Markup

from catalog.api import Catalog
from catalog.domain.text import printable, visible
from catalog.errors import CatalogError, NoCatalogError, StorageError
from catalog.render.table import name_cell
from catalog.web import pages
from catalog.web.guard import OWN_POLICY
from catalog.web.html import Page
from catalog.web.links import model_link

_TOO_SLOW = (
    "The query ran out of time. Filter on an exact model, token or id, or use `tokcat sql`,"
    " which has no time limit."
)


class Plugin:
    def __init__(self, catalog: Catalog) -> None:
        self.__name__ = "tokenizer-catalog"  # Datasette takes every plugin for a module.
        self._catalog = catalog

    @hookimpl  # type: ignore[untyped-decorator]
    def register_routes(self) -> list[tuple[str, Callable[[Any], Awaitable[Any]]]]:
        return [(f"^{path}$", self._view(page)) for path, page in pages.ROUTES.items()]

    def _view(self, page: pages.Maker) -> Callable[[Any], Awaitable[Any]]:
        async def view(request: Any) -> Any:
            query = {key: request.args[key] for key in request.args}
            return await asyncio.to_thread(lambda: _html(pages.make(page, self._catalog, query)))

        return view

    @hookimpl  # type: ignore[untyped-decorator]
    def render_cell(self, value: object, column: str, table: str | None) -> Markup | None:
        if not isinstance(value, str):
            return None
        if column == "model" or (table, column) == ("models", "name"):
            return Markup('<a href="{}">{}</a>').format(model_link(value), name_cell(value))
        if column == "token" or column.endswith("_token"):
            return Markup('<code class="token">{}</code>').format(visible(value))
        lines = value.split("\n")
        if all(map(str.isprintable, lines)):
            return None
        return Markup("\n").join(map(printable, lines))

    @hookimpl(hookwrapper=True)  # type: ignore[untyped-decorator]
    def handle_exception(self, request: Any, exception: Exception) -> Generator[None, Any, None]:
        """Takes the place of Datasette's handler, which prints a traceback for every 404."""
        outcome = yield
        status, message = _explained(exception)
        if request.path.endswith(".json"):
            response = Response.json({"ok": False, "error": message, "status": status}, status)
        else:
            response = _html(pages.error(status, message))
        outcome.force_result([response])


def _html(page: Page) -> Any:
    return Response.html(page.html(), page.status, {"content-security-policy": OWN_POLICY})


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, CatalogError):
        return 503 if isinstance(error, NoCatalogError | StorageError) else 400, str(error)
    if isinstance(error, Base400):
        return error.status, "There is no such page." if error.status == 404 else str(error)
    if isinstance(error, DatasetteError):
        # All are mistakes in the request, though most keep the default status of 500.
        status = 400 if error.status == 500 else error.status
        return status, _TOO_SLOW if error.title == "SQL Interrupted" else error.message
    logging.getLogger(__name__).error("A page failed.", exc_info=error)
    return 500, "This page failed. The server's output has the details."
