"""The public views and what each column means. Their SQL is in the migrations."""

from typing import Any

from sqlalchemy import Boolean, Column, ForeignKey, Integer, MetaData, Table, Text
from sqlalchemy.types import NullType

from catalog.core.column_types import COLUMN_TYPES
from catalog.core.tokenizer import MAIN_ROLES

_MODEL = {"model": "The model's name."}
_TOKEN = {
    "id": "The id that loading gives it.",
    "token": "Its text, exactly as stored.",
}
_TOKEN_OF_MODEL = {
    **_MODEL,
    **_TOKEN,
    "added": "1 for an added token, 0 for one that is only in the base vocabulary.",
    "special": "1 if it is a special token; NULL if no file says.",
    "lstrip": "1 if it strips the spaces to its left. This and the next three flags are NULL"
    " for a plain token, and when no file says.",
    "rstrip": "1 if it strips the spaces to its right.",
    "normalized": "1 if it is looked for after the text is normalized.",
    "single_word": "1 if it only matches as a whole word.",
    "source": "The file it came from, or the class that makes it.",
    "written_id": "The id in the file, if loading gives the token another; else NULL.",
}
_ROLE_COLUMNS = {
    f"{role}_{part}": f"The {role} {meaning}; NULL if there is none or it is unknown."
    for role in MAIN_ROLES
    for part, meaning in (("token", "token"), ("id", "token's id"))
}

