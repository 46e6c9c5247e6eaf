"""The names of the tensors that have a row for each token: the embedding and the output layer."""

import re

_EMBEDDINGS = (
    "embed_tokens|wte|word_embeddings?|shared|embed_in|tok_embeddings|token_embeddings?"
    r"|tokens_embed|token_embd|backbone\.embeddings?"
    r"|embed_text_tokens|text_embeddings|(rwkv|model|input_preprocessor)\.embeddings"
    r"|transformer\.w|cpmant\.input_embedding"
)
# Many a layer within a network is called `output`, so that name counts only at the top.
_OUTPUT_LAYERS = r"lm_head|embed_out|^output|^transformer\.output_layer"
# PEFT keeps a trained table under the table's name, inside one of these.
_ADAPTER_PARTS = r"modules_to_save|original_module|base_layer|token_adapter|default"
_NAME = rf"(?:^|\.)(?:%s)(?:\.(?:{_ADAPTER_PARTS})){{0,3}}\.weight\Z"
_EMBEDDING, _OUTPUT_LAYER = (re.compile(_NAME % names) for names in (_EMBEDDINGS, _OUTPUT_LAYERS))


def is_embedding(name: str) -> bool:
    return _EMBEDDING.search(name) is not None


def is_output_layer(name: str) -> bool:
    return _OUTPUT_LAYER.search(name) is not None


def may_be_token_table(name: str) -> bool:
    return is_embedding(name) or is_output_layer(name)
