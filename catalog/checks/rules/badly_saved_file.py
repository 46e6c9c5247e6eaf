"""The catalog can read a file, but transformers fails on it, misreads it or ignores it.

Fires once for each file of a model folder that loading needs, and that has a misspelt name, such as
`tokenizer_config (1).json`, or needed a repair that transformers does not make, as for a trailing
comma, a comment, a byte order mark, UTF-16 or a Markdown fence. CRLF line ends, NaN and duplicate
keys are not reported. Nor are loose files, or files that AutoTokenizer does without, such as a
vocab.json beside a tokenizer.json. It is an error if transformers 5 fails, or gets other tokens or
roles, and otherwise a warning.

Why it matters: Loading stops with a parse error, or goes on with other tokens and settings than the
catalog shows.

Fix: Save the bare content as UTF-8 without a byte order mark, under the usual name. That is unsafe
for a misspelt name and for a file that is not JSON, since loading ignored or misread it until now.
"""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from catalog.checks.advice.fixes import fix_by, safe_if
from catalog.checks.rule import rule
from catalog.core.documents import File
from catalog.core.edits import SaveCleanly
from catalog.core.file_kinds import VOCABULARY_KINDS, FileKind
from catalog.core.model import Diagnostic
from catalog.core.repairs import Repair
from catalog.core.tokenizer import Tokenizer
from catalog.core.wording import evidence, joined
from catalog.loaders.classes.traits import files_of
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import Versions, named
from catalog.loaders.resolve import resolve
from catalog.sources.file_names import meaning_of

_WIDE = (Repair.UTF_16, Repair.UTF_32)
_AS_UTF_8 = "save it as UTF-8 without a byte order mark"
# What to do about each repair that transformers does not make.
_FIX_BY_REPAIR = {
    Repair.BYTE_ORDER_MARK: _AS_UTF_8,
    **dict.fromkeys(_WIDE, _AS_UTF_8),
    Repair.MARKDOWN_FENCE: "delete the ``` lines and any text outside them",
    Repair.TRAILING_NUL: "delete the NUL or Ctrl-Z bytes at the end",
    Repair.TABLE_PIPES: "delete the | at each end of each line",
    Repair.TEXT_ABOVE: "delete the text above the content",
    Repair.TEXT_BELOW: "delete the text below the JSON",
    Repair.COMMENTS: "delete the comments",
    Repair.TRAILING_COMMAS: "delete each comma that no item follows",
    Repair.NON_BREAKING_SPACES: "put plain spaces in place of the non-breaking ones",
    Repair.PYTHON_CONSTANTS: "write true, false and null for True, False and None",
    Repair.NUMBERS_AS_STRINGS: "take the quotes off the ids and sizes",
    Repair.DECIMAL_POINTS: "write the ids and sizes without a decimal point",
    Repair.FLAGS_NOT_BOOLEAN: "write each token's flags as true or false",
    Repair.INCOMPLETE_FLAGS: "write each added token as an object with no null in it",
    Repair.NULL_ADDED_TOKENS: 'write [] for the null "added_tokens"',
    Repair.NO_ADDED_TOKENS: 'add "added_tokens", even if it is []',
    Repair.BAD_SCORES: "give each entry of model.vocab one number as its score",
    Repair.MERGES_AS_OBJECT: "write [] for the {} of model.merges",
    Repair.BLANK_LINES: "delete the blank lines",
    Repair.CR: "end each line with a line feed",
    Repair.STRAY_SPACES: "leave one space on each line, between the two tokens",
}
_FORGIVEN: Mapping[FileKind, tuple[Repair, ...]] = {
    "added_tokens": (Repair.DECIMAL_POINTS,),
    "generation_config": (Repair.NUMBERS_AS_STRINGS, Repair.DECIMAL_POINTS),
}
_FILES_OF_LINES = ("vocab_txt", "merges")


