"""An adapter loads only on a base whose embedding was resized first.

Fires when an adapter saves an embedding with a different number of rows than its base has, or
trains rows past the base's last. It is a warning if the saved embedding is smaller than the base's,
or has a different number of rows than the adapter has tokens, because `AutoPeftModel` cannot load
it then either. Otherwise it is info.

Why it matters: `PeftModel.from_pretrained` fails with a size mismatch.

Fix: Call `resize_token_embeddings` on the base before loading the adapter.
"""

from collections.abc import Iterator

from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic


@rule("warning", needs=("files", "base"))
def check(pair: FineTune) -> Iterator[Diagnostic]:
    tokenizer, rows = pair.tuned.tokenizer, pair.base.tokenizer.embedding_rows
    if not (pair.adapter and rows):
        return
    if (saved := pair.saved_rows) and saved != rows:
        # AutoPeftModel grows the base to the tokenizer's length, and never shrinks it.
        is_automatic = saved > rows and tokenizer.vocab_size in (None, saved)
        yield Diagnostic(
            file=tokenizer.embedding_rows_source,
            key=None,
            message=(
                f"The adapter saves an embedding of {saved} rows, but {pair.the_base} has {rows}. "
                "Loading the adapter without resizing the base fails with a size mismatch."
            ),
            fix=f"call resize_token_embeddings({saved}) on the base before loading the adapter",
            severity="info" if is_automatic else "warning",
        )
    elif not saved and pair.past_base and not pair.rowless:
        yield Diagnostic(
            file=pair.tuned.file_of("adapter_config"),
            key=pair.adapter.embedding_key,
            message=(
                f"The adapter has tokens up to id {max(pair.past_base)}, but {pair.the_base} has "
                f"{rows} embedding rows. The adapter's config trains the embedding, but tokcat "
                "could not see how many rows were saved."
            ),
            fix=(
                "resize the base as it was in training, to at least "
                f"{max(pair.past_base) + 1} rows, before loading the adapter"
            ),
            severity="info",
        )
