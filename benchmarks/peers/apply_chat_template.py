"""Renders one conversation with AutoTokenizer in each of some folders, given as JSON."""

import json
import os
import sys
import time
from pathlib import Path


def main(conversation_file: str, folders: list[str]) -> None:
    os.environ.update(HF_HUB_OFFLINE="1", TRANSFORMERS_VERBOSITY="error")
    from transformers import AutoTokenizer

    request = json.loads(Path(conversation_file).read_text(encoding="utf-8"))
    prompts = []
    start = time.perf_counter()
    for folder in folders:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        prompts.append(
            tokenizer.apply_chat_template(
                request["messages"], request["tools"], add_generation_prompt=True, tokenize=False
            )
        )
    json.dump({"loop_seconds": time.perf_counter() - start, "prompts": prompts}, sys.stdout)


if __name__ == "__main__":
    main(**json.loads(Path(sys.argv[1]).read_text()))
