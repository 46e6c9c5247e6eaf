"""Tiny tokenizer files that both the catalog and transformers can read."""

from tests.builders import added_token

CONFIG = "tokenizer_config.json"


def decoder(tokens):
    """`added_tokens_decoder` from a map of ids to texts or tokens."""
    return {str(n): added_token(t) if isinstance(t, str) else t for n, t in tokens.items()}


def numbered(tokens):
    return {text: number for number, text in enumerate(tokens)}


def lines(tokens):
    return "".join(f"{text}\n" for text in tokens)


def tokenizer_json(tokens, added=None, algorithm="BPE", **parts):
    """With `added` at the ids given, right or wrong."""
    models = {
        "BPE": {"vocab": numbered(tokens), "merges": []},
        "Unigram": {"vocab": [[text, 0.0] for text in tokens], "unk_id": 0},
        "WordPiece": {
            "vocab": numbered(tokens),
            "unk_token": tokens[0],
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    return {
        "version": "1.0",
        "added_tokens": [{"id": int(n)} | entry for n, entry in decoder(added or {}).items()],
        "model": {"type": algorithm} | models[algorithm],
        **dict.fromkeys(("normalizer", "pre_tokenizer", "post_processor", "decoder")),
        **parts,
    }


def padding(token):
    """The `padding` of a tokenizer.json."""
    unused = {"strategy": "BatchLongest", "pad_to_multiple_of": None, "pad_type_id": 0}
    return unused | {"direction": "Left", "pad_id": 1, "pad_token": token}


def config(stem, **settings):
    """A folder with only a tokenizer_config.json, which names a class."""
    return {CONFIG: {"tokenizer_class": f"{stem}Tokenizer", **settings}}


def saved(tokens, added=None, **parts):
    """A folder with only a tokenizer.json."""
    return {"tokenizer.json": tokenizer_json(tokens, added, **parts)}
