from collections.abc import Iterator

from catalog.checks.rule import Finding, Rule
from catalog.checks.subject import Subject

_WEIGHTS = ("safetensors", "safetensors_index", "gguf")


def check(model: Subject) -> Iterator[Finding]:
    for file in model.files.files:
        if file.problem_kind != "lfs-pointer" or file.kind in _WEIGHTS:
            continue
        spare = file.name in model.tokenizer.spare_files
        if spare:
            harm = "AutoTokenizer does without it, but a loader that needs it fails to parse it."
        else:
            harm = "Loading fails with a parse error."
        yield Finding(
            file=file.name,
            key=None,
            message=f"The file is a Git LFS pointer, not the content that it stands for. {harm}",
            fix="run git lfs pull in the repository",
            severity="warning" if spare else None,
        )


RULE = Rule(
    name="lfs-pointer",
    severity="error",
    summary="A tokenizer or config file is a Git LFS pointer.",
    explanation=(
        "A clone made without Git LFS has a three-line pointer in place of each large file. It is "
        "a warning if loading does without the file, as it does without a tokenizer.model beside "
        "a good tokenizer.json. Pointers for weights are not reported."
    ),
    consequence="Loading fails with a JSON or protobuf error that does not mention Git LFS.",
    fix="Install Git LFS and run `git lfs pull`.",
    check=check,
)
