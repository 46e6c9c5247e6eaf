"""Decides which engine opens which files, and which models are one tokenizer to it.

Models are grouped by the content of the files that an engine may read, and not by the class that
the catalog expects. The engines are the check on that expectation, so they must not rely on it.
"""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from catalog.core.candidate import ELSEWHERE, Candidate, SourceFile
from catalog.core.file_kinds import MODEL_KINDS, kind_of
from catalog.core.limits import MEGABYTE
from catalog.core.text import storable
from catalog.loaders.classes.model_types import is_loaded_as_generic
from catalog.loaders.engines.messages import CannotSplit
from catalog.loaders.engines.model import Splittable
from catalog.records import EngineChoice, EngineName
from catalog.sources import FileChanged, is_remote, open_file
from catalog.sources.file_names import meaning_of

_CONFIG, _TOKENIZER_CONFIG = "config.json", "tokenizer_config.json"
# These keys are all that AutoTokenizer takes from config.json, once it has loaded that file.
_CHOOSES_THE_CLASS = ("model_type", "model_name", "tokenizer_class", "auto_map")
_LARGEST_EXTRA_FILE = 16 * MEGABYTE


class Opening(NamedTuple):
    """How one engine opens one model."""

    key: str
    """Models with equal keys give equal ids."""
    path: str
    model_config: str = ""
    """The digest of config.json, if `key` covers only the part of it that chooses the class.

    The rest changes no id, but it can make transformers refuse the folder.
    """
    copies: Sequence[SourceFile] = ()
    """The files to copy into a new folder at `path`, if the model cannot be opened in place."""


def engines_for(model: Splittable, asked: EngineChoice | None) -> list[EngineName]:
    if asked is not None and asked != "all":
        return [asked]
    if model.is_gguf:
        return ["llama.cpp"]
    if model.candidate is None or not _tokenizer_json(model.candidate):
        return ["transformers"]
    if asked == "all":
        return ["transformers", "tokenizers"]
    names = {file.usual_name for file in model.candidate.files}
    is_bare = model.candidate.layout == "loose" and names.isdisjoint((_CONFIG, _TOKENIZER_CONFIG))
    return ["tokenizers" if is_bare else "transformers"]


def _tokenizer_json(candidate: Candidate) -> SourceFile | None:
    return next((file for file in candidate.files if file.usual_name == "tokenizer.json"), None)


class Planner:
    def __init__(self) -> None:
        self._configs: dict[str, dict[str, Any] | None] = {}
        self._is_utf8: dict[str, bool] = {}

    def opening(self, model: Splittable, engine: EngineName) -> Opening:
        """Plan how an engine opens a model.

        Raises CannotSplit if the engine has nothing to open, or would make up a vocabulary.
        """
        candidate = model.candidate
        if candidate is None:
            raise CannotSplit(model.problem)
        if model.is_gguf != (engine == "llama.cpp"):
            raise CannotSplit(
                "a GGUF file needs the engine llama.cpp" if model.is_gguf else "it is no GGUF file"
            )
        if engine == "tokenizers":
            return _saved_file(model, candidate)
        if model.base_size is None or (model.why_incomplete and not model.is_gguf):
            raise CannotSplit(model.why_incomplete or "the vocabulary is missing")
        return _gguf(candidate) if model.is_gguf else self._folder(model, candidate)

    def _folder(self, model: Splittable, candidate: Candidate) -> Opening:
        files = [file for file in candidate.files if _may_change_ids(file)]
        hub_id = candidate.hub_id or ""
        name_matters = is_loaded_as_generic(hub_id)
        in_place = candidate.layout == "folder" and not (
            candidate.in_ollama or name_matters or is_remote(candidate.path)
        )
        by_name = {file.name if in_place else file.usual_name: file for file in files}
        facts: dict[str | None, object] = {
            name: _digest(model, candidate, file) for name, file in by_name.items()
        }
        settings = self._settings(by_name.get(_TOKENIZER_CONFIG), facts.get(_TOKENIZER_CONFIG))
        model_config = ""
        if settings is not None:
            facts[_TOKENIZER_CONFIG] = [i for i in settings.items() if not _is_harmless(*i)]
            # With fix_mistral_regex, transformers reads more of config.json than the class.
            chooser = "fix_mistral_regex" not in settings and self._settings(
                by_name.get(_CONFIG), facts.get(_CONFIG)
            )
            if chooser:
                model_config, facts[_CONFIG] = str(facts[_CONFIG]), _class_choice(chooser)
        path = hub_id if name_matters else "model"
        if in_place:
            path = candidate.path
            facts |= _extra_files(path) | self._bad_templates(model, candidate)
        key = _key("transformers", sorted(facts.items()), name_matters)
        return Opening(key, path, model_config, () if in_place else files)

    def _bad_templates(self, model: Splittable, candidate: Candidate) -> dict[str | None, object]:
        """Return the templates that are not UTF-8, for which transformers refuses a folder."""
        bad: dict[str | None, object] = {}
        for file in candidate.files:
            if (file.usual_name or "").endswith(".jinja"):
                digest = _digest(model, candidate, file)
                if digest not in self._is_utf8:
                    self._is_utf8[digest] = _text_of(file) is not None
                if not self._is_utf8[digest]:
                    bad[file.name] = digest
        return bad

    def _settings(self, file: SourceFile | None, digest: object) -> dict[str, Any] | None:
        """Return a config's keys, or None if the file is remote or transformers cannot parse it."""
        if file is None or is_remote(file.location):
            return None
        if str(digest) not in self._configs:
            try:
                parsed = json.loads(_text_of(file) or "")
            except (ValueError, RecursionError):
                parsed = None
            self._configs[str(digest)] = parsed if isinstance(parsed, dict) else None
        return self._configs[str(digest)]


