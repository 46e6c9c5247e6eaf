"""Chat formats and stop tokens, for `templates` and `show`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from catalog.core.chat import DEFAULT_TEMPLATE, ChatFormat
from catalog.core.text import counted, visible
from catalog.records import ChatTemplate, FormatGroup, StopToken
from catalog.results import Listing
from catalog.ui.text.table import UNKNOWN, Cell, more_rows, names_cell, spaced, table, token_cell
from catalog.ui.text.wrap import Heading, prose

_INDENT = "  "
RESTS_ON_PROBES = (
    "Templates have the same format if they give the same prompts for a fixed set of test"
    " conversations. They may differ on others."
)
_PARTS = {
    "system": "system message",
    "tools": "tools",
    "tool_calls": "tool calls",
    "tool_results": "tool results",
    "reasoning": "last <think> block",
    "earlier_reasoning": "earlier <think> blocks",
    "reasoning_content": "reasoning_content",
}
_VERBS = {"kept": "keeps", "dropped": "drops", "refused": "refuses", None: UNKNOWN}


def format_facts(found: ChatFormat) -> list[tuple[str, str]]:
    """Return a label and a text for each thing that is known of a format."""
    parts = defaultdict(list)
    for field, name in _PARTS.items():
        # The columns say what becomes of calls in another form than this template needs.
        if not (found.needs_string_arguments and field in ("tool_calls", "tool_results")):
            parts[getattr(found, field)].append(name)
    if found.system_in_training != found.system:
        parts[found.system_in_training].append("system message of a chat that ends with an answer")
    needs = {
        "content as a list of parts": found.needs_parts,
        "tool calls whose arguments are a JSON string": found.needs_string_arguments,
    }
    # If nothing is known, the reason says so.
    is_probed = set(parts) != {None}
    facts = [(verb, ", ".join(parts[how])) for how, verb in _VERBS.items() if is_probed]
    markers = {
        "before a user turn": found.user_start,
        "before an answer": found.assistant_start,
        "after an answer": found.assistant_end,
    }
    return [
        *(fact for fact in [("unknown because", found.why_unknown or ""), *facts] if fact[1]),
        *(("needs", what) for what, is_needed in needs.items() if is_needed),
        *[("adds", "a system prompt, if there is none")] * bool(found.adds_system_prompt),
        *((label, visible(text)) for label, text in markers.items() if text is not None),
    ]


def formats(found: Listing[FormatGroup]) -> Iterator[str]:
    notes = more_rows(len(found), found.total)
    if any(group.size > len(group.models) for group in found):
        notes.append("--limit 0 names every model.")
    if any(group.format for group in found):
        notes += prose(f"{RESTS_ON_PROBES} `tokcat chat` shows the prompts for your own.")
    elif not found:
        notes.append("No chat template is stored for these models.")
    return spaced([*(list(_group(group)) for group in found), notes])


def _group(group: FormatGroup) -> Iterator[str]:
    named = f", as the template {visible(group.name)}" * (group.name != DEFAULT_TEMPLATE)
    yield Heading(f"Format {group.format or UNKNOWN}, {counted(group.size, 'model')}{named}")
    rows = [("models", names_cell(group.models, group.size)), *format_facts(group)]
    yield from table(None, rows, _INDENT)


def own_formats(templates: Sequence[ChatTemplate]) -> Iterator[str]:
    rows: list[Sequence[Cell]] = []
    for template in templates:
        named = f", for the template {visible(template.name)}" * (len(templates) > 1)
        rows += [()] * bool(rows)
        see = " (`tokcat templates` lists the models of each format)" * bool(template.format)
        rows += [("format", f"{template.format or UNKNOWN}{named}{see}"), *format_facts(template)]
    return table(None, rows, _INDENT)


def stop_rows(stops: Sequence[StopToken]) -> list[tuple[Cell, ...]]:
    """Return the rows of a table in which runtimes that stop for the same reason share a row."""
    runtimes = defaultdict(list)
    for stop in stops:
        runtimes[stop.id, stop.token, stop.source].append(stop.runtime)
    return [
        (", ".join(names), *((UNKNOWN, "") if id_ is None else (id_, token_cell(token))), source)
        for (id_, token, source), names in runtimes.items()
    ]
