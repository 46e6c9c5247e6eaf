"""Turns a page into HTML. Text is worded as on the command line, and always escaped."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from datasette import Response
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from catalog.core import text
from catalog.core.chat import DEFAULT_TEMPLATE
from catalog.core.serialize.json_text import json_text
from catalog.core.tokenizer import MAIN_ROLES, STANDARD_ROLES
from catalog.ui.text import chat_formats, comparison, lists, prompt, table
from catalog.ui.web import links, paging, prompts
from catalog.ui.web.guard import OWN_POLICY, OWN_POLICY_WITH_SCRIPT
from catalog.ui.web.uses import USES

TEMPLATES = Path(__file__).parent / "templates"
STATIC = Path(__file__).parent / "static"


def _prose(words: str) -> Markup:
    """Mark up a sentence so that the browser keeps the spaces of any token that it quotes."""
    return Markup('<span class="prose">{}</span>').format(text.printable(words))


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
    prose=_prose,
    json=json_text,
    text=table.text_cell,
    token=table.token_cell,
    known=table.known,
    flags=lists.flags_cell,
    run_cells=comparison.run_cells,
    change_cells=comparison.change_cells,
    prompt_verdict=comparison.prompt_verdict,
    format_facts=chat_formats.format_facts,
    stop_rows=chat_formats.stop_rows,
    drawn=prompts.drawn,
    parting=prompts.parting,
)
_JINJA.globals.update(
    link=links.link,
    model_link=links.model_link,
    rule_link=links.rule_link,
    format_link=links.format_link,
    view_link=links.view_link,
    standard_roles=tuple(dict.fromkeys(MAIN_ROLES + STANDARD_ROLES)),
    uses=USES,
    rows=paging.ROWS,
    page_numbers=paging.page_numbers,
    default_template=DEFAULT_TEMPLATE,
    prompt_legend=prompt.LEGEND,
    rests_on_probes=chat_formats.RESTS_ON_PROBES,
)


@dataclass(frozen=True)
class Page:
    template: str
    values: dict[str, Any]
    status: int = 200
    has_script: bool = False


def address_of(request: Any) -> links.PageAddress:
    return links.PageAddress(request.path, parse_qsl(request.query_string, keep_blank_values=True))


def respond(page: Page, address: links.PageAddress) -> Any:
    html = _JINJA.get_template(f"{page.template}.html").render(page.values, here=address)
    policy = OWN_POLICY_WITH_SCRIPT if page.has_script else OWN_POLICY
    return Response.html(html, page.status, {"content-security-policy": policy})
