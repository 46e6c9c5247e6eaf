"""The tokenizer was saved in a form that transformers 4 cannot load.

Fires when `tokenizer_class` is `TokenizersBackend`, or `extra_special_tokens` is null or a list,
even an empty one. transformers 5 saves these. It is only `info` if the architecture exists only in
version 5. `extra_special_tokens` as an object in tokenizer_config.json works in both versions.

Why it matters: Servers and converters that are built on transformers 4 fail to load the folder.

Fix: Use `PreTrainedTokenizerFast` and `additional_special_tokens`, which both versions understand.
Joining two lists of special tokens is unsafe.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_setting
from catalog.checks.advice.fixes import fix_by, safe_if
from catalog.checks.advice.obstacles import severity_for
from catalog.checks.rule import rule
from catalog.core.documents import RoleDocument
from catalog.core.edits import Edit, RemoveValue, RenameKey, SetValue
from catalog.core.json_values import as_list, as_mapping
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence, joined
from catalog.loaders.classes.table import GENERIC, GENERIC_IN_BOTH
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import V4, Obstacle
from catalog.loaders.obstacles.settings import EXTRA_TOKENS

_ADDITIONAL = "additional_special_tokens"


@rule("warning", fixable="safe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not (obstacles := model.loaders.obstacles["version 5 form"]):
        return
    fixes = [_edits(model, obstacle) for obstacle in obstacles]
    edits = [edit for own_edits, _ in fixes for edit in own_edits]
    is_moot = model.needs_version_5
    harm = (
        ("That does no harm here, since the model's architecture needs transformers 5 anyway.")
        if is_moot
        else "transformers 4 cannot load the folder."
    )
    values = joined(obstacle.reason for obstacle in obstacles)
    yield Diagnostic(
        file=obstacles[0].file,
        key=obstacles[0].key,
        message=f"{values}, which only transformers 5 understands. {harm}",
        evidence=evidence([(obstacle.file, obstacle.key) for obstacle in obstacles]),
        severity=severity_for(model, V4),
        **fix_by(model, edits, safe_if(all(is_certain for _, is_certain in fixes))),
    )


def _edits(model: ModelFacts, obstacle: Obstacle) -> tuple[list[Edit], bool]:
    """Return the edits that version 4 needs, and whether they surely change no token."""
    if obstacle.key != EXTRA_TOKENS:
        files = [file for file, name in model.choice.declared if name == GENERIC.name]
        return [SetValue(file, ("tokenizer_class",), GENERIC_IN_BOTH) for file in files], True
    documents = dict(model.folder.role_files())
    file = str(obstacle.file)
    if documents[file].extra_list:
        joins_lists = any(document.additional for document in documents.values())
        return _as_additional(file, documents[file]), not joins_lists
    removal = RemoveValue(file, (EXTRA_TOKENS,))
    if isinstance(extra := documents[file].values[EXTRA_TOKENS], dict):
        both = {**as_mapping(model.settings.get(EXTRA_TOKENS)), **extra}
        return [removal, set_setting(model, EXTRA_TOKENS, both)], False
    return [removal], True


def _as_additional(file: str, document: RoleDocument) -> list[Edit]:
    if _ADDITIONAL not in document.values:
        return [RenameKey(file, (EXTRA_TOKENS,), _ADDITIONAL)]
    listed = as_list(document.values[_ADDITIONAL])
    both = [*listed, *(token for token in document.values[EXTRA_TOKENS] if token not in listed)]
    return [RemoveValue(file, (EXTRA_TOKENS,)), SetValue(file, (_ADDITIONAL,), both)]
