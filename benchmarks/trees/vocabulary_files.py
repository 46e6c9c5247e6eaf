"""The files that hold a vocabulary, laid out as the tokenizers library saves them."""

from functools import cache
from itertools import count

import msgspec

from benchmarks.trees.configs import FLAGS, Json, pretty
from benchmarks.trees.plans import Tokenizer
from benchmarks.trees.vocabularies import Vocabulary

_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
_METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
_WORDPIECE = {"type": "WordPiece", "prefix": "##", "cleanup": True}
_SPLITTER_AND_DECODER = {
    "byte-level": (_BYTE_LEVEL, _BYTE_LEVEL),
    "metaspace": (_METASPACE, _METASPACE),
    "unigram": (_METASPACE, _METASPACE),
    "wordpiece": ({"type": "BertPreTokenizer"}, _WORDPIECE),
}


def plain_files(vocabulary: Vocabulary) -> dict[str, bytes]:
    """The older files, which hold no added tokens."""
    if vocabulary.style.kind == "wordpiece":
        return {"vocab.txt": "\n".join([*vocabulary.tokens(), ""]).encode()}
    merges = ["#version: 0.2", *map(" ".join, vocabulary.merges()), ""]
    return {
        "vocab.json": msgspec.json.encode(dict(zip(vocabulary.tokens(), count()))),
        "merges.txt": "\n".join(merges).encode(),
    }


def tokenizer_json(tokenizer: Tokenizer) -> bytes:
    splitter, decoder = _SPLITTER_AND_DECODER[tokenizer.vocabulary.style.kind]
    added = [
        {"id": id, "content": token, **FLAGS, "special": True}
        for token, id in tokenizer.added.items()
    ]
    head = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": added,
        "normalizer": None,
        "pre_tokenizer": splitter,
        "post_processor": None,
        "decoder": decoder,
    }
    return pretty(head).removesuffix(b"\n}") + b"," + _model_section(tokenizer.vocabulary)


@cache
def _model_section(vocabulary: Vocabulary) -> bytes:
    return pretty({"model": _model(vocabulary)}).removeprefix(b"{")


def _model(vocabulary: Vocabulary) -> Json:
    style, tokens = vocabulary.style, vocabulary.tokens()
    if style.kind == "unigram":
        scored = [(token, -3 - 10 * id / (len(tokens) + 1)) for id, token in enumerate(tokens)]
        unk_id = tokens.index(style.roles["unk"])
        return {"type": "Unigram", "unk_id": unk_id, "vocab": scored, "byte_fallback": False}
    ids = dict(zip(tokens, count()))
    if style.kind == "wordpiece":
        return {
            "type": "WordPiece",
            "unk_token": style.roles["unk"],
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": ids,
        }
    falls_back = style.kind == "metaspace"
    return {
        "type": "BPE",
        "dropout": None,
        "unk_token": style.roles["unk"] if falls_back else None,
        "continuing_subword_prefix": None,
        "end_of_word_suffix": None,
        "fuse_unk": falls_back,
        "byte_fallback": falls_back,
        "ignore_merges": False,
        "vocab": ids,
        "merges": vocabulary.merges(),
    }
