"""The `tokenizers` library, on tokenizer.json as it was saved."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from catalog.core.limits import HIGHEST_ID
from catalog.core.spelling import bytes_of
from catalog.loaders.engines.backends.loaded import Loaded
from catalog.loaders.engines.messages import Load
from catalog.loaders.engines.pieces import Pieces


def why_missing() -> str | None:
    return None


def version() -> str | None:
    import tokenizers

    return str(tokenizers.__version__)


def load(what: Load) -> Loaded:
    from tokenizers import Tokenizer

    saved: Any = Tokenizer.from_file(what.path)
    # Version 1 of the library must compile a loaded tokenizer before it can encode.
    if hasattr(saved, "compile"):
        saved.truncation = saved.padding = None
        tokenizer = saved.compile()
    else:
        saved.no_truncation()
        saved.no_padding()
        tokenizer = saved

    def token(id_: int) -> str:
        return (tokenizer.id_to_token(id_) or "") if 0 <= id_ <= HIGHEST_ID else ""

    def encodings(texts: Sequence[str], special: bool) -> Any:
        return tokenizer.encode_batch(texts, add_special_tokens=special)

    @cache
    def special_ids() -> set[int]:
        # Versions 0 and 1 of the library have only the saved form in common.
        added = json.loads(saved.to_str()).get("added_tokens") or ()
        return {tokenizer.token_to_id(each["content"]) for each in added if each.get("special")}

    return Loaded(
        lambda texts, special: [encoding.ids for encoding in encodings(texts, special)],
        token,
        Pieces(lambda id_: bytes_of(token(id_), what.spelling)),
        lambda ids: tokenizer.decode(list(ids), skip_special_tokens=False),
        special_ids,
        unknown_ids(saved, tokenizer.token_to_id),
        encodings if tokenizer is saved else None,
    )


def unknown_ids(saved: Any, id_of: Callable[[str], int | None]) -> frozenset[int]:
    """Return the id that a tokenizer's model gives to text that it has no token for, if any."""
    if hasattr(saved.model, "unk_token"):
        model = {"unk_token": saved.model.unk_token}
    else:
        # Some kinds of model show their unknown token only in their saved form.
        model = json.loads(saved.to_str())["model"]
    id_ = id_of(model["unk_token"]) if model.get("unk_token") else model.get("unk_id")
    return frozenset([id_] if isinstance(id_, int) else [])
