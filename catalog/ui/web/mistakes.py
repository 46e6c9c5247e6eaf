"""Shows a visitor's mistake on a page that keeps what was typed."""

from http import HTTPStatus
from typing import Any

from catalog.errors import CatalogError, UnknownModelError
from catalog.ui.web.html import Page
from catalog.ui.web.names import WhichModelError


def status_of(mistake: CatalogError) -> HTTPStatus:
    is_unknown = isinstance(mistake, UnknownModelError)
    return HTTPStatus.NOT_FOUND if is_unknown else HTTPStatus.BAD_REQUEST


def after_mistake(template: str, form: dict[str, Any], mistake: CatalogError) -> Page:
    """Return a page that has a form and a script of its own, with the message for its answer."""
    which = mistake if isinstance(mistake, WhichModelError) else None
    values = form | {"message": str(mistake), "which": which}
    return Page(template, values, status_of(mistake), has_script=True)
