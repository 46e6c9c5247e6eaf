"""Tiny tokenizer files that both the catalog and transformers can read."""

from tests.builders import added_token
from tests.formats import samples

CONFIG = "tokenizer_config.json"
_NORMAL, _UNKNOWN, _CONTROL, _USER_DEFINED = 1, 2, 3, 4
_MODEL_TYPE_FIELD, _FIRST_ROLE_FIELD = 3, 40
_IDENTITY_NORMALIZER = b"\x1a\x0a\x0a\x08identity"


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


def sentencepiece(pieces, algorithm="Unigram", user_defined=()):
    """A model in which `<unk>` is the unknown piece, and `<s>`, `</s>` and `<pad>` are control."""
    kinds = dict.fromkeys(("<s>", "</s>", "<pad>"), _CONTROL) | {"<unk>": _UNKNOWN}
    kinds |= dict.fromkeys(user_defined, _USER_DEFINED)
    trainer = [(_MODEL_TYPE_FIELD, 1 if algorithm == "Unigram" else 2)]
    for field, text in enumerate(("<unk>", "<s>", "</s>", "<pad>"), _FIRST_ROLE_FIELD):
        trainer.append((field, pieces.index(text) if text in pieces else -1))
    typed = [(text, kinds.get(text, _NORMAL)) for text in pieces]
    return samples.sentencepiece(typed, trainer) + _IDENTITY_NORMALIZER


def config(stem, **settings):
    """A folder with only a tokenizer_config.json, which names a class."""
    return {CONFIG: {"tokenizer_class": f"{stem}Tokenizer", **settings}}


def saved(tokens, added=None, **parts):
    """A folder with only a tokenizer.json."""
    return {"tokenizer.json": tokenizer_json(tokens, added, **parts)}
