"""Compares chat templates by their prompts, and line by line in linear time."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import Match, SequenceMatcher

import msgspec

from catalog.compare.changes import unknown_roles
from catalog.core.model import Model
from catalog.core.tokenizer import Tokenizer
from catalog.formats.conversation import as_request
from catalog.loaders.templates.difference import first_difference, why_not_compared
from catalog.loaders.templates.probed import probe, why_no_prompt
from catalog.loaders.templates.prompts import bind
from catalog.records import PromptDiff, TemplateDiff

# difflib takes quadratic time, so it gets this many lines at once. No template in use has more.
_WINDOW = 600


def knows_its_templates(model: Model) -> bool:
    """Return whether the model is sure to have no templates besides those that were read."""
    tokenizer = model.tokenizer
    broken = {file.kind for file in model.files if file.problem}
    if tokenizer.is_gguf:
        return bool(tokenizer.templates) or "gguf" not in broken
    if "chat_template" in broken:
        return False
    if "tokenizer_config" in broken:
        # Jinja files replace the templates of tokenizer_config.json, which replace a processor's.
        return any(template.source.endswith(".jinja") for template in tokenizer.templates)
    # Whatever hides a role, such as custom code or a missing config, may hide a template too.
    return bool(tokenizer.templates) or not unknown_roles(tokenizer)


def template_diffs(a: Tokenizer, b: Tokenizer) -> Iterator[TemplateDiff]:
    in_a, in_b = ({t.name: t.text for t in tokenizer.templates} for tokenizer in (a, b))
    for name in sorted(in_a.keys() | in_b.keys()):
        old, new = (texts[name].split("\n") if name in texts else [] for texts in (in_a, in_b))
        if old != new:
            yield TemplateDiff(name, "\n".join(unified_diff(old, new)))


def with_prompts(changed: TemplateDiff, a: Tokenizer, b: Tokenizer) -> TemplateDiff:
    """Add to a template's diff whether it changes the prompt for any probe."""
    probed = [
        probe(bind(template.text, tokenizer.roles))
        for tokenizer in (a, b)
        for template in tokenizer.templates
        if template.name == changed.name
    ]
    if len(probed) < 2:
        return replace(changed, changes_prompts=True)
    if (found := first_difference(*probed)) is None:
        why_unknown = why_not_compared(*probed)
        return replace(
            changed, changes_prompts=None if why_unknown else False, why_unknown=why_unknown
        )
    failure = found.a.failure or found.b.failure
    first = PromptDiff(
        description=found.description,
        conversation=msgspec.json.decode(msgspec.json.encode(as_request(found.conversation))),
        a=found.a.text,
        b=found.b.text,
        problem=why_no_prompt(failure) if failure else None,
    )
    return replace(changed, changes_prompts=True, first_difference=first)


def unified_diff(old: list[str], new: list[str]) -> Iterator[str]:
    """Yield the lines of a diff. Lines that moved by more than a window are removed and added."""
    yield from ("--- A", "+++ B")
    for hunk in _Windowed(old, new).get_grouped_opcodes(1):
        first, last = hunk[0], hunk[-1]
        yield f"@@ -{_span(first[1], last[2])} +{_span(first[3], last[4])} @@"
        for tag, old_start, old_end, new_start, new_end in hunk:
            sign = " " if tag == "equal" else "-"
            yield from (sign + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from (f"+{line}" for line in new[new_start:new_end])


def _span(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


class _Windowed(SequenceMatcher[str]):
    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for a, b, size in _matches(self._old, self._new):
            if blocks and (a - blocks[-1].size, b - blocks[-1].size) == blocks[-1][:2]:
                a, b, size = blocks[-1].a, blocks[-1].b, blocks.pop().size + size
            blocks.append(Match(a, b, size))
        return [*blocks, Match(len(self._old), len(self._new), 0)]


def _matches(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int]]:
    a = b = 0
    while a < len(old) and b < len(new):
        windows = old[a : a + _WINDOW], new[b : b + _WINDOW]
        *found, _ = SequenceMatcher(None, *windows).get_matching_blocks()
        yield from ((a + match.a, b + match.b, match.size) for match in found)
        steps = [start + found[-1].size for start in found[-1][:2]] if found else [0, 0]
        if max(steps) < _WINDOW // 2 or max(len(old) - a, len(new) - b) <= _WINDOW:
            steps = [_WINDOW, _WINDOW]
        a, b = a + steps[0], b + steps[1]
