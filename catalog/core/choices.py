"""The values that options take. Nothing else is here, so that `tokcat --help` starts quickly."""

from typing import Literal

Use = Literal["data", "merge", "distill", "llama.cpp", "vllm", "transformers"]
EngineName = Literal["transformers", "tokenizers", "llama.cpp"]
EngineChoice = Literal[EngineName, "all"]
Others = Literal["alone", "none", "unknown"]
SharedBy = Literal["id", "token"]
RoleSource = Literal["tokenizer", "config", "generation"]
ConflictsBy = Literal["token", "id"]
ExportFormat = Literal["parquet", "csv", "jsonl"]
