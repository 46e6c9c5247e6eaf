"""Why the files prove no answer. Reasons are short and few, because reports group by them."""

from catalog.core.documents import VocabJson
from catalog.core.file_kinds import VOCABULARY_KINDS
from catalog.loaders.classes.choice import Choice
from catalog.loaders.folder import Folder
from catalog.loaders.numbering import Numbering
from catalog.loaders.roles.naming import Names
from catalog.loaders.vocabulary import BaseVocabulary

_CUSTOM_CODE = "the tokenizer is custom code"
_SPECIALS_IN_CODE = "the special tokens are in Meta's code, and in no file"
_NO_CLASS = "no file names the tokenizer's class"


def why_incomplete(
    folder: Folder, choice: Choice, names: Names, numbering: Numbering
) -> str | None:
    """Return why the model may have tokens that we do not know."""
    base = numbering.base
    if base is None:
        return _why_no_vocabulary(folder, choice)
    if numbering.has_unfilled_gaps:
        return "loading fills the gaps between the added ids with too many placeholders to list"
    if base.has_no_class and folder.is_native:
        return _SPECIALS_IN_CODE if base.needs_class else None
    if base.loader is None and (cause := _why_unloadable_is_incomplete(folder, choice, base)):
        return cause
    if base.loader is None and not numbering.listed.keys() >= set(names.texts()):
        return "the vocabulary lacks a special token, and transformers cannot load it to add that"
    if folder.tokenizer_json:
        return None
    if folder.config is None and (cause := folder.why_unread("tokenizer_config.json")):
        return cause
    return folder.why_unread("added_tokens.json") if folder.legacy else None


def _why_unloadable_is_incomplete(
    folder: Folder, choice: Choice, base: BaseVocabulary
) -> str | None:
    if choice.custom:
        return _CUSTOM_CODE
    # `added_tokens_decoder` repeats the added tokens of tokenizer.json, so it can stand in.
    is_replaced = not folder.legacy and not base.needs_class
    if not (folder.tokenizer_json or is_replaced) and (
        cause := folder.why_unread("tokenizer.json")
    ):
        return cause
    return _NO_CLASS if choice.v5 is None and base.needs_class else None


def _why_no_vocabulary(folder: Folder, choice: Choice) -> str:
    class_ = choice.v5
    if class_ and class_.reads == "unread":
        return f"the catalog cannot read the vocabulary of {class_.name}"
    nested = folder.find(VocabJson)
    if nested and nested.document.by_language:
        return "vocab.json has several languages, and target_lang picks none"
    others = [file.usual_name for file in folder.files.files if file.kind in VOCABULARY_KINDS]
    unread = folder.why_unread("tokenizer.json") or folder.why_unread(*others)
    return unread or "the vocabulary is missing"


def why_unnamed(
    role: str, folder: Folder, choice: Choice, base: BaseVocabulary | None, names: Names
) -> str | None:
    """Return why a role that nothing names may have a token all the same. None if it has none."""
    if folder.is_native and base:
        if base.needs_class:
            return _SPECIALS_IN_CODE
        return folder.why_roles_are_hidden() or folder.why_broken("config.json")
    if cause := folder.why_roles_are_hidden() or _why_class_is_unknown(folder, choice, base):
        return cause
    if role in names.undecided:
        cause = _why_no_vocabulary(folder, choice)
        return f"the class's default token counts only if the vocabulary has it, and {cause}"
    if folder.files.loose and folder.legacy and folder.special_tokens_map is None:
        return "a special_tokens_map.json elsewhere may set the token"
    if role == "pad" and choice.pads_from_tokenizer_json and folder.tokenizer_json is None:
        return folder.why_unread("tokenizer.json")
    return None


def _why_class_is_unknown(
    folder: Folder, choice: Choice, base: BaseVocabulary | None
) -> str | None:
    """Return why the class is not known, in which case it may have any default."""
    if choice.custom:
        return _CUSTOM_CODE
    if folder.config is None and (folder.files.loose or choice.name is None):
        return "there is no tokenizer_config.json to name the token"
    if choice.name is None and (cause := folder.why_unread("config.json")):
        return cause
    if (base and base.loader) or choice.named:
        return None
    return "transformers does not know its class" if choice.name else _NO_CLASS
