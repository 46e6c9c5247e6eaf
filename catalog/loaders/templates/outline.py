"""The few facts about a template that the rules ask for."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from catalog.loaders.templates.marks import CONTENT, ROLE_TOKENS, UNKNOWN

_MARKER = re.compile(r"<[^<>\n]{1,80}>|\[[^\[\]\s]{1,80}\]")

marks_part_of_a_turn = re.compile(
    r"tool|function|call|python|think|thought|reason|channel|header", re.IGNORECASE
).search
"""Whether a token is named for a tool call, reasoning or the like, after which a turn goes on."""

RoleTokens = Callable[[str], str | None]


class Ending(NamedTuple):
    """What follows an assistant's text, cut into the pieces that could be tokens."""

    markers: list[str]
    """The pieces in brackets, and the role tokens."""
    words: list[str]


@dataclass(frozen=True, slots=True)
class Outline:
    """What a template can write. One that cannot be parsed has no markers, openings or tails."""

    markers: tuple[str, ...] = ()
    """The bracketed literals that the template writes, such as `<|im_end|>` and `[INST]`."""
    openings: tuple[str, ...] = ()
    """The ways that a conversation can begin."""
    tails: tuple[str, ...] = ()
    """The ways that an assistant's turn can go on after its text."""
    syntax_error: tuple[int | None, str] | None = None
    """The line at which Jinja fails, if it gives one, and its reason."""
    is_too_intricate: bool = False
    """Whether openings or tails are missing, because there are too many paths or levels."""

    def starts_with_bos(self, bos: str) -> bool:
        return any(opening.startswith((ROLE_TOKENS["bos"], bos)) for opening in self.openings)

    def endings(self, role_token: RoleTokens, *, plain: bool = False) -> Iterator[Ending]:
        """Yield each way that an assistant's turn can end. `plain` leaves out tool calls."""
        literal = [tail for tail in self.tails if UNKNOWN not in tail and CONTENT not in tail]
        for tail in (literal or self.tails) if plain else self.tails:
            named = [role_token(role) for role, mark in ROLE_TOKENS.items() if mark in tail]
            markers = _MARKER.findall(tail) + [token for token in named if token]
            pieces = markers, _MARKER.sub(" ", tail).split()
            yield Ending(
                *([p for p in ps if not (plain and marks_part_of_a_turn(p))] for ps in pieces)
            )


@lru_cache(maxsize=256)
def outline(text: str) -> Outline:
    # Most models have no template, and should not pay for importing Jinja.
    from jinja2 import TemplateSyntaxError

    from catalog.loaders.templates import flow, literals, syntax

    try:
        tree = syntax.parse(text)
    except TemplateSyntaxError as error:
        return Outline(syntax_error=(error.lineno, error.message or "invalid syntax"))
    except RecursionError:
        return Outline(syntax_error=(None, "it is nested too deeply"))
    except (SyntaxError, ValueError):
        return Outline(syntax_error=(None, "it has a number that Python cannot read"))
    written = literals.written_literals(tree)
    markers = dict.fromkeys(marker for literal in written for marker in _MARKER.findall(literal))
    openings, tails = flow.openings(tree, len(text)), flow.assistant_tails(tree, len(text))
    return Outline(
        tuple(markers), openings or (), tails or (), is_too_intricate=None in (openings, tails)
    )
