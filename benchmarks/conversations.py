"""Turns the real datasets into rows of `messages`, and repeats them to any number of rows."""

import json
from itertools import cycle, islice
from pathlib import Path
from typing import Any

Json = dict[str, Any]

_SHAREGPT_ROLES = {"human": "user", "gpt": "assistant", "observation": "tool", "system": "system"}


def read_conversations(folder: Path) -> list[Json]:
    """Read each JSON list in a folder. Its rows may be `messages`, ShareGPT or Alpaca."""
    files = sorted(folder.glob("*.json"))
    return [_conversation(row) for file in files for row in json.loads(file.read_bytes())]


def write_repeated(path: Path, conversations: list[Json], rows: int) -> None:
    """Write JSON Lines. Each message starts with its row's number, so no two rows share one."""
    with path.open("w", encoding="utf-8") as file:
        for number, row in enumerate(islice(cycle(conversations), rows), 1):
            messages = [
                message | {"content": f"{number}. {message['content']}"}
                if message["content"]
                else message
                for message in row["messages"]
            ]
            print(json.dumps(row | {"messages": messages}, ensure_ascii=False), file=file)


def _conversation(row: Json) -> Json:
    if "messages" in row:
        return {"messages": row["messages"]}
    if "instruction" in row:
        question = f"{row['instruction']}\n{row['input']}".strip()
        turns = [{"from": "human", "value": question}, {"from": "gpt", "value": row["output"]}]
    else:
        turns = row["conversations"] + ([row["chosen"]] if "chosen" in row else [])
    tools = [{"type": "function", "function": tool} for tool in json.loads(row.get("tools", "[]"))]
    return {"messages": list(map(_message, turns))} | ({"tools": tools} if tools else {})


def _message(turn: Json) -> Json:
    if turn["from"] == "function_call":
        call = {"type": "function", "function": json.loads(turn["value"])}
        return {"role": "assistant", "content": "", "tool_calls": [call]}
    return {"role": _SHAREGPT_ROLES[turn["from"]], "content": turn["value"]}
