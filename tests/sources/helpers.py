import json
import os

from catalog.core.candidate import Candidate, Refusal
from catalog.sources import discover
from catalog.sources.skipping import Exclusions

MAIN = "a1" * 20
OLDER = "b2" * 20


def touch(root, *paths, content="{}"):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(content)
    return root


def found(kind, sources, exclude):
    search = discover([str(source) for source in sources], Exclusions(exclude))
    return [each for each in search if isinstance(each, kind)]


def candidates(*sources, exclude=()):
    return found(Candidate, sources, exclude)


def refusals(*sources):
    return found(Refusal, sources, ())


def names(*sources, exclude=()):
    return [candidate.name for candidate in candidates(*sources, exclude=exclude)]


def only(*sources):
    (candidate,) = candidates(*sources)
    return candidate


def usual_names(candidate):
    return {file.name: file.usual_name for file in candidate.files}


def forbid_listing(monkeypatch, folder):
    """Permissions would not stop a test run as root."""
    scandir = os.scandir

    def guarded(path):
        if path == str(folder):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)


def cache_snapshot(cache, hub_id, paths, commit=MAIN, ref="main", content="{}"):
    repository = cache / f"models--{hub_id.replace('/', '--')}"
    snapshot = repository / "snapshots" / commit
    for path in paths:
        blob = f"blobs/{commit[:4]}{path.encode().hex()}"
        touch(repository, blob, content=content)
        link = snapshot / path
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(os.path.relpath(repository / blob, link.parent))
    if ref:
        touch(repository, f"refs/{ref}", content=commit)
    return snapshot


def ollama_model(store, manifest, digest="c" * 64):
    layers = [
        {"mediaType": "application/vnd.ollama.image.template", "digest": f"sha256:{'0' * 64}"},
        {"mediaType": "application/vnd.ollama.image.model", "digest": f"sha256:{digest}"},
    ]
    touch(store, f"manifests/{manifest}", content=json.dumps({"layers": layers}))
    touch(store, f"blobs/sha256-{digest}", content="GGUF")
    return store / "manifests" / manifest
