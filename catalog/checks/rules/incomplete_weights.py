"""A weight file is shorter than its header says, or a part of a GGUF model is missing.

Compares the size of each safetensors and GGUF file with where its header says that the last tensor
ends. It is an error for GGUF, which llama.cpp refuses, and a warning for safetensors, since the
tokenizer still loads. Of remote shards, only those with the embedding or the output layer are
looked at. A folder without its safetensors files is not reported.

Why it matters: The model does not load. A broken download or a full disk is the usual cause.

Fix: Fetch or save the weights again.
"""

from collections.abc import Iterator

from catalog.checks.rule import rule
from catalog.core.documents import Weights
from catalog.core.model import Diagnostic
from catalog.core.text import counted
from catalog.core.wording import agree, evidence
from catalog.loaders.facts import ModelFacts


@rule("error", needs=())
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    harm = "llama.cpp refuses the model." if model.gguf else "The weights cannot be loaded."
    if short := [pair for pair in model.files.each(Weights) if pair[0].size < pair[1].end]:
        (file, header), others = short[0], len(short) - 1
        more = f", as {agree(others, 'is', 'are')} {counted(others, 'other file')}" * bool(others)
        yield Diagnostic(
            file=file.name,
            key=None,
            message=(
                f"The file is truncated{more}: it has {file.size:,} bytes, and its header "
                f"describes {header.end:,}. {harm}"
            ),
            fix=f"fetch or save {agree(len(short), file.name, 'the weights')} again",
            evidence=evidence([file.name for file, _ in short]),
            severity="error" if model.gguf else "warning",
        )
    if model.gguf:
        file, first = model.gguf
        parts, found = first.values.get("split.count"), len(model.files.files)
        if type(parts) is int and found < parts:
            here = f"{found:,} {agree(found, 'is', 'are')} here"
            yield Diagnostic(
                file=file.name,
                key="split.count",
                message=f"The model is split into {parts:,} files, and only {here}. {harm}",
                fix="fetch the other parts, and keep their names",
            )
