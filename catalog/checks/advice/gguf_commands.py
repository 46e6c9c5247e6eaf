"""The commands of llama.cpp's `gguf` package that change a key. We never write such a file."""

import shlex

from catalog.core.edits import Edit, RemoveValue, SetValue
from catalog.core.gguf import PREFIX, Gguf

_ID_KEYS = {
    f"{PREFIX}{name}_token_id": name
    for name in (
        *("bos", "eos", "eot", "eom", "unknown", "seperator", "padding", "mask"),
        *("fim_pre", "fim_suf", "fim_mid", "fim_pad", "fim_rep", "fim_sep"),
        *("prefix", "suffix", "middle"),
    )
}
_TEXT_OPTIONS = {f"{PREFIX}pre": "--pre-tokenizer", "general.name": "--general-name"}


def command_for(edit: Edit, gguf: Gguf) -> str | None:
    """Return the command that makes an edit, or None if neither tool can make it."""
    match edit:
        case SetValue(file, [str(key)], value):
            # It changes only a key that is there, and takes any text, even "false", for true.
            if type(value) is int and type(gguf.values.get(key)) is int:
                return _run("gguf-set-metadata", _path(file), key, str(value))
            return copy_with(file, key, str(value))
        case RemoveValue(file, [str(key)]):
            return _copy(file, "--remove-metadata", key)
    return None


def copy_with(file: str, key: str, value: str) -> str | None:
    """Return the command that copies a file with one key set. The value may be a placeholder."""
    if key in _ID_KEYS:
        return _copy(file, "--special-token-by-id", _ID_KEYS[key], value)
    return _copy(file, _TEXT_OPTIONS[key], value) if key in _TEXT_OPTIONS else None


def _copy(file: str, *options: str) -> str:
    return _run("gguf-new-metadata", _path(file), _path(f"fixed-{file}"), *options)


def _path(file: str) -> str:
    return f"./{file}" if file.startswith("-") else file


def _run(*words: str) -> str:
    return f"run `{shlex.join(words)}`"
