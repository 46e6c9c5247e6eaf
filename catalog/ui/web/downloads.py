"""Serves a view or a query as CSV or JSON, whole or not at all.

Datasette would give only the first page.
"""

import asyncio
import io
import json
import re
from itertools import islice
from typing import Any

from datasette import NotFound, Response
from datasette.renderer import json_renderer
from datasette.utils import CustomJSONEncoder

from catalog.api import Catalog
from catalog.core.serialize.csv_text import write_csv
from catalog.errors import QueryError, StorageError, UsageError
from catalog.ui.web.html import address_of
from catalog.ui.web.links import CONSOLE, DATABASE, whole_number

# Datasette's own CSV has no guard against formulas, and it takes other spellings of a view's
# address. So every path that ends in .csv is answered here.
ROUTE = r"(?s).*\.csv$"
_PATH = re.compile(rf"{CONSOLE}(/(?P<view>\w+))?\.csv")

_SECONDS = 30
_MOST_BYTES = 100_000_000
_ROWS_MEASURED = 100
_ONE_PAGE = re.compile(r" limit \d+(?= offset -?\d+$|$)")


def _check_size(size: int, kind: str) -> None:
    if size > _MOST_BYTES:
        raise QueryError(
            f"This {kind.upper()} would be over {_MOST_BYTES // 10**6} MB. Filter it, or use"
            f" `tokcat export` or `tokcat sql --format {kind}`, which have no limit."
        )


class _Limited(io.BytesIO):
    def write(self, data: Any) -> int:
        _check_size(self.tell() + len(data), "csv")
        return super().write(data)


def _size(args: Any) -> str:
    return str((args.getlist("_size") or ["max"])[-1])


def _seconds(args: Any) -> float:
    asked = whole_number("_timelimit", args.get("_timelimit") or "0") / 1000
    return asked if 0 < asked < _SECONDS else _SECONDS


def whole_json(catalog: Catalog, args: Any, data: dict[str, Any], view_name: str) -> Any:
    """Render Datasette's JSON, with every row unless `_size` asks for a page."""
    if _size(args) == "max" and (data.get("next") or data.get("truncated")):
        sql, parameters = data["query"]["sql"], data["query"]["params"]
        if "next" in data:
            sql = _ONE_PAGE.sub(" limit -1", sql)
            data |= {"next": None, "next_url": None}
        data |= {"rows": [], "truncated": False}
        has_keys = args.get("_shape") in ("array", "objects")
        keys, size = len(json.dumps(data["columns"])) * has_keys, 0
        with catalog.sql(sql, parameters, timeout=_seconds(args)) as rows:
            while some := list(islice(rows, _ROWS_MEASURED)):
                size += len(json.dumps(some, cls=CustomJSONEncoder)) + keys * len(some)
                _check_size(size, "json")
                data["rows"] += some
    return json_renderer(args, data, view_name)


async def whole_csv(catalog: Catalog, datasette: Any, request: Any) -> Any:
    if not (path := _PATH.fullmatch(request.path)):
        raise NotFound(request.path)
    view, args = path["view"], request.args
    if not (view or args.get("sql")):
        raise UsageError(f"Give a query as ?sql=, or name a view, as in {CONSOLE}/models.csv.")
    sql, parameters = await _query_of(datasette, request)
    if view:
        size = _size(args)
        sql = _ONE_PAGE.sub(f" limit {-1 if size == 'max' else whole_number('_size', size)}", sql)
    is_raw = args.get("_raw") == "on"
    body = await asyncio.to_thread(_csv, catalog, sql, parameters, _seconds(args), is_raw)
    if args.get("_header") == "off":
        body = body.partition(b"\r\n")[2]
    if not args.get("_dl"):
        return Response(body, content_type="text/plain; charset=utf-8")
    saved = {"content-disposition": f'attachment; filename="{view or DATABASE}.csv"'}
    return Response(body, headers=saved, content_type="text/csv; charset=utf-8")


async def _query_of(datasette: Any, request: Any) -> tuple[str, dict[str, Any]]:
    """Return the SQL and parameters that Datasette makes of the filters, from its JSON answer."""
    asked = address_of(request).pairs
    kept = [(key, value) for key, value in asked if key not in ("_shape", "_size", "_stream")]
    answer = await datasette.client.get(
        f"{request.path.removesuffix('.csv')}.json",
        params=[*kept, ("_size", "1"), ("_nofacet", "1"), ("_nocount", "1")],
        follow_redirects=True,
    )
    reply = answer.json()
    if answer.status_code != 200:
        raise {404: NotFound, 503: StorageError}.get(answer.status_code, QueryError)(reply["error"])
    return reply["query"]["sql"], reply["query"]["params"]


def _csv(
    catalog: Catalog, sql: str, parameters: dict[str, Any], seconds: float, raw: bool
) -> bytes:
    out = _Limited()
    with catalog.sql(sql, parameters, timeout=seconds) as rows:
        write_csv(out, rows.columns, rows, raw=raw)
    return out.getvalue()
