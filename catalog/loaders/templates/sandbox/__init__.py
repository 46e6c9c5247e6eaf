"""Renders chat templates as transformers does, but within limits."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from catalog.loaders.templates.sandbox.rendered import Failure, Rendered

__all__ = ["Failure", "Rendered", "render"]


def render(template: str, contexts: Sequence[Mapping[str, Any]], now: datetime) -> list[Rendered]:
    """Render a template once for each set of variables, which must be JSON data."""
    import minijinja

    def fail(message: str) -> None:
        raise ValueError(message)

    environment = minijinja.Environment(
        trim_blocks=True, lstrip_blocks=True, fuel=1_000_000, debug=False
    )
    environment.add_filter("tojson", lambda x, **k: json.dumps(x, **{"ensure_ascii": False, **k}))
    environment.add_global("raise_exception", fail)
    environment.add_global("strftime_now", now.strftime)
    environment.add_filter("zq", lambda text: f"\U000f0000{text}\U000f0001")
    template = re.sub(r"(\{%[-+]?\s*)generation\b", r"\1filter zq", template)
    template = re.sub(r"(\{%[-+]?\s*)endgeneration\b", r"\1endfilter", template)
    found = []
    for context in contexts:
        try:
            marked = environment.render_str(template, **json.loads(json.dumps(context)))
        except Exception as error:
            found.append(Rendered(failure=Failure("raised", str(error))))
            continue
        marks = [m.start() - n for n, m in enumerate(re.finditer("[\U000f0000\U000f0001]", marked))]
        text = re.sub("[\U000f0000\U000f0001]", "", marked)
        found.append(Rendered(text, None, tuple(zip(marks[::2], marks[1::2], strict=False))))
    return found
