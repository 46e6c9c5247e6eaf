"""Turns a page into HTML. Text is worded as on the command line, and always escaped."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from catalog.domain import text
from catalog.render import comparison, lists, table
from catalog.web import links

TEMPLATES = Path(__file__).parent / "templates"
STATIC = Path(__file__).parent / "static"

_JINJA = Environment(
    loader=FileSystemLoader(TEMPLATES / "own"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_JINJA.filters.update(
    number="{:,}".format,
    counted=text.counted,
    printable=text.printable,
    text=table.text_cell,
    token=table.token_cell,
    known=table.known,
    flags=lists.flags_cell,
    run_cells=comparison.run_cells,
    change_cells=comparison.change_cells,
)
_JINJA.globals.update(link=links.link, model_link=links.model_link, view_link=links.view_link)


@dataclass(frozen=True)
class Page:
    template: str
    values: dict[str, Any]
    status: int = 200

    def html(self) -> str:
        return _JINJA.get_template(f"{self.template}.html").render(self.values)
