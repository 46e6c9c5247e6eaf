"""The `plain_value` of a setting is what its JSON stands for, in any SQLite client."""

import math
import sqlite3
from contextlib import closing

from sqlalchemy import select

from catalog.views import settings
from tests.builders import rows, write_model

CONTROLS = "".join(map(chr, range(32)))
TEXTS = ["left", "", "true", "512", "é😀", '\\n\n"\\', "\\u005c\\u0001", CONTROLS + "\\u0002\\"]
OTHERS = [0, -7, 2**62, 0.25, 1e30, math.inf, True, False, None]


def test_each_value_is_decoded_without_the_json_functions(catalog, tmp_path):
    values = {f"k{n}": value for n, value in enumerate([*TEXTS, *OTHERS, CONTROLS * 20])}
    catalog.ingest(write_model(tmp_path / "m", **values, klist=["a", 1]))

    def without_json(action, _, name, *__):
        is_json = action == sqlite3.SQLITE_FUNCTION and name.startswith(("json", "->"))
        return sqlite3.SQLITE_DENY if is_json else sqlite3.SQLITE_OK

    with closing(sqlite3.connect(catalog.path)) as plain:
        plain.set_authorizer(without_json)
        found = dict(plain.execute("select key, plain_value from settings where key glob 'k*'"))
    assert found == values | {"klist": '["a",1]'}


def test_values_compare_as_they_are_written(catalog, tmp_path):
    catalog.ingest(write_model(tmp_path / "m", padding_side="left", n=1024, s="1024", b=True))
    for condition, key in ("= 'left'", "padding_side"), ("= 1024", "n"), ("= true", "b"):
        assert rows(catalog, f"select key from settings where plain_value {condition}") == [(key,)]
    query = select(settings.c.plain_value).where(settings.c.plain_value.between(600, 2000))
    assert list(catalog.sql(query)) == [(1024,)]
