"""A model folder lacks the vocabulary or the merges that its class needs.

Fires when the tokenizer's class is known and the folder has no vocabulary, or has a vocab.json
without the merges.txt that the class reads. It is a warning where only version 4 of transformers
lacks a file. It does not fire for loose files, custom code, an adapter, a class that needs no file,
such as ByT5's, or a file that is only not downloaded. A vocabulary that is there but broken is left
to `lfs-pointer` and `unreadable-file`.

Why it matters: Version 4 of transformers cannot load the folder. Version 5 fails too, or silently
builds a tokenizer that has only the special tokens.

Fix: Copy the missing files from the base model, or save the tokenizer again.
"""

from collections.abc import Iterator, Sequence

from catalog.checks.advice.obstacles import Loaders, Obstacle
from catalog.checks.rule import rule
from catalog.core.documents import Tiktoken
from catalog.core.file_kinds import VOCABULARY_KINDS
from catalog.core.model import Diagnostic
from catalog.core.wording import joined, shown
from catalog.loaders.classes import TokenizerClass, traits
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import NEITHER, V4, V5, Versions

_WHOLE = "tokenizer.json"
_MERGES = "merges.txt"
_KINDS = frozenset({"tokenizer_json", "merges", *VOCABULARY_KINDS})


@rule("error", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    class_, loaders = model.class_, Loaders(model)
    if class_ is None and model.choice.name is None and model.tokenizer.vocabulary_source is None:
        class_ = loaders.classes.get(5)
    if class_ is None or not (missing := _missing(model, class_)):
        yield from loaders.diagnostics(_of_each_version(model, loaders))
        return
    if _is_excused(model, missing):
        return
    names = " and ".join(missing)
    if class_.backend == "python" or _WHOLE in missing:
        lacks, fix = f"lacks {names}", f"add {names}"
    else:
        lacks, fix = f"has neither {_WHOLE} nor {names}", f"add {_WHOLE}, or else {names}"
    yield Diagnostic(
        file=missing[0],
        key=None,
        message=(
            f"The folder has no whole vocabulary: it {lacks}. Loading fails in transformers 4, "
            "and in version 5 it fails or gives an empty tokenizer."
        ),
        fix=fix,
        hides="files",
    )


def _missing(model: ModelFacts, class_: TokenizerClass) -> list[str]:
    """The class's own files that the folder lacks, if nothing in it takes their place."""
    needs_merges = class_.reads == "vocab.json" and class_.algorithm == "BPE"
    found = model.tokenizer.vocabulary_source is not None
    if class_.own_file is None or (found and not needs_merges):
        return []
    if found and model.written.base_kind != "vocab_json":
        return []
    present = {file.usual_name for file in model.files.files}
    needed = [class_.own_file, _MERGES] if needs_merges else [class_.own_file]
    return [name for name in needed if name not in present]


def _of_each_version(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    """There is a vocabulary, but not in the files that some version's class reads."""
    present = {file.usual_name for file in model.files.files}
    lacking: dict[tuple[str, tuple[str, ...]], Versions] = {}
    # If nothing names a class, version 4 does not get as far as the files.
    for version in loaders.of_own_files if model.choice.name else ():
        class_ = loaders.classes[version]
        needed = (
            [_WHOLE] if version == 4 and traits.ONLY_FAST_IN_4(class_) else traits.files_of(class_)
        )
        missing = tuple(name for name in needed if name not in present)
        if missing and not _has_stand_in(loaders, version) and not _is_excused(model, missing):
            name = "PreTrainedTokenizerFast" if class_.backend == "generic" else class_.name
            lacking[name, missing] = lacking.get((name, missing), NEITHER) | {version}
    for (name, missing), versions in lacking.items():
        names, fix = joined(missing), f"add {joined(missing)}"
        if versions == V4 and (key := loaders.converting_key):
            cause = f"{key} makes {name} pass over {_WHOLE}, and the folder has no other vocabulary"
            cause += f" ({names})" if missing != (_WHOLE,) else ""
            fix = f'remove "{key}" from {model.settings_file}'
        elif versions == V5 and (replaced := model.choice.name) not in (name, f"{name}Fast"):
            cause = f"{name} takes the place of {shown(replaced or '')}, and needs {names}"
        else:
            cause = f"{name} needs {names} for its vocabulary, which the folder lacks"
        yield Obstacle(versions, missing[0], None, cause, fix, "load the tokenizer")
    if loaders.where(lambda c: c.backend == "generic") >= V4 and loaders.converting_key:
        file = model.settings_file
        cause = "from_slow asks to convert a slow class, and the generic class has none"
        yield Obstacle(V4, file, "from_slow", cause, f'remove "from_slow" from {file}')


def _has_stand_in(loaders: Loaders, version: int) -> bool:
    """Whether the version converts some other file in place of the class's own."""
    model, class_ = loaders.model, loaders.classes[version]
    if version == 5:
        return any(map(loaders.converts, model.files.files))
    return (
        class_.backend == "generic" and model.folder.find(Tiktoken, "tokenizer.model") is not None
    )


def _is_excused(model: ModelFacts, missing: Sequence[str]) -> bool:
    if not model.is_folder or model.custom_code or model.is_adapter:
        return True
    # An unfamiliar class is unknown-tokenizer-class's to report.
    if model.tokenizer.tokenizer_class and not model.choice.named:
        return True
    if not model.files.not_downloaded.isdisjoint((_WHOLE, "tokenizer.model", *missing)):
        return True
    if model.cannot_see("tokenizer_config") or model.cannot_see("adapter_config"):
        return True
    return any(file.problem and file.kind in _KINDS for file in model.files.files)
