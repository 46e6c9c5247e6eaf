"""A tokenizer or config file is a Git LFS pointer.

A clone made without Git LFS has a three-line pointer in place of each large file. One finding names
all of a model's pointers. It is a warning if loading does not need them, as with a tokenizer.model
beside a good tokenizer.json. Pointers for safetensors files are not reported, but a GGUF file holds
the tokenizer too.

Why it matters: Loading fails with a JSON or protobuf error that does not mention Git LFS.

Fix: Install Git LFS and run `git lfs pull`.
"""

from collections.abc import Iterator

from catalog.checks.advice.obstacles import who_needs
from catalog.checks.rule import rule
from catalog.core.file_kinds import WEIGHT_KINDS
from catalog.core.model import Diagnostic
from catalog.core.wording import agree, evidence, joined
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import V5


@rule("error", needs=())
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    files = [
        file
        for file in model.files.files
        if file.problem_kind == "lfs-pointer" and file.kind not in WEIGHT_KINDS
        if model.uses[file.name] != "ignored"
    ]
    if not files:
        return
    files.sort(key=model.is_needed, reverse=True)
    pointers = [file.name for file in files]
    count, all_spare = len(pointers), not model.is_needed(files[0])
    if all_spare and (need := next(filter(None, (who_needs(model, f) for f in files)), None)):
        harm = f"{need.strip()} It fails with a parse error."
    elif all_spare:
        them = agree(count, "it", "them")
        harm = f"AutoTokenizer does not need {them}, but other loaders fail with a parse error."
    elif model.loaders.opening(files[0]) == V5:
        harm = "transformers 5 fails with a parse error."
    else:
        harm = "Loading fails with a parse error."
    which = agree(count, "is a Git LFS pointer", "are Git LFS pointers")
    yield Diagnostic(
        file=pointers[0],
        key=None,
        message=f"{joined(pointers)} {which}, not the real content. {harm}",
        fix="run git lfs pull in the repository",
        evidence=evidence(pointers),
        severity="warning" if all_spare else "error",
        hides=None if all_spare else "files",
    )