# Each view: what one row is, and its columns in order.
MEANINGS: dict[str, tuple[str, dict[str, str]]] = {
    "models": (
        "model",
        {
            "name": "Its path below the ingested folder, or its Hub id. It stays after a move.",
            "path": "The absolute folder or file, or the address.",
            "revision": "The commit, for a model from the Hub or its cache.",
            "stale": "1 if a file has become unreadable, and the row was read earlier.",
            "tokenizer_class": "As a file declares it, or else as the model type implies.",
            "model_type": "From config.json, or a GGUF file's architecture.",
            "vocabulary": "A fingerprint of the base vocabulary's ids and tokens.",
            "vocab_size": "Distinct tokens, added ones included; NULL unless all are known.",
            "embedding_rows": "From a weight file's header, or else from config.json.",
            "embedding_rows_source": "The file that gave embedding_rows.",
            "model_max_length": "NULL if it is unset or is the value that means no limit.",
            **_ROLE_COLUMNS,
            **{f"{role}_status": "known, none or unknown, as in roles." for role in MAIN_ROLES},
            "loaded_class": "The class that AutoTokenizer would use; NULL for custom code.",
            "padding_side": "left or right.",
            "base_model": "The model that an adapter says it was trained on.",
            "vocabulary_source": "The file or class that the base vocabulary came from.",
            "why_incomplete": "Why vocab_size is unknown.",
        },
    ),
    "tokens": ("token of a model, base vocabulary and added alike", _TOKEN_OF_MODEL),
    "roles": (
        "role that a model gives to a token",
        {
            **_MODEL,
            "role": "pad, eos, bos, unk, sep, cls, mask, a model's own, or additional.",
            "token": "The token that has the role.",
            "id": "That token's id.",
            "status": "known, none (it has no such token) or unknown (the token or its id).",
            "source": "The file or class that sets the token.",
            "id_source": "The file or class that gives the id, appended if loading adds the token,"
            " or why there is no id.",
        },
    ),
    "declared_ids": (
        "token id in a model's config.json, generation_config.json or the like",
        {
            **_MODEL,
            "file": "The config that has it.",
            "role": "pad, eos, bos, decoder_start and so on.",
            "id": "The id as written. It may be wrong or negative.",
            "key": "Its key in that file.",
        },
    ),
    "settings": (
        "key of a config, other than its lists of tokens",
        {
            **_MODEL,
            "file": "The file's name.",
            "key": "A top-level key.",
            "value": 'Its value as JSON. Infinity is 9e999 and NaN is "NaN".',
            "plain_value": "Its value for comparing, as in = 'left', > 512 or = true: text without"
            " quotes, a number, 1 or 0 for a boolean, and NULL for null. A list or an object stays"
            " JSON.",
        },
    ),
    "files": (
        "file read",
        {
            **_MODEL,
            "name": "The file's name within the model.",
            "kind": "What it is, such as tokenizer_config or sentencepiece.",
            "size": "In bytes.",
            "sha256": "Of its bytes; NULL for weights, of which only the header is read.",
            "repairs": "The faults of form, such as CRLF line ends, despite which it was read.",
            "problem": "Why it could not be read.",
            "spare": "1 if the model loads without it, so that its problem does no harm.",
        },
    ),
    "findings": (
        "defect",
        {
            **_MODEL,
            "rule": "The rule that found it.",
            "severity": "error, warning or info.",
            "file": "The file at fault.",
            "key": "Where in that file.",
            "message": "The values that clash, and what will go wrong.",
            "fix": "What to change.",
            "fixable": "safe if `--fix` fixes it, unsafe if `--unsafe-fixes` does; else NULL.",
        },
    ),
    "chat_templates": (
        "chat template that loading would use",
        {
            **_MODEL,
            "name": "default, or the name of one of several.",
            "template": "Its Jinja text.",
            "source": "The file it came from.",
            "format": "Equal for templates that give the same prompts on all test conversations.",
            "system": "What becomes of a system message: kept, dropped, or refused with an error."
            " This and the next seven are NULL if unknown.",
            "tools": "The same for the list of tools.",
            "tool_calls": "The same for an assistant's tool call.",
            "tool_results": "The same for a tool's result.",
            "reasoning": "The same for a <think> block in the last answer.",
            "earlier_reasoning": "The same for a <think> block in an earlier answer.",
            "reasoning_content": "The same for that key of the last answer.",
            "system_in_training": "The same for the system message of a chat that ends with an"
            " answer.",
            "adds_system_prompt": "1 if it writes instructions of its own when there is no system"
            " message.",
            "needs_parts": "1 if it reads content only as a list of parts, and was tested so.",
            "needs_string_arguments": "1 if it keeps a tool call only when the arguments are a JSON"
            " string. tool_calls and tool_results are for arguments as an object.",
            "user_start": "What it writes before a user's message that follows an answer.",
            "assistant_start": "What it writes before an answer.",
            "assistant_end": "What it writes after the last answer.",
            "why_unknown": "Why format is NULL.",
        },
    ),
    "stop_tokens": (
        "id at which a runtime stops generating with a model",
        {
            **_MODEL,
            "runtime": "transformers or vllm for a folder, and llama.cpp for a GGUF file.",
            "id": "NULL if some or all of the runtime's stop ids are unknown.",
            "token": "The token that has that id, if it is known.",
            "source": "The file or rule that makes it a stop id, or why the ids are unknown.",
        },
    ),
    "added_tokens": (
        "token of a model that is added or special; filter on `added` for the added ones alone",
        _TOKEN_OF_MODEL,
    ),
    "vocabularies": (
        "token of a base vocabulary, once however many models use it",
        {"vocabulary": "The fingerprint, as in models.vocabulary.", **_TOKEN},
    ),
    "aliases": (
        "further name of a model, as when two links lead to it",
        {**_MODEL, "alias": "A name that commands also take for it, with a history of its own."},
    ),
    "history": (
        "time that a model was added, changed, moved or removed",
        {
            "model": "The model's name. It may no longer be in the catalog.",
            "time": "When the catalog learnt of it, in UTC; NULL if that is unknown.",
            "change": "added, changed, moved or removed.",
            "summary": "What happened, in a line.",
            "path": "Where the model was after it.",
            "revision": "Its commit after it, for a model from the Hub or its cache.",
            "previous": "The name of the version before it, as in prod@{1}; NULL if none is kept.",
            "position": "Higher for a later row, also within one second.",
        },
    ),
}

_SQL_TYPES: dict[type, Any] = {bool: Boolean, int: Integer, str: Text, object: NullType}

# With these, `models.join(tokens)` needs no condition.
_REFERS_TO = {"model": "models.name", "vocabulary": "models.vocabulary"}


def _column(view: str, name: str, meaning: str) -> Column[Any]:
    kind = _SQL_TYPES[COLUMN_TYPES.get(name, str)]
    links = [ForeignKey(_REFERS_TO[name])] if name in _REFERS_TO and view != "models" else []
    return Column(name, kind, *links, doc=meaning)


_METADATA = MetaData()
VIEWS: dict[str, Table] = {
    view: Table(view, _METADATA, *(_column(view, *column) for column in columns.items()))
    for view, (_, columns) in MEANINGS.items()
}
