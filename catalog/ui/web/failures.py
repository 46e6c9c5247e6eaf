"""Turns a request's failure into a page or a JSON error."""

import logging
import sqlite3
from typing import Any

from datasette import Response
from datasette.utils import derive_named_parameters
from datasette.utils.asgi import Base400
from datasette.views.base import DatasetteError

from catalog.errors import CatalogError, NoCatalogError, StorageError, UsageError
from catalog.ui.web import pages
from catalog.ui.web.html import address_of, respond
from catalog.ui.web.links import CONSOLE, DATABASE, PageAddress, whole_number

_TOO_SLOW = (
    "The query ran out of time. Filter on an exact model, token or id, or use `tokcat sql`,"
    " which has no time limit."
)
# Datasette uses most parameters unchecked, and fails with whatever Python or SQLite raises.
_UNCHECKED = (ValueError, LookupError, TypeError, OverflowError, AssertionError, sqlite3.Error)
_NUMBERS = ("_next", "_timelimit")


async def failure(datasette: Any, request: Any, error: Exception) -> Any:
    address = address_of(request)
    status, message = _explained(error, address)
    if address.path.endswith(".json"):
        return Response.json({"ok": False, "error": message, "status": status}, status)
    if address.path in (CONSOLE, f"{CONSOLE}.csv") and address.query.get("sql"):
        return Response.html(await _console(datasette, request, message), status)
    return respond(pages.error(status, message), address)


async def _console(datasette: Any, request: Any, message: str) -> Any:
    """Render the SQL editor as the visitor left it, below the message."""
    sql = request.args["sql"]
    names = await derive_named_parameters(datasette.get_database(DATABASE), sql)
    values = {"sql": sql, "parameters": {n: request.args.get(n, "") for n in names}}
    return await datasette.render_template("console.html", values | {"error": message}, request)


def _explained(error: Exception, address: PageAddress) -> tuple[int, str]:
    if isinstance(error, CatalogError):
        return 503 if isinstance(error, NoCatalogError | StorageError) else 400, str(error)
    if isinstance(error, Base400):
        return error.status, "There is no such page." if error.status == 404 else str(error)
    if isinstance(error, DatasetteError):
        # All are mistakes in the request, though most keep the default status of 500.
        status = 400 if error.status == 500 else error.status
        return status, _TOO_SLOW if error.title == "SQL Interrupted" else error.message
    if isinstance(error, _UNCHECKED) and address.path.startswith(CONSOLE):
        return 400, _bad_parameter(address) or f"Something in the address cannot be used: {error}"
    logging.getLogger(__name__).error("A page failed.", exc_info=error)
    return 500, "This page failed. The server's output has the details."


def _bad_parameter(address: PageAddress) -> str | None:
    try:
        for key in _NUMBERS:
            whole_number(key, address.query.get(key) or "0")
    except UsageError as error:
        return str(error)
    return None
