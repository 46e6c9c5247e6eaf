"""How Datasette reads the catalog."""

import asyncio
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import datasette.database

from catalog.db.engine import Database, driver_of
from catalog.db.views import VIEWS

T = TypeVar("T")

_COUNT_MILLISECONDS = 250


class Snapshots(datasette.database.Database):  # type: ignore[misc]
    """Shows the public views, and opens the file anew for each query, as the Python API does.

    Datasette's own connections stay open, so they would miss a replaced file, and would keep the
    write-ahead log from being folded back into the catalog.
    """

    def __init__(self, owner: Any, path: Path) -> None:
        super().__init__(owner, str(path))
        self._catalog = Database(path)

    async def execute_fn(self, fn: Callable[[sqlite3.Connection], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self.ds.executor, self._run, fn)

    def _run(self, fn: Callable[[sqlite3.Connection], T]) -> T:
        with self._catalog.read() as connection:
            driver = driver_of(connection)
            driver.row_factory = sqlite3.Row
            try:
                return fn(driver)
            except sqlite3.Error as error:
                # Datasette shows it beside the query. Raised here, it would be blamed on the file.
                mistake = error
        raise mistake

    async def execute(self, sql: str, *args: Any, **options: Any) -> Any:
        # A page is shown without its count if counting is slow. A user's own query has options, and
        # keeps its time limit.
        if sql.startswith("select count(*) from ") and not options:
            options["custom_time_limit"] = _COUNT_MILLISECONDS
        return await super().execute(sql, *args, **options | {"log_sql_errors": False})

    async def table_names(self) -> list[str]:
        return []

    async def table_exists(self, table: str) -> bool:
        return False

    async def view_names(self) -> list[str]:
        return list(VIEWS)
