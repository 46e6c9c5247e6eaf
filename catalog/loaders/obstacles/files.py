"""Finds the files that a version of transformers needs, and that are missing or unreadable."""

from collections.abc import Iterator, Sequence

from catalog.core.documents import Tiktoken
from catalog.core.file_kinds import VOCABULARY_KINDS
from catalog.core.wording import joined, shown
from catalog.loaders.classes import traits
from catalog.loaders.classes.table import GENERIC, GENERIC_IN_BOTH
from catalog.loaders.classes.tokenizer_class import TokenizerClass
from catalog.loaders.facts import ModelFacts
from catalog.loaders.files import is_converted_by_5
from catalog.loaders.loader import BOTH, NEITHER, V4, V5, Loaders, Obstacle, Versions

_WHOLE = "tokenizer.json"


_MERGES = "merges.txt"


_KINDS = frozenset({"tokenizer_json", "merges", *VOCABULARY_KINDS})


def unreadable_files(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    for file in model.files.files:
        if file.problem:
            yield Obstacle(loaders.opening(file), file.name, None, file.problem)


def missing_for_both(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    """Yield the obstacle of a folder that has no whole vocabulary in any form."""
    class_, missing = _expected_class(model), _missing(model)
    if class_ is None or not missing or _is_excused(model, missing):
        return
    names = " and ".join(missing)
    if class_.backend == "python" or _WHOLE in missing:
        lacks, advice = f"lacks {names}", f"add {names}"
    else:
        lacks, advice = f"has neither {_WHOLE} nor {names}", f"add {_WHOLE}, or else {names}"
    yield Obstacle(
        BOTH,
        missing[0],
        None,
        (f"The vocabulary is missing or incomplete: the folder {lacks}"),
        advice,
    )


def has_file_to_convert(model: ModelFacts) -> bool:
    """Return whether version 5 converts some other file in place of its class's own."""
    v5 = model.loaders.v5
    return any(is_converted_by_5(file, v5.class_, v5.source) for file in model.files.files)


def _expected_class(model: ModelFacts) -> TokenizerClass | None:
    has_no_hint = model.choice.name is None and model.tokenizer.vocabulary_source is None
    return model.class_ or (GENERIC if has_no_hint and model.loaders.by_version else None)


def _missing(model: ModelFacts) -> list[str]:
    """Return the class's own files that the folder lacks, if nothing in it takes their place."""
    if (class_ := _expected_class(model)) is None:
        return []
    needs_merges = class_.reads == "vocab.json" and class_.algorithm == "BPE"
    found = model.tokenizer.vocabulary_source is not None
    if class_.own_file is None or (found and not needs_merges):
        return []
    if found and model.written.base_kind != "vocab_json":
        return []
    present = {file.usual_name for file in model.files.files}
    needed = [class_.own_file, _MERGES] if needs_merges else [class_.own_file]
    return [name for name in needed if name not in present]


def missing_for_a_version(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    """Yield the files that one version's class lacks, although the folder has a vocabulary."""
    if _missing(model):
        return
    present = {file.usual_name for file in model.files.files}
    lacking: dict[tuple[str, tuple[str, ...]], Versions] = {}
    # If nothing names a class, version 4 does not get as far as the files.
    for version in loaders.using_own_files if model.choice.name else ():
        class_ = loaders.by_version[version].class_
        needed = (
            [_WHOLE] if version == 4 and traits.ONLY_FAST_IN_4(class_) else traits.files_of(class_)
        )
        missing = tuple(name for name in needed if name not in present)
        if missing and not _has_stand_in(model, version) and not _is_excused(model, missing):
            name = GENERIC_IN_BOTH if class_.backend == "generic" else class_.name
            lacking[name, missing] = lacking.get((name, missing), NEITHER) | {version}
    for (name, missing), versions in lacking.items():
        names, advice = joined(missing), f"add {joined(missing)}"
        if versions == V4 and (key := loaders.v4.converting_key):
            reason = f"{key} makes {name} ignore {_WHOLE}, and the folder has no other vocabulary"
            reason += f" ({names})" if missing != (_WHOLE,) else ""
            advice = f'remove "{key}" from {model.settings_file}'
        elif versions == V5 and (replaced := model.choice.name) not in (name, f"{name}Fast"):
            reason = (
                f"{name} is used instead of {shown(replaced or '')} and needs {names}, which the "
                "folder lacks"
            )
        else:
            reason = f"{name} needs {names} for its vocabulary, which the folder lacks"
        # Version 5 may load, and then has only the special tokens.
        prevents = "load the tokenizer" if versions == V4 else "load a working tokenizer"
        yield Obstacle(versions, missing[0], None, reason, advice, prevents)
    if loaders.with_class(lambda c: c.backend == "generic") >= V4 and loaders.v4.converting_key:
        file = model.settings_file
        reason = "from_slow asks to convert a slow class, and the generic class has none"
        yield Obstacle(V4, file, "from_slow", reason, f'remove "from_slow" from {file}')


def _is_excused(model: ModelFacts, missing: Sequence[str]) -> bool:
    if not model.is_folder or model.custom_code or model.is_adapter:
        return True
    # Nothing tells which files an unfamiliar class needs.
    if model.tokenizer.tokenizer_class and not model.choice.named:
        return True
    if not model.files.not_downloaded.isdisjoint((_WHOLE, "tokenizer.model", *missing)):
        return True
    if model.folder.cannot_see("tokenizer_config") or model.folder.cannot_see("adapter_config"):
        return True
    return any(file.problem and file.kind in _KINDS for file in model.files.files)


def _has_stand_in(model: ModelFacts, version: int) -> bool:
    if version == 5:
        return has_file_to_convert(model)
    has_ranks = model.folder.find(Tiktoken, "tokenizer.model") is not None
    return has_ranks and model.loaders.v4.class_.backend == "generic"
