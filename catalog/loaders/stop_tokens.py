"""The rows of `stop_tokens`: where each runtime ends generation unless a request says otherwise."""

from collections.abc import Iterator, Mapping
from posixpath import basename

from catalog.core.documents import File
from catalog.core.json_values import as_mapping
from catalog.core.repairs import Repair
from catalog.core.tokenizer import Runtime, StopToken
from catalog.loaders.configs import model_types
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.configs.stop_ids import (
    FROM_BASE,
    STOP_KEY,
    TEXT_PARTS,
    UnknownStops,
    stated_stops,
)
from catalog.loaders.facts import ModelFacts
from catalog.loaders.llama_cpp.stops import stops_of
from catalog.loaders.obstacles.repairs import unmade_repairs
from catalog.loaders.programs import MISTRAL

_TOKENIZER_EOS = "the tokenizer's eos"


def stop_tokens(model: ModelFacts) -> tuple[StopToken, ...]:
    if not model.may_generate:
        return ()
    if model.is_gguf:
        if (loading := model.loaders.llama_cpp) and loading.gguf.vocabulary:
            return tuple(stops_of(loading))
        why = model.tokenizer.why_incomplete or ""
        return (StopToken("llama.cpp", None, None, why),)
    stated = _stated(model)
    return (*_in_transformers(model, stated), *_in_vllm(model, stated))


def _stated(model: ModelFacts) -> ConfigIds | UnknownStops:
    """Return what the config that both runtimes read says."""
    folder = model.folder
    if folder.made_for:
        return UnknownStops(f"the files are made for {folder.made_for}")
    files = [file for file in model.files.files if not _is_passed_over(model, file)]
    stated = stated_stops(model.tokenizer.declared_ids, files)
    if stated == FROM_BASE:
        return stated
    if why := folder.why_unread("generation_config.json"):
        return UnknownStops(why)
    if generation := next((file for file in files if file.kind == "generation_config"), None):
        is_quoted = generation.document and Repair.NUMBERS_AS_STRINGS in generation.document.repairs
        return UnknownStops(f"{generation.name} has numbers in quotes") if is_quoted else stated
    if why := folder.why_unread("config.json"):
        return UnknownStops(why)
    if model.files.loose:
        return UnknownStops(
            "the files are not in a model's folder, so a generation_config.json may be elsewhere"
        )
    return stated


def _is_passed_over(model: ModelFacts, file: File) -> bool:
    """Return whether loading goes on without a config that we can read."""
    if file.kind == "model_config":
        return file.usual_name != "config.json"
    if file.kind != "generation_config" or model.files.loose:
        return False
    # One that is not valid JSON is taken for missing, without a warning.
    return basename(file.name) != file.usual_name or bool(unmade_repairs(model, file))


def _in_transformers(model: ModelFacts, stated: ConfigIds | UnknownStops) -> Iterator[StopToken]:
    if model.tokenizer.model_type in model_types.OWN_GENERATE:
        stated = UnknownStops(f"{model.tokenizer.model_type} generates with a submodel's settings")
    elif isinstance(stated, ConfigIds) and not stated.ids and _has_own_model_code(model):
        stated = UnknownStops(f"{stated.file} has no {STOP_KEY}, but the model's own code may")
    if isinstance(stated, UnknownStops):
        return _rows(model, "transformers", {}, [stated.why])
    return _rows(model, "transformers", dict.fromkeys(stated.ids, stated.file), [])


def _has_own_model_code(model: ModelFacts) -> bool:
    classes = as_mapping(model.folder.model_settings.get("auto_map"))
    return any(name.startswith("AutoModel") for name in classes)


def _in_vllm(model: ModelFacts, stated: ConfigIds | UnknownStops) -> Iterator[StopToken]:
    """vLLM stops at the tokenizer's eos as well as at the ids of the generation config."""
    sources: dict[int, str] = {}
    doubts = []
    if isinstance(stated, UnknownStops):
        doubts.append(stated.why)
    elif _config_class_decides(model, stated):
        doubts.append(f"{stated.file} has no {STOP_KEY}, so its config class decides")
    else:
        sources = dict.fromkeys(stated.ids, stated.file)
    # An adapter is served with the tokenizer of its base.
    if stated != FROM_BASE and model.folder.made_for in (None, MISTRAL):
        if model.also_stops_vllm is not None:
            sources.setdefault(model.also_stops_vllm, _TOKENIZER_EOS)
        elif model.roles["eos"].status == "unknown":
            doubts.append(f"the id of {_TOKENIZER_EOS} is not known")
    return _rows(model, "vllm", sources, doubts)


def _config_class_decides(model: ModelFacts, stated: ConfigIds) -> bool:
    """Unlike transformers 5, vLLM reads config.json through its class, which has defaults."""
    network = model.architecture
    if network is None or stated.file != network.file:
        return False
    values = network.values
    if stated.ids and stated.key == STOP_KEY:
        return False
    if STOP_KEY not in values and model.tokenizer.model_type in model_types.OUTER_DEFAULT_EOS:
        return True
    text = next(filter(None, (as_mapping(values.get(part)) for part in TEXT_PARTS)), values)
    return STOP_KEY not in text


def _rows(
    model: ModelFacts, runtime: Runtime, sources: Mapping[int, str], doubts: list[str]
) -> Iterator[StopToken]:
    for token_id in sorted(sources):
        # No model writes a negative id.
        if token_id >= 0:
            yield StopToken(runtime, token_id, model.token_at(token_id), sources[token_id])
    if doubts:
        yield StopToken(runtime, None, None, "; ".join(doubts))
