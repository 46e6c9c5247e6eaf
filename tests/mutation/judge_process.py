"""A script that loads folders with one library, a request and an answer to a line.

It runs in environments that have transformers and nothing of ours.
"""

import json
import os
import signal
import sys

_SECONDS = 120
_FEWEST_WORDS = 5


def _transformers(folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


def _encoder(library, folder):
    """The vocabulary, and a function from a text to its ids."""
    if library == "tokenizers":
        from tokenizers import Tokenizer

        saved = Tokenizer.from_file(os.path.join(folder, "tokenizer.json"))
        return saved.get_vocab(), lambda text, **options: saved.encode(text, **options).ids
    loaded = _transformers(folder)
    # For want of a vocabulary file, a class of version 5 makes do with a space at the most.
    if len(loaded.get_vocab().keys() - loaded.get_added_vocab().keys()) <= _FEWEST_WORDS:
        raise ValueError("the tokenizer is empty")
    return loaded.get_vocab(), lambda text, **options: loaded(text, **options)["input_ids"]


def encode(library, folder, texts):
    vocabulary, ids_of = _encoder(library, folder)
    plain = [ids_of(text, add_special_tokens=False) for text in texts]
    special = [ids_of(text, add_special_tokens=True) for text in texts]
    if any(type(number) is not int for ids in plain + special for number in ids):
        raise ValueError("an id is not a number")
    return {"vocabulary": {str(t): n for t, n in vocabulary.items()}, "ids": [plain, special]}


def save(folder, to):
    _transformers(folder).save_pretrained(to)
    return {}


def main():
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        request = json.loads(line)
        signal.alarm(_SECONDS)
        try:
            answer = json.dumps(save(**request) if "to" in request else encode(**request))
        except BaseException as error:  # A Rust panic is no Exception.
            answer = json.dumps({"problem": " ".join(f"{type(error).__name__}: {error}".split())})
        signal.alarm(0)
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    main()
