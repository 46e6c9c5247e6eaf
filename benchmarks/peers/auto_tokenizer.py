"""Loads each folder of a JSON list with AutoTokenizer, offline and running none of its code."""

import json
import os
import sys
import time
from pathlib import Path


def main(folders: list[str]) -> None:
    os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_VERBOSITY="error")
    from transformers import AutoTokenizer

    loaded = {}
    start = time.perf_counter()
    for folder in folders:
        try:
            tokenizer = AutoTokenizer.from_pretrained(
                folder, local_files_only=True, trust_remote_code=False
            )
            loaded[folder] = tokenizer.pad_token_id, len(tokenizer.get_vocab())
        except Exception:  # It refuses many real folders, each in its own way.
            continue
    json.dump({"loop_seconds": time.perf_counter() - start, "loaded": loaded}, sys.stdout)


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_text()))
