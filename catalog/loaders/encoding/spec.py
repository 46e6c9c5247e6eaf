"""Writes down each loader's record as an encoding spec, which `diff` and `compat` compare.

Equal specs are taken as proof, so a spec holds whatever is not known to be harmless.
"""

import posixpath
from collections.abc import Iterator
from typing import Any

import xxhash

from catalog.core.documents import MergesTxt, SentencePiece, Tekken, VocabJson, VocabTxt
from catalog.core.json_values import as_mapping
from catalog.core.repairs import Repair
from catalog.core.tokenizer import (
    ADDED,
    BUILT_FROM,
    TRANSFORMERS_4,
    UNSEEN,
    WRAPPING,
    EncodingSpec,
    Tokenizer,
)
from catalog.core.vocabulary import Vocabulary
from catalog.loaders.classes import traits
from catalog.loaders.classes.builds import build_of
from catalog.loaders.classes.choice import Choice
from catalog.loaders.encoding.added import Departures
from catalog.loaders.encoding.settings import SPEC_PREFIX
from catalog.loaders.folder import Folder
from catalog.loaders.loader import Loader, Loaders
from catalog.loaders.pipeline import Pipeline, Stage, truncation_of

_LONGEST_TEXT = 1_000
# The repairs that the loaders make too.
_READ_ALIKE = (Repair.CRLF, Repair.DUPLICATE_KEY, Repair.BLANK_LAST_LINE)
_CONFIG_KINDS = ("tokenizer_config", "special_tokens_map", "added_tokens", "tokenizer_json")
_SPLITTING_KINDS = ("sentencepiece", "merges")
# The keys of tokenizer.json that its pipeline, tokens and roles stand for.
_ACCOUNTED_FOR = (*Pipeline._fields, "piece_normalizer", "version", "role_to_token")
# These stand for text only by being added tokens, or in what is put round it.
_IDLE_ROLES = ("bos", "eos", "pad", "mask", "additional")


def specs_of(
    folder: Folder, choice: Choice, tokenizer: Tokenizer, loaders: Loaders
) -> dict[str, EncodingSpec]:
    departures = Departures(folder, tokenizer)
    specs: dict[str, EncodingSpec] = {}
    in_4 = loaders.v4 if choice.v4 else None
    for loader in filter(None, (loaders.v5, in_4, loaders.tokenizers)):
        spec = dict(_steps(folder, loader))
        if loader is loaders.tokenizers:
            spec |= dict(_saved_settings(folder))
            spec[ADDED] = departures.in_tokenizers()
        else:
            spec |= dict(_by_class(folder, tokenizer, loader))
            spec[UNSEEN] = _why_unseen(folder, choice, tokenizer, loader)
            in_version = departures.in_4 if loader is loaders.v4 else departures.in_5
            spec[ADDED] = in_version(loader.class_)
        rules = folder.find(MergesTxt) if _cuts_merges_in_python(loader) else None
        if rules and any(rules.document.unframed):
            spec["loses the first, last merge"] = rules.document.unframed
        if spec.get("model.dropout"):
            spec[UNSEEN] = "BPE dropout splits each text at random"
        specs[loader.name] = {k: v for k, v in spec.items() if v or k not in (ADDED, UNSEEN)}
    return specs | dict(_of_single_files(folder, tokenizer))


def _cuts_merges_in_python(loader: Loader) -> bool:
    if loader.name == TRANSFORMERS_4 and loader.class_.backend == "rust":
        return loader.source == "own files"
    return loader.class_.backend == "python"


def _steps(folder: Folder, loader: Loader) -> Iterator[tuple[str, Any]]:
    wrapping = loader.wrapping
    yield WRAPPING, wrapping.ids() if wrapping else f"as {loader.class_.name} decides"
    if pipeline := loader.pipeline:
        yield from ((f"model.{key}", value) for key, value in pipeline.model.items())
        yield "normalizer", _shortened(pipeline.normalizer)
        yield "pre_tokenizer", list(pipeline.pre_tokenizer)
        texts = [
            [piece for piece in layout if "id" not in piece]
            for layout in pipeline.layouts("single")
        ]
        if any([text.get("seq") for text in layout] != ["A"] for layout in texts):
            yield "post_processor", texts
        saved = folder.tokenizer_json.document if folder.tokenizer_json else None
        if saved and saved.scores:
            yield "scores", saved.scores
        if saved and saved.algorithm == "BPE" and saved.merges is None:
            yield "merges", "none are saved"


def _shortened(stage: Stage) -> list[dict[str, Any]]:
    """Replace each long text in the steps with its digest. A character map takes 300 kB."""
    return [
        {
            key: xxhash.xxh3_128_hexdigest(value.encode())
            if isinstance(value, str) and len(value) > _LONGEST_TEXT
            else value
            for key, value in step.items()
        }
        for step in stage
    ]


