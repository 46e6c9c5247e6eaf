"""`transformers.AutoTokenizer`, in whichever version is installed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from typing import Any

from catalog.core.extras import how_to_install
from catalog.core.spelling import bytes_of
from catalog.loaders.engines.backends import mistral_common
from catalog.loaders.engines.backends.loaded import Loaded
from catalog.loaders.engines.backends.tokenizer_json import unknown_ids
from catalog.loaders.engines.messages import CannotSplit, Load
from catalog.loaders.engines.pieces import Pieces

_FOUND_NO_FILE = "Couldn't instantiate the backend tokenizer"
_ON_THE_WAY_TO_RUST = (
    *("__call__", "_switch_to_input_mode", "_call_one", "batch_encode_plus"),
    *("_batch_encode_plus", "_encode_plus", "set_truncation_and_padding", "_convert_encoding"),
)
_A_LETTER_FOR_EACH_BYTE = ("ByT5Tokenizer", "PerceiverTokenizer", "DiaTokenizer")


def why_missing() -> str | None:
    if find_spec("transformers"):
        return None
    return (
        f"transformers is not installed: it comes with the `text` extra. {how_to_install('text')}"
    )


@cache
def version() -> str | None:
    return metadata.version("transformers")


def warm_up() -> None:
    from transformers import AutoConfig, AutoTokenizer  # noqa: F401


def read_model_config(what: Load) -> None:
    """Do with config.json what loading a tokenizer does, and raise whatever that raises."""
    from packaging.version import Version
    from transformers import AutoConfig

    config = AutoConfig.from_pretrained(what.path, trust_remote_code=False, local_files_only=True)
    # For a large vocabulary, loading parses this to see whether Mistral's pattern needs its fix.
    Version(config.transformers_version or "0")


def load(what: Load) -> Loaded:
    from transformers import AutoTokenizer

    try:
        tokenizer: Any = AutoTokenizer.from_pretrained(
            what.path, trust_remote_code=False, local_files_only=True
        )
    except ValueError as error:
        # The error advises installing these two packages, even when they are installed.
        if _FOUND_NO_FILE in str(error) and all(map(find_spec, ("sentencepiece", "tiktoken"))):
            raise CannotSplit("transformers finds no vocabulary file that it can read") from error
        raise
    # A class that finds no file of its own makes up a vocabulary of a few special tokens.
    if what.base_size and len(tokenizer) < what.base_size / 2:
        raise CannotSplit(f"{type(tokenizer).__name__} does not read this vocabulary")
    if type(tokenizer).__name__ in mistral_common.CLASSES:
        return mistral_common.loaded(tokenizer)

    def call(texts: Sequence[str], special: bool) -> Any:
        return tokenizer(
            list(texts),
            add_special_tokens=special,
            truncation=False,
            padding=False,
            return_attention_mask=False,
            return_token_type_ids=False,
        )

    plain = _plain_backend(tokenizer, call)

    def encode(texts: Sequence[str], special: bool) -> Any:
        if plain is not None:
            return [each.ids for each in plain.encode_batch_fast(texts, add_special_tokens=special)]
        encoded = call(texts, special).input_ids
        if any(None in ids for ids in encoded):
            raise ValueError("it has no token for a part of it, and no unknown token")
        return encoded

    def with_offsets(texts: Sequence[str], special: bool) -> Any:
        if plain is None:
            return call(texts, special).encodings
        return plain.encode_batch(texts, add_special_tokens=special)

    backend = getattr(tokenizer, "backend_tokenizer", None)
    size = len(tokenizer)
    every_id = cache(lambda: frozenset(tokenizer.get_vocab().values()))

    def token(id_: int) -> str:
        with suppress(LookupError, OverflowError, TypeError, ValueError):
            found = str(tokenizer.convert_ids_to_tokens(id_) or "") if id_ >= 0 else ""
            # A class written in Python may answer any id, with its unknown token or a letter.
            may_be_made_up = not backend and (id_ >= size or found == tokenizer.unk_token)
            return "" if may_be_made_up and id_ not in every_id() else found
        return ""

    def decode(ids: Sequence[int]) -> str:
        return str(tokenizer.decode(list(ids)))

    def special_ids() -> set[int]:
        added = (id_ for id_, each in tokenizer.added_tokens_decoder.items() if each.special)
        return {*tokenizer.all_special_ids, *added}

    def piece(id_: int) -> bytes:
        if type(tokenizer).__name__ in _A_LETTER_FOR_EACH_BYTE:
            return token(id_).encode("latin-1", "replace")
        return bytes_of(token(id_), what.spelling)

    sanitizes = getattr(tokenizer, "sanitize_control_tokens", False)
    sanitized = [text for text in tokenizer.get_added_vocab() if text.strip()] if sanitizes else []
    if backend:
        unknown = unknown_ids(backend, backend.token_to_id)
        return Loaded(
            encode, token, Pieces(piece), decode, special_ids, unknown, with_offsets, sanitized
        )
    unknown = frozenset({tokenizer.unk_token_id} - {None})
    return Loaded(encode, token, Pieces(piece), decode, special_ids, unknown, None, sanitized)


def _plain_backend(tokenizer: Any, call: Callable[[Sequence[str], bool], object]) -> Any:
    """Return the Rust tokenizer, set up for a call, if the class only passes texts on to it.

    Going round transformers' wrapping of each result saves a third of the time.
    """
    from transformers import PreTrainedTokenizerFast

    if not isinstance(tokenizer, PreTrainedTokenizerFast) or any(
        getattr(type(tokenizer), name, None) is not getattr(PreTrainedTokenizerFast, name, None)
        for name in _ON_THE_WAY_TO_RUST
    ):
        return None
    try:
        # A call turns padding and truncation off in Rust, and fails if a setting is invalid.
        call([""], True)
    except Exception:
        return None
    backend: Any = tokenizer.backend_tokenizer
    return backend if hasattr(backend, "encode_batch_fast") else None