@rule("error", fixable="safe", needs=())
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not model.is_folder:
        return
    for file in model.files.files:
        misspelt = _is_misspelt(model, file)
        repairs = _fatal_repairs(model, file)
        if (misspelt or repairs) and file.document:
            readers = model.loaders.opening(file)
            if _is_needed(model, file) or (
                repairs and readers and model.uses[file.name] == "spare"
            ):
                yield _fault(model, file, misspelt, repairs, readers)


def _is_misspelt(model: ModelFacts, file: File) -> bool:
    if file.name == file.usual_name:
        return False
    is_sought = model.class_ is not None and file.usual_name in files_of(model.class_)
    return is_sought or meaning_of(file.name).misspelt


def _fatal_repairs(model: ModelFacts, file: File) -> list[Repair]:
    repairs = file.document.repairs if file.document else ()
    if file.kind == "merges" and model.choice.is_python_backed:
        # Classes written in Python split each line for themselves, and more leniently.
        return [repair for repair in repairs if repair in _WIDE]
    return [
        repair
        for repair in repairs
        if repair in _FIX_BY_REPAIR and repair not in _FORGIVEN.get(file.kind, ())
        if repair != Repair.CR or file.kind in _FILES_OF_LINES
        if repair != Repair.NO_ADDED_TOKENS or model.folder.legacy
    ]


def _is_needed(model: ModelFacts, file: File) -> bool:
    if model.uses[file.name] != "loaded":
        return False
    if file.kind == "merges":
        return model.class_ is not None
    return file.kind not in VOCABULARY_KINDS or not model.custom_code


def _breaks_loading(file: File, repairs: list[Repair]) -> bool:
    """Return whether a loader that opens the file fails on it, or takes wrong tokens from it."""
    if file.kind == "chat_template" and file.usual_name.endswith(".jinja"):
        return any(repair in _WIDE for repair in repairs)
    return bool(repairs)


def _is_missed(model: ModelFacts, file: File) -> bool:
    """Return whether the folder gives another tokenizer, or none, when this file is ignored."""

    def outline(tokenizer: Tokenizer) -> tuple[object, ...]:
        roles = {(role.role, role.token, role.id) for role in tokenizer.roles if role.token}
        added = {(token.token, token.id) for token in tokenizer.listed if token.added}
        return tokenizer.loaded_class, tokenizer.vocabulary, tokenizer.merges, added, roles

    if file.kind in (*VOCABULARY_KINDS, "merges"):
        return True
    others = tuple(other for other in model.files.files if other is not file)
    return outline(resolve(replace(model.files, files=others)).tokenizer) != outline(
        model.tokenizer
    )


def _fault(
    model: ModelFacts, file: File, misspelt: bool, repairs: list[Repair], readers: Versions
) -> Diagnostic:
    sentences, fixes = [], [_FIX_BY_REPAIR[repair] for repair in repairs]
    if misspelt:
        where = " where case matters" if file.name.lower() == file.usual_name else ""
        sentences.append(f"transformers looks for {file.usual_name}, so ignores this file{where}.")
    if repairs:
        harm = "fail on it" if file.usual_name.endswith(".json") else "fail on it or misread it"
        loader = named(readers) if readers else "transformers"
        sentences.append(f"The file needs repair ({', '.join(repairs)}), and {loader} can {harm}.")
    edit = SaveCleanly(file.name, file.usual_name if misspelt else file.name)
    # A file that was ignored or misread until now may give a text other ids.
    is_read_anew = misspelt or not file.usual_name.endswith(".json")
    fixable = None if Repair.BAD_SCORES in repairs else safe_if(not is_read_anew)
    fix = fix_by(model, [edit], fixable, after=f": {joined(fixes)}" if fixes else "")
    is_broken = _breaks_loading(file, repairs) or (misspelt and _is_missed(model, file))
    return Diagnostic(
        file=file.name,
        key=None,
        message=" ".join(sentences),
        severity="error" if is_broken and 5 in readers else "warning",
        evidence=evidence(misspelt, repairs),
        **fix,
    )
