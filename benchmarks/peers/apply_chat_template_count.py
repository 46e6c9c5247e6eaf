"""Counts the tokens of each conversation in a JSON Lines file with a loop of AutoTokenizer."""

import json
import os
import sys
import time
from pathlib import Path


def main(data_file: str, folder: str) -> None:
    os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_VERBOSITY="error")
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    lengths = []
    start = time.perf_counter()
    with open(data_file, encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            ids = tokenizer.apply_chat_template(
                row["messages"], tools=row.get("tools"), return_dict=False
            )
            lengths.append(len(ids))
    counts = {"tokens": sum(lengths), "rows": len(lengths), "longest": max(lengths)}
    json.dump({"loop_seconds": time.perf_counter() - start, "counts": counts}, sys.stdout)


if __name__ == "__main__":
    main(**json.loads(Path(sys.argv[1]).read_text()))
