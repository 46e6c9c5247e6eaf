"""A script that prints what one version of transformers does with each of some folders.

It runs in environments that have transformers and nothing of ours.
"""

import json
import os
import sys
import tempfile


def _can_save_generation_config(folder):
    from transformers import GenerationConfig

    if not os.path.exists(os.path.join(folder, "generation_config.json")):
        return True
    with tempfile.TemporaryDirectory() as scratch:
        try:
            config = GenerationConfig.from_pretrained(folder)
            # A trainer writes the tokenizer's ids into it.
            config.pad_token_id = 0
            config.save_pretrained(scratch)
        except ValueError:
            return False
    return True


def observe(folder, text):
    from transformers import AutoTokenizer

    try:
        loaded = AutoTokenizer.from_pretrained(folder)
        encoded = loaded(text)
    except Exception as error:
        return {"problem": repr(error)}
    ids = encoded["input_ids"]
    return {
        "class": type(loaded).__name__,
        "ids": ids,
        "adds_bos": ids[0] == loaded.bos_token_id,
        "adds_eos": ids[-1] == loaded.eos_token_id,
        "has_unk": loaded.unk_token_id in ids,
        "decoded": loaded.decode(ids, skip_special_tokens=True),
        "has_token_types": "token_type_ids" in encoded,
        "can_save": _can_save_generation_config(folder),
    }


if __name__ == "__main__":
    asked = json.load(sys.stdin)
    print("\n" + json.dumps({name: observe(*each) for name, each in asked.items()}))
