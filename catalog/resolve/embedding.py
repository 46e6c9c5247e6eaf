"""How many rows the token embedding has, from the headers of the weight files."""

import re

from catalog.domain.documents import ModelFiles, Weights
from catalog.resolve.values import as_integer

_INPUT = re.compile(
    r"(^|\.)(embed_tokens|wte|word_embeddings?|shared|embed_in|tok_embeddings|token_embeddings?"
    r"|token_embd|backbone\.embeddings?)(\.base_layer|\.modules_to_save(\.default)?)?\.weight$"
)
# A CTC model has no input table, and some checkpoints keep only the output's copy of a tied one.
_OUTPUT = re.compile(r"(^|\.)(lm_head|embed_out)(\.base_layer)?\.weight$|^output\.weight$")
# Tables of the same name that hold image patches, audio codes or a draft model's tokens.
_NOT_TEXT = re.compile(
    r"vision|visual|image|audio|speech|codec|talker|vqmodel|depth|entity|qformer|lora_|mtp"
)


def embedding_rows(files: ModelFiles, config_size: int | None) -> tuple[int, str] | None:
    """The row count and its file. None if there is no table, or no telling which is the text's."""
    tables = [
        (name, rows, file.name)
        for file, weights in files.each(Weights)
        for name, shape in weights.shapes.items()
        if len(shape) == 2 and (rows := as_integer(shape[0])) and not _NOT_TEXT.search(name)
    ]
    inputs = [table for table in tables if _INPUT.search(table[0])]
    candidates = inputs or [table for table in tables if _OUTPUT.search(table[0])]
    file_by_rows = {rows: file for _, rows, file in reversed(candidates)}
    if len(file_by_rows) == 1:
        return file_by_rows.popitem()
    # An encoder and a decoder with a table each: the config says which is meant.
    if config_size is not None and config_size in file_by_rows:
        return config_size, file_by_rows[config_size]
    return None
