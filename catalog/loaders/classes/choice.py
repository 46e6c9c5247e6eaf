"""Which class `AutoTokenizer` would load a folder with."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from catalog.core.json_values import as_list, as_mapping, as_text
from catalog.loaders.classes import GENERIC, TokenizerClass, class_named, traits
from catalog.loaders.classes.model_types import (
    CLASS_BY_TYPE,
    DISTRUSTED_TYPES,
    V4_CLASS_BY_TYPE,
    is_loaded_as_generic,
)
from catalog.loaders.folder import Folder


class Choice(msgspec.Struct, frozen=True):
    name: str | None
    """As a file declares it, or else as the model type implies."""
    declared: tuple[tuple[str, str], ...]
    """Each file that has a `tokenizer_class`, with the name. Loading takes the first."""
    implied: TokenizerClass | None
    """What the model type would load with, if no file named a class."""
    v5: TokenizerClass | None
    """The class that transformers 5 picks. None for custom code, and when nothing tells."""
    v4: TokenizerClass | None
    """The class that transformers 4 picks. None if it has no class of that name."""
    is_saved_by_5: bool
    """The config has `extra_special_tokens` as a list, on which version 4 fails."""
    own_code: bool
    """tokenizer_config.json points to a class in the model's own code."""
    custom: bool
    """The folder was made for code of its own, even if a built-in class can stand in."""

    @property
    def named(self) -> TokenizerClass | None:
        """The class that the folder was made for, whatever loading puts in its place."""
        return class_named(self.name)

    @property
    def fallback(self) -> TokenizerClass | None:
        """Version 4's class, if it has a say. It knows the roles and files that 5 has dropped."""
        return None if self.is_saved_by_5 else self.v4

    @property
    def classes(self) -> tuple[TokenizerClass, ...]:
        return tuple(class_ for class_ in (self.v5, self.fallback) if class_)

    @property
    def is_python_backed(self) -> bool:
        return self.v5 is not None and self.v5.backend == "python"

    @property
    def pads_from_tokenizer_json(self) -> bool:
        class_ = self.v5 or GENERIC
        return class_.pads_from_tokenizer_json and not self.is_python_backed


def _names_own_class(settings: Mapping[str, Any]) -> bool:
    auto_map = settings.get("auto_map")
    return bool(as_list(auto_map) or as_mapping(auto_map).get("AutoTokenizer"))


def choose_class(folder: Folder) -> Choice:
    declarations = tuple(
        (found.name, name)
        for found in (folder.config, folder.config_beside)
        if found and (name := as_text(found.document.values.get("tokenizer_class")))
    )
    declared = declarations[0][1] if declarations else None
    model_type = _model_type(folder.config_beside.document.values) if folder.config_beside else ""
    name = declared or V4_CLASS_BY_TYPE.get(model_type)
    own_code = _names_own_class(folder.settings)
    if own_code:
        v5 = _stand_in(declared, model_type)
    elif declared:
        v5 = _overruled(folder, declared, model_type) or class_named(declared) or GENERIC
    else:
        v5 = class_named(CLASS_BY_TYPE.get(model_type)) or (GENERIC if name else None)
    is_new = name == GENERIC.name or traits.ONLY_IN_5(class_named(name))
    return Choice(
        name=name,
        declared=declarations,
        implied=class_named(V4_CLASS_BY_TYPE.get(model_type)),
        v5=GENERIC if traits.DROPPED_IN_5(v5) else v5,
        v4=None if is_new else class_named(name),
        is_saved_by_5=folder.config is not None and folder.config.document.extra_list is not None,
        own_code=own_code,
        custom=own_code and class_named(declared) is None,
    )


def class_for_architecture(name: str) -> TokenizerClass | None:
    """Return the class of the model type that a name such as `BertForMaskedLM` starts with."""
    stem = re.split(r"For[A-Z]|LMHead|Model", name)[0].lower()
    by_stem = {re.sub(r"[-_]", "", key): found for key, found in V4_CLASS_BY_TYPE.items()}
    return class_named(by_stem.get(stem.replace("_", "")))


def _model_type(settings: Mapping[str, Any]) -> str:
    if settings.get("model_type") == "encoder-decoder":
        settings = as_mapping(settings.get("encoder"))
    return as_text(settings.get("model_type")) or ""


def _stand_in(declared: str | None, model_type: str) -> TokenizerClass | None:
    """Return the built-in class that loads a folder when its own code may not run."""
    implied = class_named(CLASS_BY_TYPE.get(model_type))
    return class_named(declared) or (GENERIC if implied and declared else implied)


def _overruled(folder: Folder, declared: str, model_type: str) -> TokenizerClass | None:
    """Return the class that version 5 puts in place of the declared one."""
    if is_loaded_as_generic(folder.files.hub_id):
        return GENERIC
    implied = class_named(CLASS_BY_TYPE.get(model_type))
    if implied is GENERIC or model_type in DISTRUSTED_TYPES:
        return implied
    class_, saved = class_named(declared), folder.pipeline
    if class_ and class_.yields_to_byte_level and saved and saved.is_byte_level:
        return GENERIC
    return None
