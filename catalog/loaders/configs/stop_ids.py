"""Where `generate` of transformers 5 takes its stop ids from.

It reads one file: generation_config.json if there is one, and only otherwise config.json. Neither
the tokenizer's eos nor the default of a config class fills in for an id that this file lacks.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from catalog.core.documents import File
from catalog.core.model import FileFacts
from catalog.core.tokenizer import DeclaredId
from catalog.loaders.configs.ids import ConfigIds

STOP_KEY = "eos_token_id"
TEXT_PARTS = ("decoder", "generator", "text_config")
"""The parts of config.json whose ids count when it has none at the top."""
_MODEL_KEYS = (STOP_KEY, *(f"{part}.{STOP_KEY}" for part in TEXT_PARTS))


class UnknownStops(NamedTuple):
    why: str


FROM_BASE = UnknownStops("an adapter runs with the stop ids of its base model")
UNSEEN = UnknownStops("generation_config.json cannot be read")
NO_CONFIG = UnknownStops("there is no generation_config.json or config.json")


def stated_stops(
    declared: Iterable[DeclaredId], files: Sequence[File | FileFacts]
) -> ConfigIds | UnknownStops:
    """Return the key that decides. If it has no ids, generation never stops."""
    by_kind = {file.kind: file for file in reversed(files)}
    config, generation = by_kind.get("model_config"), by_kind.get("generation_config")
    # Loading turns to the base's folder, so not even a generation config beside an adapter is read.
    if config is None and "adapter_config" in by_kind:
        return FROM_BASE
    if (file := generation or config) is None:
        return NO_CONFIG
    if file.problem:
        return UnknownStops(f"{file.name} cannot be read")
    claims = [claim for claim in declared if claim.role == "eos" and claim.file == file.name]
    for key in (STOP_KEY,) if generation else _MODEL_KEYS:
        if ids := [claim.id for claim in claims if claim.key == key]:
            return ConfigIds(file.name, key, "eos", ids)
    if claims and not generation:
        return UnknownStops(f"only the model's own code can read {claims[0].key} in {file.name}")
    return ConfigIds(file.name, STOP_KEY, "eos", [])
