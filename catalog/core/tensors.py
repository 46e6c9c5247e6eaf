"""Which tensors may have a row for each token."""

import re

_TABLES = (
    "embed_tokens|wte|word_embeddings?|shared|embed_in|tok_embeddings|token_embeddings?"
    r"|tokens_embed|token_embd|backbone\.embeddings?|lm_head|embed_out"
    r"|embed_text_tokens|text_embeddings|(rwkv|model|input_preprocessor)\.embeddings"
    r"|transformer\.w|cpmant\.input_embedding"
)
# PEFT keeps a trained table under the table's name, inside one of these.
_ADAPTER_PARTS = r"modules_to_save|original_module|base_layer|token_adapter|default"
_TABLE = re.compile(rf"(?:^|\.)(?:{_TABLES})(?:\.(?:{_ADAPTER_PARTS})){{0,3}}\.weight\Z")
_OUTPUT_LAYERS = ("output.weight", "transformer.output_layer.weight")


def may_be_token_table(name: str) -> bool:
    return name in _OUTPUT_LAYERS or _TABLE.search(name) is not None
