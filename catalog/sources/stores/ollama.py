"""Ollama's store: `manifests/<host>/<namespace>/<model>/<tag>` names files in `blobs/`."""

import os
import posixpath
import re
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from catalog.core.candidate import Candidate, Refusal
from catalog.core.tensors import may_be_token_table
from catalog.sources.file_names import is_junk
from catalog.sources.folders import is_within, refusal, stat_files
from catalog.sources.grouping import GroupedFile, group_repository, path_from
from catalog.sources.opening import read_small_file

_DEFAULT_HOST = "registry.ollama.ai"
_DEFAULT_NAMESPACE = "library"
_SERVICE_ROOT = "/usr/share/ollama/.ollama/models"
_MODEL_LAYER = "application/vnd.ollama.image.model"
_JSON_LAYER = "application/vnd.ollama.image.json"
_TENSOR_LAYER = "application/vnd.ollama.image.tensor"
_DIGEST = re.compile(r"sha256[:-]([0-9a-fA-F]{64})")


class _Layer(msgspec.Struct, rename="camel"):
    media_type: str = ""
    digest: str = ""
    name: str = ""

    @property
    def blob(self) -> str | None:
        digest = _DIGEST.fullmatch(self.digest)
        return f"sha256-{digest[1]}" if digest else None

    @property
    def file_name(self) -> str | None:
        """The name that this layer would have in a folder, if it is worth reading."""
        if self.media_type == _TENSOR_LAYER and may_be_token_table(posixpath.basename(self.name)):
            return f"{self.name}.safetensors"
        return self.name if self.media_type == _JSON_LAYER else None


class _Manifest(msgspec.Struct):
    layers: list[_Layer] | None


def ollama_root() -> str:
    """Return `OLLAMA_MODELS`, else the user's store, or the Linux service's if only that exists."""
    if chosen := os.environ.get("OLLAMA_MODELS"):
        return os.path.expanduser(chosen)
    own = os.path.expanduser(os.path.join("~", ".ollama", "models"))
    return _SERVICE_ROOT if not os.path.isdir(own) and os.path.isdir(_SERVICE_ROOT) else own


def is_part_of_store(folder: str) -> bool:
    """Whether a folder is a store's `manifests` or `blobs`. Their neighbours are not part of it."""
    store, name = os.path.split(folder)
    if name not in ("manifests", "blobs") or not os.path.isdir(os.path.join(store, "manifests")):
        return False
    if os.path.isdir(os.path.join(store, "manifests", _DEFAULT_HOST)):
        return True
    try:
        return any(map(_DIGEST.match, os.listdir(os.path.join(store, "blobs"))))
    except OSError:
        return False


def may_be_manifest(path: str) -> bool:
    """Whether a path could be a manifest's. The file need not exist any more."""
    return f"{os.sep}manifests{os.sep}" in path


def stored_models(store: str, within: str) -> Iterator[Candidate | Refusal]:
    """Yield the models whose manifest or blob is at or below a path in the store."""
    errors: list[OSError] = []
    for manifest, name in _manifests(store, errors):
        found = _model(store, manifest, name)
        blobs = [file.location for file in found.files] if isinstance(found, Candidate) else []
        if any(is_within(path, within) for path in (manifest, *blobs)):
            yield found
    yield from (refusal(error.filename, error) for error in errors)


def _manifests(store: str, errors: list[OSError]) -> Iterator[tuple[str, str]]:
    """Yield each manifest's path, and the name that `ollama list` gives it."""
    root = os.path.join(store, "manifests")
    for folder, subfolders, tags in os.walk(root, onerror=errors.append):
        subfolders.sort()
        parts = os.path.relpath(folder, root).split(os.sep)
        if len(parts) < 3:
            continue
        subfolders.clear()
        if parts[0] == _DEFAULT_HOST:
            parts = parts[2:] if parts[1] == _DEFAULT_NAMESPACE else parts[1:]
        for tag in sorted(tags):
            if not (tag.startswith(".") or is_junk(tag)):
                yield os.path.join(folder, tag), f"{'/'.join(parts)}:{tag}"


def _model(store: str, manifest: str, name: str) -> Candidate | Refusal:
    try:
        layers = msgspec.json.decode(read_small_file(manifest), type=_Manifest).layers or []
    except OSError as error:
        return refusal(manifest, error)
    except (ValueError, RecursionError) as error:
        return Refusal(manifest, f"not an Ollama manifest: {error}")
    blobs = [blob for x in layers if x.media_type == _MODEL_LAYER and (blob := x.blob)]
    if not blobs:
        return _safetensors_model(store, manifest, name, layers)
    members = [GroupedFile(blob, f"{blob}.gguf") for blob in blobs]
    files, change_key = stat_files(os.path.join(store, "blobs"), members)
    return Candidate(manifest, manifest, name, "gguf", files, change_key)


def _safetensors_model(
    store: str, manifest: str, name: str, layers: list[_Layer]
) -> Candidate | Refusal:
    """Build the candidate of an imported folder, in which each JSON file and tensor is a layer."""
    blobs = {path: blob for x in layers if (path := x.file_name) and (blob := x.blob)}
    # An image model has its tokenizer in a subfolder. A draft model's tokenizer is skipped.
    for folder, group in group_repository(blobs):
        paths = [path_from(folder, member.name) for member in group.members]
        if folder == "draft" or group.layout != "folder" or not blobs.keys() >= set(paths):
            continue
        stored = [
            GroupedFile(blobs[path], member.usual_name)
            for path, member in zip(paths, group.members, strict=True)
        ]
        found, change_key = stat_files(os.path.join(store, "blobs"), stored, "\0".join(paths))
        files = tuple(
            replace(file, name=member.name)
            for file, member in zip(found, group.members, strict=True)
        )
        return Candidate(manifest, manifest, name, "folder", files, change_key, in_ollama=True)
    return Refusal(manifest, f"{name} has no GGUF file in this store, and no tokenizer file")
