"""A tokenizer or config file cannot be read.

Names each file that cannot be parsed, with the cause and the place: no content, JSON that stops
early, a value of an unexpected type, a size past the limits. It is a warning for a file that
AutoTokenizer does not need, such as the header of a safetensors file, or a vocab.json beside a
tokenizer.json. A file that no loader reads is left out. A file that is malformed but still readable
is reported by `badly-saved-file`.

Why it matters: What the file says is unknown, or stale if it was read before, and the rules that
need it stay silent.

Fix: Fetch the file again, or save it again from its source.
"""

from collections.abc import Iterator

from catalog.checks.advice.obstacles import who_needs
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts


@rule("error", needs=())
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for file in model.files.files:
        if (
            file.problem is None
            or file.problem_kind == "lfs-pointer"
            or model.uses[file.name] == "ignored"
        ):
            continue
        cause = file.problem.rstrip(".")
        yield Diagnostic(
            file=file.name,
            key=None,
            line=file.problem_line,
            message=f"{file.name} cannot be read: {cause}.{who_needs(model, file)}",
            fix=f"fetch or save {file.name} again",
            severity="error" if model.is_needed(file) else "warning",
            hides="files" if model.is_needed(file) else None,
        )
