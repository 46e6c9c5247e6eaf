"""Renders chat templates as transformers does, but within limits.

Jinja2 parses a template, and `translation` prints the tree as a MiniJinja program. MiniJinja runs
its loops, branches and macros on fuel, in a process of its own. The two engines disagree about
nearly every operation on a value, so the program leaves each of those to `operations`.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from catalog.loaders.templates.sandbox.rendered import Failure, Rendered

__all__ = ["Failure", "Rendered", "render", "start"]


def start() -> None:
    """Start the child without waiting for it, so that it is ready when a template comes."""
    from catalog.loaders.templates.sandbox.process import PROCESS

    PROCESS.start()


def render(template: str, contexts: Sequence[Mapping[str, Any]], now: datetime) -> list[Rendered]:
    """Render a template once for each set of variables, which must be JSON data.

    Once the template has run away, the remaining contexts get the same failure untried.
    """
    if not contexts:
        return []
    from catalog.loaders.templates.sandbox.process import PROCESS

    # The child starts up while this process imports Jinja2 and parses.
    PROCESS.start()
    from catalog.loaders.templates.sandbox.translation import translate

    program = translate(template)
    if isinstance(program, Failure):
        return [Rendered(failure=program)] * len(contexts)
    return PROCESS.run(program, contexts, now)
