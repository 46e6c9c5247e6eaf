"""A tokenizer without model files has tokens that do not fit its base's embedding.

Fires for a tokenizer object, or a folder with neither config.json nor weights, that has new tokens
beyond the base's last row. Whether the model was resized cannot be seen, so it is only `info`.

Why it matters: Unless the embedding was resized, such a token raises an index error.

Fix: Call `resize_token_embeddings` on the model.
"""

from collections.abc import Iterator

from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import agree, shown_tokens


@rule("info", needs=("files", "base"))
def check(pair: FineTune) -> Iterator[Diagnostic]:
    tuned = pair.tuned.tokenizer
    if pair.adapter or tuned.is_gguf or tuned.embedding_rows or not (tokens := pair.past_base):
        return
    rows, needed = pair.base.tokenizer.embedding_rows, max(tokens) + 1
    yield Diagnostic(
        file=pair.tuned.file_of("tokenizer_json", "tokenizer_config"),
        key=None,
        message=(
            f"{shown_tokens(list(tokens.values()))} {agree(len(tokens), 'has', 'have')} no row in "
            f"the embedding of {pair.the_base}, which has {rows}, and no file here says whether "
            "the embedding was resized."
        ),
        fix=f"unless you have done so already, call resize_token_embeddings({needed}) on the model",
    )
