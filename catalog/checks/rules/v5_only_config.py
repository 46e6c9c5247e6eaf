"""The tokenizer was saved in a form that transformers 4 cannot load.

Fires when `tokenizer_class` is `TokenizersBackend`, or `extra_special_tokens` is null or a list,
even an empty one. Version 5 of transformers saves these. It is only information if the architecture
exists only in version 5. `extra_special_tokens` as an object in tokenizer_config.json works in both
versions.

Why it matters: Servers and converters that are built on transformers 4 fail to load the folder.

Fix: Use `PreTrainedTokenizerFast` and `additional_special_tokens`, which both versions understand.
Joining two lists of special tokens is unsafe.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_setting
from catalog.checks.advice.fixes import fix_by, safe_if
from catalog.checks.advice.obstacles import Loaders
from catalog.checks.rule import rule
from catalog.core.documents import RoleDocument, SpecialTokensMap
from catalog.core.edits import Edit, RemoveValue, RenameKey, SetValue
from catalog.core.json_values import as_list, as_mapping
from catalog.core.model import Diagnostic
from catalog.core.wording import as_json, evidence, joined
from catalog.loaders.configs import model_types
from catalog.loaders.facts import ModelFacts
from catalog.loaders.obstacles.shapes.values import ABSENT

_EXTRA = "extra_special_tokens"
_ADDITIONAL = "additional_special_tokens"


@rule("warning", fixable="safe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    faults = []
    edits: list[Edit] = []
    is_certain = True
    file, name = next(iter(model.choice.declared), (model.settings_file, None))
    if name == "TokenizersBackend":
        faults.append((file, "tokenizer_class", name))
        naming = (file for file, other in model.choice.declared if other == name)
        edits += (SetValue(f, ("tokenizer_class",), "PreTrainedTokenizerFast") for f in naming)
    for file, document in model.folder.role_files():
        extra = document.values.get(_EXTRA, ABSENT)
        if document.extra_list:
            faults.append((file, _EXTRA, "a list"))
            edits += _as_additional(file, document)
            is_certain &= not any(d.additional for _, d in model.folder.role_files())
        elif extra in (None, []) and Loaders(model).classes:
            faults.append((file, _EXTRA, as_json(extra)))
            edits.append(RemoveValue(file, (_EXTRA,)))
        elif isinstance(extra, dict) and isinstance(document, SpecialTokensMap):
            faults.append((file, _EXTRA, f"an object in {file}"))
            both = {**as_mapping(model.settings.get(_EXTRA)), **extra}
            edits += [RemoveValue(file, (_EXTRA,)), set_setting(model, _EXTRA, both)]
            is_certain = False
    if not faults:
        return
    needs_5 = model.architecture and model.architecture.is_among(model_types.NEED_VERSION_5)
    values = joined(f"{key} is {value}" for _, key, value in faults)
    harm = "The model needs it anyway." if needs_5 else "Version 4 cannot load the folder."
    yield Diagnostic(
        file=faults[0][0],
        key=faults[0][1],
        message=f"{values}, which only version 5 of transformers understands. {harm}",
        evidence=evidence([fault[:2] for fault in faults]),
        severity="info" if needs_5 else "warning",
        **fix_by(model, edits, safe_if(is_certain)),
    )


def _as_additional(file: str, document: RoleDocument) -> list[Edit]:
    if _ADDITIONAL not in document.values:
        return [RenameKey(file, (_EXTRA,), _ADDITIONAL)]
    listed = as_list(document.values[_ADDITIONAL])
    both = [*listed, *(token for token in document.values[_EXTRA] if token not in listed)]
    return [RemoveValue(file, (_EXTRA,)), SetValue(file, (_ADDITIONAL,), both)]
