"""transformers finds no tokenizer class, or one that cannot load these files.

Fires when nothing tells transformers 4 which class to use, or the class is new in version 5; when
tokenizer.json has another kind of model or step than the class can take; and when a special token
that the class needs is null. It is a warning where only version 4 fails.

Why it matters: Loading, or the first call, raises an error.

Fix: Name the class that saved the files, or `PreTrainedTokenizerFast`.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_token
from catalog.checks.advice.fixes import Fix, advice, fix_by
from catalog.checks.advice.generic_class import name_class, use_fitting_class, use_generic_class
from catalog.checks.advice.obstacles import diagnostic_for
from catalog.checks.analysis.class_fit import class_of_the_head, family_clash
from catalog.checks.causes import Report, unless_reported
from catalog.checks.rule import rule
from catalog.core.model import Cause
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import Obstacle


@rule("error", fixable="unsafe", needs=("files", "loading"), follows=("tokenizer-class-mismatch",))
def check(model: ModelFacts) -> Iterator[Report]:
    for obstacle in model.loaders.obstacles["scores"]:
        yield unless_reported(diagnostic_for(model, obstacle, _other_class(model)), Cause("class"))
    for obstacle in model.loaders.obstacles["class"]:
        yield diagnostic_for(model, obstacle, _fix(model, obstacle))


def _fix(model: ModelFacts, obstacle: Obstacle) -> Fix:
    key, token = obstacle.key, obstacle.token
    if key and token:
        role = key.removesuffix("_token")
        nulls = [name for name, d in model.folder.role_files() if d.roles.get(role, "") is None]
        return fix_by(model, set_token(model, key, token, nulls), "unsafe")
    return advice(obstacle.advice) if obstacle.advice else _other_class(model)


def _other_class(model: ModelFacts) -> Fix:
    if model.folder.tokenizer_json:
        return use_fitting_class(model) if family_clash(model) else use_generic_class(model)
    if implied := class_of_the_head(model):
        return fix_by(model, name_class(model, implied.name), "unsafe")
    file = model.settings_file
    return advice(f'set "tokenizer_class" to the class that saved the files, in {file}')
