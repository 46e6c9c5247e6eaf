from collections.abc import Iterator

from catalog.checks.rule import Finding, Rule
from catalog.checks.subject import Subject

_WEIGHTS = ("safetensors", "safetensors_index")


def check(model: Subject) -> Iterator[Finding]:
    for file in model.files.files:
        if file.problem is None or file.problem_kind == "lfs-pointer":
            continue
        yield Finding(
            file=file.name,
            key=None,
            message=f"The file cannot be read: {file.problem.rstrip('.')}.",
            fix=f"fetch or save {file.name} again",
            severity="warning" if file.kind in _WEIGHTS else None,
        )


RULE = Rule(
    name="unreadable-file",
    severity="error",
    summary="A tokenizer or config file cannot be read.",
    explanation=(
        "Fires for a file that is empty, cut short, of the wrong shape or over a size limit, and "
        "gives the cause and the place. It is a warning for the header of a safetensors file, "
        "which tells only the number of embedding rows. A file that is merely saved in another "
        "encoding, or wrapped in a Markdown fence or table, is read and not reported."
    ),
    consequence=(
        "What the file says is unknown, or stale if it was read before, and the rules that need "
        "it stay silent."
    ),
    fix="Fetch the file again, or save it again from its source.",
    check=check,
)
