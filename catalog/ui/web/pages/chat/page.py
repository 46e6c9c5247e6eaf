"""Asks for the prompts, and shows a page of them below the form."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from catalog.api import Catalog
from catalog.errors import UnknownModelError, UsageError
from catalog.records import Prompt
from catalog.ui.text.chat import Agreeing, agreeing, by_problem, by_tokens
from catalog.ui.web.html import Page
from catalog.ui.web.links import Query, whole_number
from catalog.ui.web.mistakes import after_mistake
from catalog.ui.web.pages.chat.choice import SIDES, chosen_names, offered, prompts_of
from catalog.ui.web.pages.chat.form import LONGEST, ROLES, Typed
from catalog.ui.web.paging import page_of_all, page_of_first, rows_needed

_PROMPTS_A_PAGE = 12
# Each model's tokenizer has to be loaded, which can take a second.
_MOST_WITH_IDS = 8


class _Card(NamedTuple):
    group: Agreeing
    splits: list[list[Prompt]]
    """The group's models that were asked for ids, with those that agree together."""


def chat(catalog: Catalog, query: Query) -> Page:
    typed = Typed.of(query)
    filled = [place for place, side in enumerate(SIDES, 1) if query.get(side, "").strip()]
    form = {
        "typed": typed,
        "roles": ROLES,
        "longest": LONGEST,
        "sides": SIDES[: max([1, *filled]) + 1],
        "offered": offered(catalog, "model"),
        "template_names": offered(catalog, "name"),
        "message": None,
    }
    try:
        return Page("chat", form | _answer(catalog, query, typed), has_script=True)
    except (UnknownModelError, UsageError) as mistake:
        return after_mistake("chat", form, mistake)


def _answer(catalog: Catalog, query: Query, typed: Typed) -> dict[str, Any]:
    options = {
        "conversation": typed.request(),
        "template": query.get("template", "").strip() or None,
        "generation_prompt": not query.get("no_generation_prompt"),
    }
    found = prompts_of(catalog, chosen_names(catalog, query), **options)
    no_ids = None
    if query.get("tokens"):
        try:
            found = _with_ids(catalog, found, options)
        except UsageError as error:
            no_ids = str(error)
    texts = [each.prompt for each in found if each.prompt is not None]
    counts = {"total": len(set(texts)), "prompted": len(texts), "asked": len(found)}
    return counts | {"no_ids": no_ids} | _shown(query, found, counts["total"])


def _with_ids(catalog: Catalog, found: list[Prompt], options: dict[str, Any]) -> list[Prompt]:
    names = [each.model for each in found if each.prompt is not None]
    if len(names) > _MOST_WITH_IDS:
        raise UsageError(
            f"This page gives ids for up to {_MOST_WITH_IDS} models, and {len(names):,} have a"
            " prompt. Choose fewer, or use `tokcat chat --tokens`."
        )
    with_ids = prompts_of(catalog, names, tokens=True, **options) if names else []
    return with_ids + [each for each in found if each.prompt is None]


def _shown(query: Query, found: Sequence[Prompt], total: int) -> dict[str, Any]:
    """Return a page of the prompts, or else of the models that have one prompt or none."""
    if query.get("prompt") == "none":
        failed = [each for _, members in by_problem(found) for each in members]
        return {"members": page_of_all(query, failed), "card": None}
    if query.get("prompt"):
        if not 1 <= (number := whole_number("A prompt", query["prompt"])) <= total:
            raise UsageError(f"There is no prompt {number:,}: these models have {total:,}.")
        card = _cards(found, number)[number - 1]
        return {"members": page_of_all(query, card.group.members), "card": card}
    cards = _cards(found, rows_needed(query, _PROMPTS_A_PAGE))
    shown = page_of_first(query, cards, total, _PROMPTS_A_PAGE)
    return {"members": None, "cards": shown, "problems": by_problem(found)}


def _cards(found: Sequence[Prompt], limit: int) -> list[_Card]:
    groups = agreeing(found, max(limit, 2))
    if len(groups) > 1:
        # Beside the second prompt, the first is easier to read with the same place marked.
        groups[0] = groups[0]._replace(nearest=2, differs_at=groups[1].differs_at)
    return [_Card(group, by_tokens(group.members)) for group in groups]
