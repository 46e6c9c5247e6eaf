"""`padding_side` or `truncation_side` is neither `left` nor `right`.

Fires when the tokenizer_config.json of a model folder has any other value for either key, `Left`
and null included. It does not fire for an absent key, a loose file or custom code.

Why it matters: Loading raises a ValueError.

Fix: Write `left` or `right` in lower case, or remove the key. Removing any value but null is
unsafe.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_setting
from catalog.checks.advice.fixes import fix_by, safe_if
from catalog.checks.rule import rule
from catalog.core.edits import RemoveValue
from catalog.core.model import Diagnostic
from catalog.core.wording import as_json
from catalog.loaders.facts import ModelFacts

_SIDES = ("left", "right")


@rule("error", fixable="safe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not model.is_folder or model.custom_code:
        return
    file = model.settings_file
    for key in ("padding_side", "truncation_side"):
        if (side := model.settings.get(key, "right")) in _SIDES:
            continue
        meant = str(side).strip().lower()
        if meant in _SIDES:
            fix = fix_by(model, [set_setting(model, key, meant)], "safe")
        else:
            before = 'unless you want "left" or "right", '
            fix = fix_by(model, [RemoveValue(file, (key,))], safe_if(side is None), before=before)
        yield Diagnostic(
            file=file,
            key=key,
            message=f'{key} is {as_json(side)}, and loading fails unless it is "left" or "right".',
            **fix,
        )