def _saved_settings(folder: Folder) -> Iterator[tuple[str, Any]]:
    assert folder.tokenizer_json
    values = folder.tokenizer_json.document.values
    for key, value in {**values, "truncation": truncation_of(values)}.items():
        entries = as_mapping(value)
        pads_no_text = entries.get("strategy") == "BatchLongest" and not entries.get(
            "pad_to_multiple_of"
        )
        if key not in _ACCOUNTED_FOR and value is not None and not pads_no_text:
            yield key, value


def _by_class(folder: Folder, tokenizer: Tokenizer, loader: Loader) -> Iterator[tuple[str, Any]]:
    for key, value in loader.settings.items():
        yield SPEC_PREFIX + key, "null" if value is None else value
    if loader.is_exact:
        return
    yield "class", loader.class_.name
    idle = ("additional",) if _lays_out_roles(loader) else _IDLE_ROLES
    yield from ((f"{r.role}_token", r.token) for r in tokenizer.roles if r.role not in idle)
    yield BUILT_FROM, "tokenizer_json" if loader.pipeline else _base_kind(folder, tokenizer)
    if not loader.pipeline:
        for number, (_, model) in enumerate(folder.files.each(SentencePiece)):
            yield from (
                (f"{key} {number + 1}" if number else key, v) for key, v in model.spec.items()
            )
        if tekken := folder.find(Tekken):
            yield "tekken.json", tekken.document.values


def _lays_out_roles(loader: Loader) -> bool:
    """Return whether the class may build its first rows from the roles' tokens."""
    in_4 = build_of(loader.class_).lays_out_roles_in_4
    return not loader.pipeline and (in_4 or loader.class_.shifts_ids)


def _base_kind(folder: Folder, tokenizer: Tokenizer) -> str:
    kinds = (file.kind for file in folder.files.files if file.name == tokenizer.vocabulary_source)
    return next(kinds, "no file")


def _why_unseen(folder: Folder, choice: Choice, tokenizer: Tokenizer, loader: Loader) -> str | None:
    class_ = loader.class_
    if choice.own_code:
        return "the tokenizer is custom code"
    if traits.READ_OTHER_FILES(class_):
        return f"{class_.name} also uses a dictionary, which tokcat does not read"
    if cause := folder.why_roles_are_hidden() or folder.why_broken("config.json"):
        return cause
    for file in () if folder.files.loose else folder.files.files:
        is_loaded = file.kind in _CONFIG_KINDS or file.name == tokenizer.vocabulary_source
        if is_loaded and posixpath.basename(file.name) != file.usual_name:
            return f"{file.name} is not named {file.usual_name}, so loaders may ignore it"
    if folder.tokenizer_json and class_.backend != "python":
        return None
    broken = (file.usual_name for file in folder.files.files if file.kind in _SPLITTING_KINDS)
    if cause := folder.why_broken(*broken) or folder.why_unread("tokenizer.json"):
        return cause
    for file in folder.files.files:
        repairs = file.document.repairs if file.document else ()
        misread = [repair for repair in repairs if repair not in _READ_ALIKE]
        if misread and (file.kind == "merges" or file.name == tokenizer.vocabulary_source):
            return f"{file.name} needed repair ({misread[0]}), so loaders may misread it"
    kind = _base_kind(folder, tokenizer)
    lacks_merges = kind == "vocab_json" and class_.algorithm == "BPE" and not tokenizer.merges
    lacks_class = class_.backend == "generic" and kind not in ("sentencepiece", "tekken")
    return "no file says how text is split" if lacks_merges or lacks_class else None


def _of_single_files(folder: Folder, tokenizer: Tokenizer) -> Iterator[tuple[str, EncodingSpec]]:
    """Yield a spec for each file that other programs read even beside a tokenizer.json."""

    def unless_loaded(vocabulary: Vocabulary | None) -> str | None:
        loaded = tokenizer.vocabulary
        if vocabulary is None or (loaded and loaded.starts_with(vocabulary)):
            return None
        return vocabulary.fingerprint

    for file in folder.files.files:
        match file.document:
            case SentencePiece(pieces=pieces, spec=spec):
                yield file.usual_name, {**spec, "pieces": pieces.fingerprint}
            case VocabJson(vocabulary=tokens) | VocabTxt(lines=tokens):
                yield file.usual_name, {"tokens": unless_loaded(tokens)}
            case MergesTxt(merges=merges):
                yield (
                    file.usual_name,
                    {"merges": None if merges == tokenizer.merges else merges.fingerprint},
                )
