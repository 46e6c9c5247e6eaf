"""How many rows the token embedding has, from the headers of the weight files."""

import re

from catalog.core.documents import ModelConfig, ModelFiles, TokenizerJson, TokenList, Weights
from catalog.core.json_values import as_integer
from catalog.core.tensors import is_output_layer
from catalog.loaders.configs.model_config import (
    has_other_outputs,
    rows_past_vocab_size,
    text_config,
)

# Tables of the usual names that hold image patches, audio codes or a draft head's tokens.
_NOT_TEXT = re.compile(
    r"(^|[._])(vision|visual|image|audio|speech|codec|talker|vqmodel|depth|entity|qformer|mtp"
    r"|t2u|acoustics|semantic)[._]"
)


def embedding_rows(
    files: ModelFiles, config_size: int | None, config_name: str | None
) -> tuple[int | None, str | None]:
    """Return the row count and its file: a weight file if one tells, or else the config."""
    if listed := _rows_of_token_list(files):
        return listed
    config = files.first(ModelConfig)
    settings = config[1].values if config else {}
    inputs, outputs = text_tables(files)
    # A CTC model has no input table, and some checkpoints keep only the output's copy of it.
    file_by_rows = inputs or ({} if outputs and has_other_outputs(settings) else outputs)
    expected = config_size and config_size + rows_past_vocab_size(settings)
    # Idefics keeps its additional rows in a second table, and no output layer has spare ones.
    is_part = not inputs or "additional_vocab_size" in text_config(settings)
    if is_part and expected and config_size in file_by_rows:
        return expected, file_by_rows[config_size] if expected == config_size else config_name
    if len(file_by_rows) == 1:
        return file_by_rows.popitem()
    if expected is None:
        return None, None
    # Of an encoder's table and a decoder's, the config says which is meant.
    return expected, file_by_rows.get(expected, config_name)


def _rows_of_token_list(files: ModelFiles) -> tuple[int, str] | None:
    """Count CTranslate2's list of tokens, which is always as long as its embedding."""
    lists = [pair for pair in files.each(TokenList) if not pair[0].usual_name.startswith("target")]
    if not lists or files.first(TokenizerJson):
        return None
    file, tokens = lists[0]
    return tokens.length, file.name


def text_tables(files: ModelFiles) -> tuple[dict[int, str], dict[int, str]]:
    """Return the file of each size of input table, and of each size of output layer."""
    inputs: dict[int, str] = {}
    outputs: dict[int, str] = {}
    for file, weights in files.each(Weights):
        for name, shape in weights.shapes.items():
            if len(shape) == 2 and (rows := as_integer(shape[0])) and not _NOT_TEXT.search(name):
                (outputs if is_output_layer(name) else inputs).setdefault(rows, file.name)
    return inputs, outputs
