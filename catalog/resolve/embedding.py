"""How many rows the token embedding has, from the headers of the weight files."""

import re

from catalog.domain.documents import ModelFiles, Weights
from catalog.resolve.values import as_integer

_OUTPUT_LAYER = re.compile(r"(^|\.)(lm_head|embed_out|output|output_layer)\.")
# Tables of the usual names that hold image patches, audio codes or a draft head's tokens.
_NOT_TEXT = re.compile(
    r"(^|[._])(vision|visual|image|audio|speech|codec|talker|vqmodel|depth|entity|qformer|mtp)[._]"
)


def embedding_rows(
    files: ModelFiles, config_size: int | None, config_name: str | None
) -> tuple[int | None, str | None]:
    """The row count and its file: a weight file if one tells, or else the config."""
    file_by_rows = _text_tables(files)
    if len(file_by_rows) == 1:
        return file_by_rows.popitem()
    if config_size is None:
        return None, None
    # Of an encoder's table and a decoder's, the config says which is meant.
    return config_size, file_by_rows.get(config_size, config_name)


def _text_tables(files: ModelFiles) -> dict[int, str]:
    inputs: dict[int, str] = {}
    outputs: dict[int, str] = {}
    for file, weights in files.each(Weights):
        for name, shape in weights.shapes.items():
            if len(shape) == 2 and (rows := as_integer(shape[0])) and not _NOT_TEXT.search(name):
                (outputs if _OUTPUT_LAYER.search(name) else inputs).setdefault(rows, file.name)
    # A CTC model has no input table, and some checkpoints keep only the output's copy of it.
    return inputs or outputs
