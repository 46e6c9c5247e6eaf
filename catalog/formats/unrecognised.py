"""Finds files that have the name of a model's file, but turn out to be something else."""

from collections.abc import Sequence

from catalog.core.documents import File, ModelConfig
from catalog.core.file_kinds import PARAMS
from catalog.core.gguf import Gguf

_PROJECTOR = "a multimodal projector"
_ADAPTER = "a LoRA adapter"
_BY_GGUF_TYPE = {
    **dict.fromkeys(("mmproj", "projector", "clip-vision"), _PROJECTOR),
    "adapter": _ADAPTER,
    "imatrix": "an importance matrix",
}
# Older files have no `general.type`, or have the default, `model`.
_BY_GGUF_ARCHITECTURE = {"clip": _PROJECTOR, "controlvector": "a control vector"}
_CTRANSLATE2_KEYS = ({"bos_token", "eos_token", "unk_token"}, {"suppress_ids"}, {"lang_ids"})


def why_unrecognised(file: File, files: Sequence[File]) -> str | None:
    """Return why one of a candidate's files is no part of a model, or None if it is a part."""
    if isinstance(file.document, Gguf):
        what = _other_gguf(file.document)
        return what and f"it is {what}, which has no tokenizer of its own"
    if file.usual_name == PARAMS and not _is_networks_params(file, files):
        return f"{file.name} does not describe a network"
    if file.usual_name.startswith("vocabulary.") and not _may_be_ctranslate2s(files):
        return "the config.json beside it is not CTranslate2's"
    return None


def _other_gguf(gguf: Gguf) -> str | None:
    values = gguf.values
    if what := _BY_GGUF_TYPE.get(str(values.get("general.type"))):
        return what
    if gguf.vocabulary is not None:
        return None
    if "adapter.type" in values:
        return _ADAPTER
    return _BY_GGUF_ARCHITECTURE.get(str(values.get("general.architecture")))


def _is_networks_params(file: File, files: Sequence[File]) -> bool:
    """Return whether a params.json describes a network. Training scripts use the name too.

    A broken one counts only beside a vocabulary that has no files for transformers.
    """
    if file.document:
        return "dim" in file.document.values
    kinds = {other.kind for other in files}
    return kinds.isdisjoint(("tokenizer_config", "tokenizer_json")) and not kinds.isdisjoint(
        ("sentencepiece", "tiktoken", "tekken")
    )


def _may_be_ctranslate2s(files: Sequence[File]) -> bool:
    configs = (file.document.values for file in files if isinstance(file.document, ModelConfig))
    keys = next(configs, {}).keys()
    return not keys or any(keys >= signs for signs in _CTRANSLATE2_KEYS)
