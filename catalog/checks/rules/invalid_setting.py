"""A key of a config has a value that transformers refuses.

Holds each key that loading uses against the type that it wants, in tokenizer_config.json,
special_tokens_map.json and config.json, which AutoTokenizer also opens. Some keys matter only to
some classes, as a null `add_prefix_space` does to GPT-2's. It also fires for a key such as
`tokenizer_file`, which takes the place of a file of the folder. The keys of an architecture are
looked at if it is a text model that version 5 has. It is a warning where only version 4 fails.

Why it matters: Loading, or the first call, raises an error that seldom names the key.

Fix: Give the key a value of the right type, or remove it. The edits remove a null or a key that
must not be there, and correct `extra_ids`.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from catalog.checks.advice.fixes import advice, fix_by
from catalog.checks.advice.obstacles import Loaders, Obstacle
from catalog.checks.rule import rule
from catalog.core.edits import RemoveValue, SetValue
from catalog.core.json_values import as_list, as_text
from catalog.core.model import Diagnostic
from catalog.core.wording import as_json
from catalog.loaders.classes import traits
from catalog.loaders.classes.model_types import DISTRUSTED_TYPES
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import BOTH, V4, V5, Versions
from catalog.loaders.obstacles.shapes import model_configs, settings
from catalog.loaders.obstacles.shapes.settings import Demand


@rule("error", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    loaders = Loaders(model)
    obstacles: dict[tuple[str | None, str | None], Obstacle] = {}
    for found in _obstacles(model, loaders):
        if found.versions:
            first = obstacles.get(place := (found.file, found.key), found)
            obstacles[place] = first._replace(versions=first.versions | found.versions)
    yield from loaders.diagnostics(obstacles.values())


def _obstacles(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    folder, file = model.folder, model.settings_file
    # It decides whether there is custom code, so is looked at even then.
    if model.is_folder and (misfit := settings.AUTO_MAP(model.settings, "")):
        # For some model types, version 5 passes over the code that is named.
        is_passed_over = as_text(folder.model_settings.get("model_type")) in DISTRUSTED_TYPES
        versions = (
            V4 if is_passed_over and type(model.settings["auto_map"]) in (list, dict) else BOTH
        )
        yield Obstacle(versions, file, "auto_map", str(misfit), misfit.fix(file))
    if not loaders.classes:
        return
    values = dict(model.settings)
    if roles := folder.special_tokens_map:
        values = {key: value for key, value in values.items() if key not in roles.document.values}
        yield from _unmet(loaders, settings.SPECIAL_TOKENS_MAP, roles.name, roles.document.values)
    if any(template.source.endswith(".jinja") for template in model.tokenizer.templates):
        values.pop("chat_template", None)
    yield from _unmet(loaders, settings.TOKENIZER_CONFIG, file, values)
    if "model_max_length" not in values:
        yield from _unmet(loaders, [settings.FORMER_LENGTH], file, values)
    yield from _unwanted_keys(loaders, file, values)
    yield from _sentinels(loaders, file, values)
    if "sp_model_kwargs" in values:
        converting = loaders.of_own_files & (V4 | loaders.where(lambda c: c.backend == "python"))
        yield from _unmet(loaders, [settings.SENTENCEPIECE_OPTIONS], file, values, converting)
    yield from _unmet(loaders, [settings.NEVER_SPLIT], file, values, V4 & loaders.of_own_files)
    yield from _unmet(loaders, settings.WHISPER_PROMPT, file, values, V5 | loaders.of_own_files)
    yield from _in_model_config(model, loaders)


def _in_model_config(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    if (config := model.folder.config_beside) is None:
        return
    values, readers = dict(config.document.values), loaders.of_model_config
    if model.settings.get("tokenizer_class"):
        values.pop("tokenizer_class", None)
    yield from _unmet(loaders, settings.ANY_MODEL_CONFIG, config.name, values, readers)
    if values.get("id2label") is None:
        yield from _unmet(loaders, settings.LABEL_COUNT, config.name, values, readers)
    labels = values.get("id2label")
    count = len(labels) if isinstance(labels, dict) else values.get("num_labels")
    if count == 1 and values.get("problem_type") == "single_label_classification":
        cause = "problem_type asks for a choice of labels, and there is only one"
        fix = f'set "problem_type" to "regression" in {config.name}, or give it two labels'
        yield Obstacle(V5, config.name, "problem_type", cause, fix)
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
        for key in filter(values.__contains__, keys.split()):
            if misfit := shape(values[key], key):
                stopped = readers & versions & loaders.where(is_made_by)
                fix = advice(misfit.fix(file))
                if values[key] is None:
                    edits, before = [RemoveValue(file, (key,))], f"{misfit.fix(file)}, or "
                    fix = fix_by(loaders.model, edits, "unsafe", before=before)
                yield Obstacle(stopped, file, key, str(misfit), fix)


def _unwanted_keys(loaders: Loaders, file: str, values: Mapping[str, Any]) -> Iterator[Obstacle]:
    """Keys that take the place of something that loading finds for itself."""

    def unwanted(versions: Versions, key: str, why: str) -> Obstacle:
        fix = fix_by(loaders.model, [RemoveValue(file, (key,))], "unsafe")
        return Obstacle(versions, file, key, f"{key} {why}", fix)

    for key in sorted(settings.METHODS.intersection(values)):
        yield unwanted(BOTH, key, "is the name of a method of the tokenizer")
    paths = {
        "tokenizer_file": loaders.of_tokenizer_json,
        "vocab_file": loaders.of_own_files & loaders.where(traits.takes_vocab_file),
        "merges_file": loaders.of_own_files & loaders.where(traits.merges_file),
    } | dict.fromkeys(("vocab", "source_spm", "target_spm"), loaders.where(traits.among("Marian")))
    for key in filter(values.__contains__, paths):
        why = (
            f"is {as_json(values[key])}, which is taken for the path in place of the folder's file"
        )
        yield unwanted(V4 & paths[key], key, why)
    if values.get("add_prefix_space") is True:
        converts = V4 & loaders.of_own_files & loaders.where(traits.among("Qwen2"))
        yield unwanted(converts, "add_prefix_space", "is true, and there is no tokenizer.json")
    built = V5 & loaders.of_own_files & loaders.where(lambda class_: class_.backend == "rust")
    from_text = built & loaders.where(lambda class_: class_.reads != "sentencepiece")
    parts = {
        "vocab": from_text,
        "merges": from_text & loaders.where(traits.merges_file),
        "post_processor": built | (V5 & loaders.of_saved_model),
    }
    parts |= dict.fromkeys(("tokenizer_padding", "tokenizer_truncation"), parts["post_processor"])
    for key, versions in parts.items():
        if values.get(key) or (key in ("vocab", "merges") and values.get(key) is not None):
            yield unwanted(versions, key, "is taken for that part of the tokenizer")


def _sentinels(loaders: Loaders, file: str, values: Mapping[str, Any]) -> Iterator[Obstacle]:
    """Version 4 counts T5's sentinel tokens."""
    listed = sum("<extra_id_" in str(t) for t in as_list(values.get("additional_special_tokens")))
    wanted = values.get("extra_ids", 100)
    if listed and isinstance(wanted, int) and wanted > 0 and wanted != listed:
        cause = f"extra_ids is {wanted}, but additional_special_tokens has {listed} sentinels"
        versions = V4 & loaders.where(traits.among("T5 MT5"))
        fix = fix_by(loaders.model, [SetValue(file, ("extra_ids",), listed)], "unsafe")
        yield Obstacle(versions, file, "extra_ids", cause, fix)
