"""`padding_side` or `truncation_side` is neither `left` nor `right`.

Fires when the tokenizer_config.json of a model folder has any other value for either key, `Left`
and null included. It does not fire for an absent key, a file outside a model folder or custom code.

Why it matters: Loading raises a ValueError.

Fix: Write `left` or `right` in lower case, or remove the key. Removing any value but null is
unsafe.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_setting
from catalog.checks.advice.fixes import Fix, fix_by, safe_if
from catalog.checks.rule import rule
from catalog.core.edits import RemoveValue
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts
from catalog.loaders.obstacles.settings import SIDES


@rule("error", fixable="safe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for obstacle in model.loaders.obstacles["side"]:
        yield Diagnostic(
            file=obstacle.file,
            key=obstacle.key,
            message=f'{obstacle.reason}, and loading fails unless it is "left" or "right".',
            **_fix(model, str(obstacle.key)),
        )


def _fix(model: ModelFacts, key: str) -> Fix:
    side = model.settings[key]
    if (meant := str(side).strip().lower()) in SIDES:
        return fix_by(model, [set_setting(model, key, meant)], "safe")
    edits, before = (
        [RemoveValue(model.settings_file, (key,))],
        'unless you want "left" or "right", ',
    )
    return fix_by(model, edits, safe_if(side is None), before=before)
