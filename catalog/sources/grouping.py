"""Groups a folder's files into models, by their names alone."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from catalog.core.file_kinds import PARAMS, TEMPLATE_FOLDER, USUAL_NAMES, makes_a_model
from catalog.sources.file_names import NameMeaning, meaning_of, split_prefix
from catalog.sources.siblings import CONFIGS, FilesIn, sibling_files

_GGUF_PART = re.compile(r"(.+)-\d{5}-of-(\d{5})\.gguf", re.IGNORECASE | re.DOTALL)
# A store repeats a few short listings many times. Long ones are not worth their memory.
_LONGEST_REMEMBERED_LISTING = 200
_CTRANSLATE2_WEIGHTS = "model.bin"


class GroupedFile(NamedTuple):
    name: str
    usual_name: str | None


class FileGroup(NamedTuple):
    layout: Literal["folder", "loose", "gguf"]
    stem: str
    """What the model is called within its folder; empty for the folder's own model."""
    members: tuple[GroupedFile, ...]
    """Unless the model is the folder, the first of these identifies it."""
    may_have_siblings: bool = False
    """Whether it is a folder without a model's config, which another folder may then hold."""

    @property
    def entry(self) -> str:
        """The file that identifies the model; empty if the folder does."""
        return "" if self.layout == "folder" else self.members[0].name


def group_files(names: tuple[str, ...]) -> tuple[FileGroup, ...]:
    """Return the models that a folder's files may make: its own first, then the others by name."""
    if len(names) > _LONGEST_REMEMBERED_LISTING:
        return _group_files(names)
    return _group_files_remembered(names)


def group_repository(paths: Iterable[str]) -> Iterator[tuple[str, FileGroup]]:
    """Yield the models among a repository's files, each with its subfolder. Skip loose files."""
    listings: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        folder, _, name = path.rpartition("/")
        parent, _, last = folder.rpartition("/")
        if last == TEMPLATE_FOLDER:
            folder, name = parent, f"{last}/{name}"
        listings[folder].append(name)

    def files_in(folder: str, relative: str) -> list[str]:
        return listings.get(path_from(folder, relative), [])

    for folder in sorted(listings):
        for group in group_files(tuple(listings[folder])):
            if group.layout != "loose":
                name = posixpath.basename(folder)
                siblings = sibling_members(group, name, partial(files_in, folder))
                yield folder, group._replace(members=(*group.members, *siblings))


def path_from(folder: str, relative: str) -> str:
    """Resolve a path such as `../model` from a folder of a repository, whose root is empty."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def sibling_members(group: FileGroup, folder_name: str, files_in: FilesIn) -> list[GroupedFile]:
    """Return the model's config and weights, if its layout keeps them in another folder."""
    if not group.may_have_siblings:
        return []
    relatives = sibling_files(
        folder_name, [member.usual_name for member in group.members], files_in
    )
    return [GroupedFile(relative, posixpath.basename(relative)) for relative in relatives]


def loose_file(name: str) -> FileGroup:
    return FileGroup("loose", os.path.splitext(name)[0], (GroupedFile(name, None),))


def _group_files(listing: tuple[str, ...]) -> tuple[FileGroup, ...]:
    files = {name: meaning_of(name) for name in sorted(listing)}
    others = [*_gguf_groups(files), *_prefix_groups(files)]
    _remove(files, (member for group in others for member in group.members))
    own = _folder_members({name: files[name] for name in files if _may_belong(name, files)})
    # Any program may write a `vocabulary.txt`. Without these weights, it is also tried as loose.
    doubtful = [] if _CTRANSLATE2_WEIGHTS in files else [n for n in files if _is_plain_list(n)]
    _remove(files, (member for member in own if member.name not in doubtful))
    others += [loose_file(name) for name in files if files[name].kind in ("tokenizer", "text")]
    others.sort(key=lambda group: group.entry)
    lacks_config = not any(member.usual_name in CONFIGS for member in own)
    return (FileGroup("folder", "", own, lacks_config), *others) if own else tuple(others)


_group_files_remembered = lru_cache(maxsize=2048)(_group_files)


def _remove(files: dict[str, NameMeaning], members: Iterable[GroupedFile]) -> None:
    for member in members:
        del files[member.name]


def _is_plain_list(name: str) -> bool:
    return name.lower() in ("vocabulary.json", "vocabulary.txt")


def _may_belong(name: str, files: dict[str, NameMeaning]) -> bool:
    """Whether a file may be the folder's. A generic name needs the rest of its layout beside it."""
    if files[name].usual_name == PARAMS:
        return "config.json" not in files
    return not _is_plain_list(name) or _CTRANSLATE2_WEIGHTS in files or "config.json" in files


def _folder_members(files: dict[str, NameMeaning]) -> tuple[GroupedFile, ...]:
    spellings = defaultdict(list)
    for name, meaning in files.items():
        if meaning.usual_name:
            spellings[meaning.usual_name].append(name)
    members = tuple(
        GroupedFile(name, usual_name)
        for usual_name, names in spellings.items()
        for name in names
        if len(names) == 1 or not files[name].misspelt
    )
    is_model = any(files[member.name].kind == "tokenizer" for member in members)
    return members if is_model else ()


def _gguf_groups(files: dict[str, NameMeaning]) -> Iterator[FileGroup]:
    parts = defaultdict(list)
    for name, meaning in files.items():
        if meaning.kind == "gguf":
            split = _GGUF_PART.fullmatch(name)
            # A file that is not split shares its key with no other, whatever their stems.
            key = split.groups() if split else (os.path.splitext(name)[0], name)
            parts[key].append(GroupedFile(name, meaning.usual_name))
    for (stem, _), members in parts.items():
        yield FileGroup("gguf", stem, tuple(members))


def _prefix_groups(files: dict[str, NameMeaning]) -> Iterator[FileGroup]:
    by_prefix: dict[str, dict[str, str]] = defaultdict(dict)
    for name, meaning in files.items():
        if (split := split_prefix(name)) and meaning.usual_name not in USUAL_NAMES:
            prefix, usual_name = split
            by_prefix[prefix].setdefault(usual_name, name)
    for prefix, found in by_prefix.items():
        if len(found) > 1 and any(map(makes_a_model, found)):
            members = (GroupedFile(found[usual], usual) for usual in USUAL_NAMES if usual in found)
            yield FileGroup("loose", prefix, tuple(members))
