"""Runs each search for obstacles."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter

from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import Loaders, Obstacle, ObstacleKind
from catalog.loaders.obstacles import (
    classes,
    files,
    merges,
    repairs,
    sentencepiece,
    settings,
    tokenizer_json,
    unk,
)

_FINDERS: Mapping[ObstacleKind, Callable[[ModelFacts, Loaders], Iterable[Obstacle]]] = {
    "file": files.unreadable_files,
    "repair": repairs.badly_saved_files,
    "no vocabulary": files.missing_for_both,
    "vocabulary files": files.missing_for_a_version,
    "class name": classes.unknown_name,
    "class": classes.unfit_class,
    "scores": classes.missing_scores,
    "setting": settings.refused_values,
    "side": settings.refused_sides,
    "version 5 form": settings.version_5_forms,
    "tokenizer.json": tokenizer_json.refused_parts,
    "merges": merges.unfit_merges,
    "unk": unk.missing_from_model,
    "unk lookup": unk.missing_from_lookup,
    "sentencepiece": sentencepiece.refused_models,
}
_stops_any = attrgetter("versions")


def obstacles_in(models: Sequence[ModelFacts]) -> list[dict[ObstacleKind, list[Obstacle]]]:
    found: list[dict[ObstacleKind, list[Obstacle]]] = [{} for _ in models]
    for kind, find in _FINDERS.items():
        for model, own in zip(models, found, strict=True):
            own[kind] = list(filter(_stops_any, find(model, model.loaders)))
    return found
