"""Why the files prove no answer. Reasons are short and few, because reports group by them."""

from catalog.domain.documents import VocabJson
from catalog.resolve.base import Base
from catalog.resolve.choice import Choice
from catalog.resolve.classes import class_named
from catalog.resolve.folder import Folder
from catalog.resolve.naming import Names, may_pad_from_tokenizer_json, why_roles_are_hidden

_NO_VOCABULARY = "the vocabulary is missing"
_CUSTOM_CODE = "the tokenizer is custom code"
_NO_CONFIG = "no tokenizer config names it"
_VOCABULARY_KINDS = ("vocab_json", "vocab_txt", "sentencepiece", "tiktoken", "tekken")


def why_incomplete(folder: Folder, choice: Choice, base: Base | None) -> str | None:
    """Why the model may have tokens that we do not know."""
    if base is None:
        return _why_no_vocabulary(folder, choice)
    if base.loader is None and choice.custom:
        return _CUSTOM_CODE
    if folder.tokenizer_json:
        return None
    if folder.config is None and (cause := folder.why_unread("tokenizer_config.json")):
        return cause
    if folder.legacy and (cause := folder.why_unread("added_tokens.json")):
        return cause
    if base.loader is None:
        if cause := folder.why_unread("tokenizer.json"):
            return cause
        if choice.current is None and (base.keeps_gaps or base.spelling == "sentencepiece"):
            return "no file names the class, which may add tokens"
    return None


def _why_no_vocabulary(folder: Folder, choice: Choice) -> str:
    record = choice.current
    if record and record.reads == "unread":
        return f"the catalog does not read {record.vocabulary_file or 'this class’s vocabulary'}"
    nested = folder.find(VocabJson)
    if nested and nested.document.by_language:
        return "vocab.json has several languages and target_lang picks none"
    others = [file.usual_name for file in folder.files.files if file.kind in _VOCABULARY_KINDS]
    return folder.why_unread("tokenizer.json") or folder.why_unread(*others) or _NO_VOCABULARY


def why_unnamed(
    role: str, folder: Folder, choice: Choice, base: Base | None, names: Names
) -> str | None:
    """Why a role that nothing names may have a token all the same. None if it has none."""
    if cause := why_roles_are_hidden(folder):
        return cause
    if choice.custom:
        return _CUSTOM_CODE
    if folder.config is None and (folder.files.loose or choice.current is None):
        return _NO_CONFIG
    loads = base is not None and base.loader is not None
    if not loads and choice.name is None:
        return folder.why_unread("config.json") or "no file names it, or the class that might"
    if not loads and class_named(choice.name) is None:
        return "its class is not one of transformers"
    if choice.name is None and (cause := folder.why_unread("config.json")):
        return cause
    if role in names.undecided:
        return f"its class may have a default, and {_why_no_vocabulary(folder, choice)}"
    if folder.files.loose and folder.legacy and folder.special_tokens_map is None:
        return "a special_tokens_map.json elsewhere may name it"
    if role == "pad" and may_pad_from_tokenizer_json(choice):
        return folder.why_unread("tokenizer.json")
    return None
