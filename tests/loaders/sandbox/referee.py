"""Renders a template in the sandbox and in transformers, to compare the two."""

from datetime import datetime

import pytest

from catalog.loaders.templates.sandbox import Rendered, render

NOW = datetime(2025, 3, 4, 5, 6, 7)
VARIABLES = {
    "messages": [
        {"role": "system", "content": " Be <brief> & 'kind'.\n"},
        {"role": "user", "content": 'Héllo "wORLD-x" 😀'},
        {"role": "assistant", "content": "\x1c Yes "},
    ],
    "tools": None,
    "documents": None,
    "add_generation_prompt": True,
    "d": {"b": 1.0, "items": {"type": "x"}, "a": None, "big": 2**130},
    "l": [3, 1, 2],
    "s": "a,b é",
    "long": "é <" * 300,
}


def ours(template: str, **variables: object) -> Rendered:
    return render(template, [VARIABLES | variables], NOW)[0]


def theirs(template: str) -> tuple[str, tuple[tuple[int, int], ...]] | None:
    """Return the prompt and its generation indices, or None if transformers raises an error."""
    utils = pytest.importorskip("transformers.utils.chat_template_utils")
    try:
        compiled = utils._compile_jinja_template(template)
        text, spans = utils._render_with_assistant_indices(compiled, **VARIABLES)
    except Exception:
        return None
    return text, tuple(spans)


def agrees(template: str, rendered: Rendered) -> bool:
    if expected := theirs(template):
        return rendered.text == expected[0]
    return rendered.failure is not None and rendered.failure.kind == "raised"
