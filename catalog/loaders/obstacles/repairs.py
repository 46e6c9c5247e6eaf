"""Finds the files that the catalog could repair and transformers cannot."""

from collections.abc import Iterator, Mapping

from catalog.core.documents import File
from catalog.core.file_kinds import FileKind
from catalog.core.repairs import Repair
from catalog.core.wording import joined
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import Loaders, Obstacle

_WIDE = (Repair.UTF_16, Repair.UTF_32)
_AS_UTF_8 = "save it as UTF-8 without a byte order mark"
# What to do about each repair that transformers does not make.
ADVICE_BY_REPAIR = {
    Repair.BYTE_ORDER_MARK: _AS_UTF_8,
    **dict.fromkeys(_WIDE, _AS_UTF_8),
    Repair.MARKDOWN_FENCE: "delete the ``` lines and any text outside them",
    Repair.TRAILING_NUL: "delete the NUL or Ctrl-Z bytes at the end",
    Repair.TABLE_PIPES: "delete the | at each end of each line",
    Repair.TEXT_ABOVE: "delete the text above the content",
    Repair.TEXT_BELOW: "delete the text below the JSON",
    Repair.COMMENTS: "delete the comments",
    Repair.TRAILING_COMMAS: "delete the trailing commas",
    Repair.NON_BREAKING_SPACES: "put plain spaces in place of the non-breaking ones",
    Repair.PYTHON_CONSTANTS: "write true, false and null for True, False and None",
    Repair.NUMBERS_AS_STRINGS: "take the quotes off the ids and sizes",
    Repair.DECIMAL_POINTS: "write the ids and sizes without a decimal point",
    Repair.FLAGS_NOT_BOOLEAN: "write each token's flags as true or false",
    Repair.INCOMPLETE_FLAGS: "write each added token as an object with no null in it",
    Repair.NULL_ADDED_TOKENS: 'write [] for the null "added_tokens"',
    Repair.NO_ADDED_TOKENS: 'add "added_tokens", even if it is []',
    Repair.BAD_SCORES: "give each entry of model.vocab one number as its score",
    Repair.MERGES_AS_OBJECT: "change model.merges from {} to []",
    Repair.BLANK_LINES: "delete the blank lines",
    Repair.CR: "end each line with a line feed",
    Repair.STRAY_SPACES: "leave one space on each line, between the two tokens",
}
_FORGIVEN: Mapping[FileKind, tuple[Repair, ...]] = {
    "added_tokens": (Repair.DECIMAL_POINTS,),
    "generation_config": (Repair.NUMBERS_AS_STRINGS, Repair.DECIMAL_POINTS),
}
_FILES_OF_LINES = ("vocab_txt", "merges")


def badly_saved_files(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    for file in model.files.files:
        if breaks_loading(file, repairs := unmade_repairs(model, file)):
            yield Obstacle(loaders.opening(file), file.name, None, joined(repairs))


def unmade_repairs(model: ModelFacts, file: File) -> list[Repair]:
    """Return the repairs that a file needed and that transformers does not make."""
    repairs = file.document.repairs if file.document else ()
    if file.kind == "merges" and model.choice.is_python_backed:
        # Classes written in Python split each line for themselves, and more leniently.
        return [repair for repair in repairs if repair in _WIDE]
    return [
        repair
        for repair in repairs
        if repair in ADVICE_BY_REPAIR and repair not in _FORGIVEN.get(file.kind, ())
        if repair != Repair.CR or file.kind in _FILES_OF_LINES
        if repair != Repair.NO_ADDED_TOKENS or model.folder.legacy
    ]


def breaks_loading(file: File, repairs: list[Repair]) -> bool:
    """Return whether a loader that opens the file fails on it, or takes wrong tokens from it."""
    if file.kind == "chat_template" and file.usual_name.endswith(".jinja"):
        return any(repair in _WIDE for repair in repairs)
    return bool(repairs)