def _text_of(file: SourceFile) -> str | None:
    try:
        with open_file(file) as stream:
            return stream.read().decode()
    except (OSError, FileChanged, ValueError):
        return None


def _is_harmless(key: str, value: object) -> bool:
    """Return whether a setting changes no id and has a value that transformers must accept."""
    match key:
        case "padding_side":
            return value in ("left", "right")
        case "model_max_length":
            return type(value) in (int, float)
        case "chat_template" | "name_or_path":
            return isinstance(value, str | None)
    return False


def _may_change_ids(file: SourceFile) -> bool:
    kind = kind_of(file.usual_name or "")
    is_read = kind in MODEL_KINDS or kind == "merges" or file.usual_name == _CONFIG
    return is_read and not file.name.startswith(ELSEWHERE)


def _class_choice(config: dict[str, Any]) -> list[object]:
    encoder = config.get("encoder")
    inner = encoder.get("model_type") if isinstance(encoder, dict) else None
    return [*map(config.get, _CHOOSES_THE_CLASS), inner]


def _extra_files(folder: str) -> dict[str | None, object]:
    """Digest the unrecognised text files, because a few classes read one, such as dict.txt."""
    try:
        with os.scandir(folder) as entries:
            return {
                entry.name: entry.path
                if entry.stat().st_size > _LARGEST_EXTRA_FILE
                else hashlib.sha256(Path(entry.path).read_bytes()).hexdigest()
                for entry in entries
                if meaning_of(entry.name).kind == "text" and entry.is_file()
            }
    except OSError:
        return {"": folder}


def _digest(model: Splittable, candidate: Candidate, file: SourceFile) -> str:
    """Return a file's digest or, if it has none, a key that no other file shares."""
    return model.digests.get(storable(file.name)) or _key(file.location, candidate.change_key.hex())


def _saved_file(model: Splittable, candidate: Candidate) -> Opening:
    file = _tokenizer_json(candidate)
    if file is None:
        raise CannotSplit("it has no tokenizer.json")
    if model.base_size is None:
        raise CannotSplit(model.why_incomplete)
    key = _key("tokenizers", _digest(model, candidate, file), model.spelling)
    if is_remote(candidate.path):
        return Opening(key, "model", copies=[file])
    return Opening(key, file.location)


def _gguf(candidate: Candidate) -> Opening:
    if is_remote(candidate.path):
        raise CannotSplit("llama.cpp needs the GGUF file on disk: download it, and give its path")
    first = candidate.files[0].location
    return Opening(_key("llama.cpp", first, candidate.change_key.hex()), first)


def _key(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()
