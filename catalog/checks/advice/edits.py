"""The edits that several rules make, each to every place that has to agree."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from catalog.core.edits import Edit, KeyPath, SetValue
from catalog.core.json_values import as_list
from catalog.loaders.configs import model_types
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.facts import ModelFacts


def path_of(key: str) -> KeyPath:
    """Return the path for a finding's key, such as `text_config.vocab_size`."""
    return tuple(key.split("."))


def set_setting(model: ModelFacts, key: str, value: object) -> Edit:
    return SetValue(model.settings_file, (key,), value)


def set_ids(model: ModelFacts, claim: ConfigIds, value: int | list[int] | None) -> list[Edit]:
    """Return the edits that change a key's ids, also where a nested config repeats them."""
    if model.gguf:
        return [SetValue(claim.file, (claim.key,), value)]
    repeats = (
        other.key
        for other in model.stated_ids
        if (other.file, other.role, other.ids) == (claim.file, claim.role, claim.ids)
    )
    return [SetValue(claim.file, path_of(k), value) for k in dict.fromkeys([claim.key, *repeats])]


def set_role(model: ModelFacts, role: str, token: str) -> list[Edit]:
    if model.gguf:
        return [set_setting(model, model.role_key(role), model.id_of(token))]
    return set_token(model, model.role_key(role), token, model.role_files(role))


def set_token(model: ModelFacts, key: str, token: str, files: Iterable[str]) -> list[Edit]:
    """Return the edits that name a token. One that is written as an object keeps its flags."""
    return [
        SetValue(file, path, token)
        for file in dict.fromkeys(files)
        for path in _token_paths(values_of(model, file), key)
    ]


def values_of(model: ModelFacts, name: str) -> Mapping[str, Any]:
    file = model.file_by_name.get(name)
    return file.document.values if file and file.document else {}


def _token_paths(values: Mapping[str, Any], key: str) -> list[KeyPath]:
    own = path_of(key)
    places = [own, ("extra_special_tokens", key), ("model_specific_special_tokens", key)]
    return [
        (*path, "content") if isinstance(written, dict) else path
        for path in places
        if (written := _value_at(values, path)) is not None
    ] or [own]


def _value_at(value: Any, path: KeyPath) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def saved_steps(model: ModelFacts, key: str) -> Iterator[tuple[KeyPath, Mapping[str, Any]]]:
    """Yield each step of a part of tokenizer.json as it is written, inside a Sequence or not."""
    saved = model.folder.tokenizer_json
    places: list[tuple[KeyPath, object]] = [((key,), saved and saved.document.values.get(key))]
    for path, step in places:
        if isinstance(step, dict):
            yield path, step
            for name in ("normalizers", "pretokenizers", "processors"):
                places += (((*path, name, i), s) for i, s in enumerate(as_list(step.get(name))))


def moves_positions(model: ModelFacts, role: str) -> bool:
    """Return whether another id for the role would shift a trained model's positions."""
    network = model.architecture
    return role == "pad" and bool(network and network.is_among(model_types.POSITIONS_AFTER_PAD))


def set_max_length(model: ModelFacts, key: str, usable: int) -> Edit:
    """Return the edit that sets the length limit.

    The limit leaves room for the tokenizer's pad id too, if config-id-mismatch asks for that id.
    """
    stated = model.architecture.text.get("pad_token_id") if model.architecture else None
    if moves_positions(model, "pad") and type(stated) is int and stated >= 0:
        shift = (model.role_id("pad") or 0) - stated
        usable -= shift if 0 < shift < usable else 0
    return set_setting(model, key, usable)
