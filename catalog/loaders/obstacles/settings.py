"""Finds the keys of the configs whose values transformers refuses."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from catalog.core.documents import SpecialTokensMap
from catalog.core.edits import RemoveValue, SetValue
from catalog.core.json_values import as_list, as_text
from catalog.core.wording import as_json
from catalog.loaders.classes import traits
from catalog.loaders.classes.model_types import DISTRUSTED_TYPES
from catalog.loaders.classes.table import GENERIC
from catalog.loaders.facts import ModelFacts
from catalog.loaders.files import opens_model_config
from catalog.loaders.loader import BOTH, V4, V5, Loader, Loaders, Obstacle, Versions
from catalog.loaders.obstacles.shapes import model_configs, settings
from catalog.loaders.obstacles.shapes.settings import Demand
from catalog.loaders.obstacles.shapes.values import ABSENT

SIDES = ("left", "right")
EXTRA_TOKENS = "extra_special_tokens"


def _reads_own_files(loader: Loader) -> bool:
    return loader.source == "own files"


def _builds_in_rust(loader: Loader) -> bool:
    return _reads_own_files(loader) and loader.class_.backend == "rust"


def _builds_from_text(loader: Loader) -> bool:
    return _builds_in_rust(loader) and loader.class_.reads != "sentencepiece"


# The keys that a version takes for a file's path or for a part, and when it does.
_PATHS_IN_4: Mapping[str, Callable[[Loader], object]] = {
    "tokenizer_file": lambda it: not _reads_own_files(it),
    "vocab_file": lambda it: _reads_own_files(it) and traits.takes_vocab_file(it.class_),
    "merges_file": lambda it: _reads_own_files(it) and traits.merges_file(it.class_),
    **dict.fromkeys(
        ("vocab", "source_spm", "target_spm"), lambda it: traits.among("Marian")(it.class_)
    ),
}
_PARTS_IN_5: Mapping[str, Callable[[Loader], object]] = {
    "vocab": _builds_from_text,
    "merges": lambda it: _builds_from_text(it) and traits.merges_file(it.class_),
    **dict.fromkeys(
        ("post_processor", "tokenizer_padding", "tokenizer_truncation"),
        lambda it: _builds_in_rust(it) or it.source == "saved model",
    ),
}


def refused_values(model: ModelFacts, loaders: Loaders) -> Iterable[Obstacle]:
    """Return one obstacle for each key, with all the versions that refuse it."""
    obstacles: dict[tuple[str | None, str | None], Obstacle] = {}
    for found in _unmet_demands(model, loaders):
        if found.versions:
            first = obstacles.get(place := (found.file, found.key), found)
            obstacles[place] = first._replace(versions=first.versions | found.versions)
    return obstacles.values()


def refused_sides(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    for key in ("padding_side", "truncation_side") if loaders.by_version else ():
        if (side := model.settings.get(key, "right")) not in SIDES:
            yield Obstacle(BOTH, model.settings_file, key, f"{key} is {as_json(side)}")


def version_5_forms(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    """Yield the values that version 5 saves and version 4 cannot read."""
    for file, name in model.choice.declared[:1]:
        if name == GENERIC.name:
            yield Obstacle(V4, file, "tokenizer_class", f"tokenizer_class is {name}")
    for file, document in model.folder.role_files():
        extra = document.values.get(EXTRA_TOKENS, ABSENT)
        if document.extra_list:
            value = "a list"
        elif extra in (None, []) and loaders.by_version:
            value = as_json(extra)
        elif isinstance(extra, dict) and isinstance(document, SpecialTokensMap):
            value = f"an object in {file}"
        else:
            continue
        yield Obstacle(V4, file, EXTRA_TOKENS, f"{EXTRA_TOKENS} is {value}")


def _unmet_demands(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    folder, file = model.folder, model.settings_file
    # It decides whether there is custom code, so is looked at even then.
    if model.is_folder and (misfit := settings.AUTO_MAP(model.settings, "")):
        # For some model types, version 5 passes over the code that is named.
        is_passed_over = as_text(folder.model_settings.get("model_type")) in DISTRUSTED_TYPES
        versions = (
            V4 if is_passed_over and type(model.settings["auto_map"]) in (list, dict) else BOTH
        )
        yield Obstacle(versions, file, "auto_map", str(misfit), misfit.fix(file))
    if not loaders.by_version:
        return
    values = dict(model.settings)
    if roles := folder.special_tokens_map:
        values = {key: value for key, value in values.items() if key not in roles.document.values}
        yield from _unmet(loaders, settings.SPECIAL_TOKENS_MAP, roles.name, roles.document.values)
    if any(template.source.endswith(".jinja") for template in model.tokenizer.templates):
        values.pop("chat_template", None)
    yield from _unmet(loaders, settings.TOKENIZER_CONFIG, file, values)
    if "model_max_length" not in values:
        yield from _unmet(loaders, [settings.OLD_MAX_LENGTH], file, values)
    yield from _unwanted_keys(loaders, file, values)
    yield from _sentinels(loaders, file, values)
    if "sp_model_kwargs" in values:
        converting = loaders.using_own_files & (
            V4 | loaders.with_class(lambda c: c.backend == "python")
        )
        yield from _unmet(loaders, [settings.SENTENCEPIECE_OPTIONS], file, values, converting)
    yield from _unmet(loaders, [settings.NEVER_SPLIT], file, values, V4 & loaders.using_own_files)
    yield from _unmet(loaders, settings.WHISPER_PROMPT, file, values, V5 | loaders.using_own_files)
    yield from _in_model_config(model, loaders)


def _in_model_config(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    if (config := model.folder.config_beside) is None:
        return
    values = dict(config.document.values)
    readers = frozenset(v for v in loaders.by_version if opens_model_config(model.folder, v))
    if model.settings.get("tokenizer_class"):
        values.pop("tokenizer_class", None)
    yield from _unmet(loaders, settings.ANY_MODEL_CONFIG, config.name, values, readers)
    if values.get("id2label") is None:
        yield from _unmet(loaders, settings.LABEL_COUNT, config.name, values, readers)
    labels = values.get("id2label")
    count = len(labels) if isinstance(labels, dict) else values.get("num_labels")
    if count == 1 and values.get("problem_type") == "single_label_classification":
        reason = "problem_type asks for a choice of labels, and there is only one"
        advice = f'set "problem_type" to "regression" in {config.name}, or give it two labels'
        yield Obstacle(V5, config.name, "problem_type", reason, advice)
    for misfit in model_configs.misfits_in(values):
        yield Obstacle(V5, config.name, misfit.key, str(misfit), misfit.fix(config.name))


def _unmet(
    loaders: Loaders,
    demands: Iterable[Demand],
    file: str,
    values: Mapping[str, Any],
    readers: Versions = BOTH,
) -> Iterator[Obstacle]:
    for keys, shape, versions, is_made_by in demands:
        for key in keys.split():
            if key in values and (misfit := shape(values[key], key)):
                stopped = readers & versions & loaders.with_class(is_made_by)
                edits = [RemoveValue(file, (key,))] if values[key] is None else []
                yield Obstacle(stopped, file, key, str(misfit), misfit.fix(file), edits=edits)


def _unwanted_keys(loaders: Loaders, file: str, values: Mapping[str, Any]) -> Iterator[Obstacle]:
    """Yield the keys that take the place of something that loading finds for itself."""

    def unwanted(versions: Versions, key: str, why: str) -> Obstacle:
        return Obstacle(versions, file, key, f"{key} {why}", edits=[RemoveValue(file, (key,))])

    for key in sorted(settings.METHODS.intersection(values)):
        yield unwanted(BOTH, key, "is the name of a method of the tokenizer")
    for key in filter(values.__contains__, _PATHS_IN_4):
        why = (
            f"is {as_json(values[key])}, which is used as a path instead of the file in the folder"
        )
        yield unwanted(V4 & loaders.where(_PATHS_IN_4[key]), key, why)
    if values.get("add_prefix_space") is True:
        converts = V4 & loaders.using_own_files & loaders.with_class(traits.among("Qwen2"))
        yield unwanted(converts, "add_prefix_space", "is true, and there is no tokenizer.json")
    for key in filter(values.__contains__, _PARTS_IN_5):
        if values[key] or (key in ("vocab", "merges") and values[key] is not None):
            versions = V5 & loaders.where(_PARTS_IN_5[key])
            yield unwanted(versions, key, "is mistaken for that component of the tokenizer")


def _sentinels(loaders: Loaders, file: str, values: Mapping[str, Any]) -> Iterator[Obstacle]:
    """Yield the obstacle of an `extra_ids` that miscounts T5's sentinels in version 4."""
    listed = sum("<extra_id_" in str(t) for t in as_list(values.get("additional_special_tokens")))
    wanted = values.get("extra_ids", 100)
    if listed and isinstance(wanted, int) and wanted > 0 and wanted != listed:
        reason = f"extra_ids is {wanted}, but additional_special_tokens has {listed} sentinels"
        versions = V4 & loaders.with_class(traits.among("T5 MT5"))
        edits = [SetValue(file, ("extra_ids",), listed)]
        yield Obstacle(versions, file, "extra_ids", reason, edits=edits)
