"""Writes a model's changes so that a kill or a full disk at any point loses nothing.

The originals, the new files and a plan are first written to a folder of their own. Renaming that
to `pending` commits them. From there on only renames are left, which the next run can finish.
"""

import hashlib
import os
import shutil
import stat
import sys
import time
import uuid
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import count

import msgspec

from catalog.checks.fix import CannotFix
from catalog.checks.fix.draft import FileChange
from catalog.checks.fix.ownership import refuse_read_only
from catalog.core.file_kinds import holds_tensors
from catalog.sources.file_names import meaning_of
from catalog.sources.opening import read_small_file
from catalog.sources.real_paths import is_link
from catalog.sources.skipping import ORIGINALS_FOLDER

_PENDING = "pending"
_STAGING = "staging-"
_PLAN = "plan"
# With these endings, no program that looks for a model's files by name finds them.
_ORIGINAL, _NEW = ".orig", ".new"


class _Step(msgspec.Struct, frozen=True):
    """The change to one file. Names are relative, since the folder may move before the next run."""

    name: bytes
    new_name: bytes
    digest: str | None

    def paths(self, folder: str) -> tuple[str, str]:
        old, new = (os.path.join(folder, os.fsdecode(n)) for n in (self.name, self.new_name))
        return os.path.normpath(old), os.path.normpath(new)

    def copy_in(self, store: str, ending: str) -> str:
        parts = [part for part in os.fsdecode(self.name).split(os.sep) if part != os.pardir]
        return os.path.join(store, *parts) + ending


def write(folder: str, changes: Sequence[FileChange]) -> str:
    """Write the changes, and return the folder of the originals. Raises OSError or CannotFix."""
    store = os.path.join(folder, ORIGINALS_FOLDER)
    steps = [_step(folder, change) for change in changes]
    for path in (store, *(change.path for change in changes)):
        _require_writable(path, folder)
    if is_link(store):
        raise CannotFix(f"{ORIGINALS_FOLDER}, where the originals would be kept, is a link")
    staging = os.path.join(store, _STAGING + uuid.uuid4().hex)
    try:
        os.makedirs(staging)
        _hide_from_git(store)
        for step, change in zip(steps, changes, strict=True):
            like = None if change.before is None else os.stat(change.path)
            if change.before is not None:
                _save(step.copy_in(staging, _ORIGINAL), change.before, like)
            _save(step.copy_in(staging, _NEW), change.after, like)
        _save(os.path.join(staging, _PLAN), msgspec.json.encode(steps))
        _require_unchanged(folder, steps, staging)
        os.rename(staging, os.path.join(store, _PENDING))
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return _apply_steps(folder, steps)


def is_unfinished(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ORIGINALS_FOLDER, _PENDING))


def finish(folder: str, own_files: Collection[str]) -> str | None:
    """Complete a write that was cut short, and return the folder that holds its originals."""
    store = os.path.join(folder, ORIGINALS_FOLDER)
    if is_link(store) or not os.path.isdir(store):
        return None
    _discard_staged(store)
    if not is_unfinished(folder):
        return None
    pending = os.path.join(store, _PENDING)
    try:
        plan = read_small_file(os.path.join(pending, _PLAN))
        steps = msgspec.json.decode(plan, type=list[_Step])
        _require_own(folder, steps, own_files)
        _require_unchanged(folder, steps, pending)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError, CannotFix):
        # The plan no longer fits the files, so it is dropped and they are fixed as they are now.
        _archive_pending(store)
        return None
    for step in steps:
        refuse_read_only(step.paths(folder)[0])
    return _apply_steps(folder, steps)


def _step(folder: str, change: FileChange) -> _Step:
    old, new = (os.fsencode(os.path.relpath(p, folder)) for p in (change.path, change.new_path))
    return _Step(
        old, new, None if change.before is None else hashlib.sha256(change.before).hexdigest()
    )


def _require_writable(path: str, folder: str) -> None:
    """Refuse now what would otherwise fail after the first file was replaced."""
    parent = os.path.dirname(path)
    refuse_read_only(path)
    if os.stat(parent).st_dev != os.stat(folder).st_dev:
        raise CannotFix(f"{parent} is on another file system. Fix a copy that is all on one")


def _require_own(folder: str, steps: Sequence[_Step], own_files: Collection[str]) -> None:
    """Refuse a plan that names files outside a model, since it may have come with a download."""

    def may_change(path: str) -> bool:
        parent, name = os.path.split(path)
        # The plan may be that of another model in the same folder.
        is_ours = path in own_files or (parent == folder and meaning_of(name).kind != "other")
        return is_ours and not holds_tensors(meaning_of(name).usual_name)

    pending = os.path.join(folder, ORIGINALS_FOLDER, _PENDING)
    for step in steps:
        staged = step.copy_in(pending, _NEW)
        if not all(map(may_change, step.paths(folder))) or os.path.realpath(staged) != staged:
            raise CannotFix("the record of an interrupted fix belongs to another model")


def _require_unchanged(folder: str, steps: Sequence[_Step], store: str) -> None:
    for step in steps:
        path, new_path = step.paths(folder)
        if os.path.exists(step.copy_in(store, _NEW)) and _digest(path) != step.digest:
            raise CannotFix(f"{os.fsdecode(step.name)} changed since it was read. Run again")
        both_exist = new_path != path and os.path.lexists(path) and os.path.lexists(new_path)
        # Where case does not matter, a file is there under both spellings.
        if both_exist and os.path.basename(new_path) in os.listdir(os.path.dirname(path)):
            raise CannotFix(f"{os.fsdecode(step.new_name)} exists already")


def _digest(path: str) -> str | None:
    if not os.path.lexists(path):
        return None
    if not stat.S_ISREG(os.lstat(path).st_mode):
        return "no regular file"
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _hide_from_git(store: str) -> None:
    path = os.path.join(store, ".gitignore")
    if os.path.lexists(path) and not os.lstat(path).st_size:
        os.remove(path)
    with suppress(FileExistsError):
        _save(path, b"*\n")


def _save(path: str, data: bytes, like: os.stat_result | None = None) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "xb") as stream:
        if like:
            if sys.platform != "win32":
                with suppress(PermissionError):
                    os.chown(path, -1, like.st_gid)
                    os.chown(path, like.st_uid, -1)
            os.chmod(path, stat.S_IMODE(like.st_mode))
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def _apply_steps(folder: str, steps: Sequence[_Step]) -> str:
    store = os.path.join(folder, ORIGINALS_FOLDER)
    for step in steps:
        path, new_path = step.paths(folder)
        staged = step.copy_in(os.path.join(store, _PENDING), _NEW)
        if os.path.exists(staged):
            os.replace(staged, path)
        if new_path != path and os.path.lexists(path):
            os.rename(path, new_path)
    return _archive_pending(store)


def _archive_pending(store: str) -> str:
    now = time.strftime("%Y%m%d-%H%M%S")
    paths = (os.path.join(store, f"{now}-{n}" if n > 1 else now) for n in count(1))
    kept = next(path for path in paths if not os.path.lexists(path))
    os.rename(os.path.join(store, _PENDING), kept)
    if not is_link(kept):
        with suppress(OSError):
            os.remove(os.path.join(kept, _PLAN))
    return kept


def _discard_staged(store: str) -> None:
    for name in os.listdir(store):
        if name.startswith(_STAGING):
            # Rename it first, so that a run which is still alive cannot commit a half-deleted
            # folder.
            discarded = os.path.join(store, _STAGING + uuid.uuid4().hex)
            with suppress(OSError):
                os.rename(os.path.join(store, name), discarded)
                shutil.rmtree(discarded)
