"""Shows what a fix changed, what it held back, and its patch."""

from collections import Counter
from collections.abc import Iterator, Sequence

from catalog.core.text import counted, printable, shell_word
from catalog.records import Mend, Problem
from catalog.ui.text.table import name_cell
from catalog.ui.text.wrap import Heading, prose

_VERBS = {True: "Would fix", False: "Fixed"}


def summary(made: Sequence[Mend], dry: bool) -> Iterator[str]:
    for mend in made:
        name = name_cell(mend.model)
        if mend.findings or mend.files:
            rules = Counter(finding.rule for finding in mend.findings)
            listed = (f"{rule} ({n:,})" if n > 1 else rule for rule, n in rules.items())
            yield Heading(printable(f"{_VERBS[dry]} {name}: {', '.join(listed)}"))
            yield from prose(", ".join(mend.files), "  Files: ")
        elif mend.originals:
            yield Heading(printable(f"Finished an interrupted fix of {name}"))
        if mend.originals:
            yield from prose(mend.originals, "  Originals: ")
        for finding, why in ((held.finding, held.reason) for held in mend.held_back):
            yield printable(f"Did not fix {finding.rule} in {name}, because {why}.")
    yield from total(made, dry)


def total(made: Sequence[Mend], dry: bool) -> Iterator[str]:
    findings = sum(len(mend.findings) for mend in made)
    models = counted(sum(bool(mend.files) for mend in made), "model")
    if findings:
        yield f"{_VERBS[dry]} {counted(findings, 'finding')} in {models}."
    elif not any(mend.originals for mend in made):
        yield "No file would change." if dry else "No file was changed."


def how_to_apply(git_filters: Sequence[str]) -> str:
    # A filter's `process` takes the place of its other commands, so an empty one turns all off.
    settings = (
        f"filter.{name}.{s}" for name in git_filters for s in ("process=", "required=false")
    )
    options = " ".join(f"-c {shell_word(setting)}" for setting in settings)
    return printable(
        f"The patch has files that Git filters ({', '.join(git_filters)}), which a plain "
        f"`git apply` refuses. Use `git {options} apply PATCH`."
    )


def refusal(problem: Problem) -> str:
    return printable(f"Error: cannot fix {problem.path}: {problem.cause}")


def escaped_patch(patch: bytes) -> Iterator[str]:
    """Yield the patch with control codes escaped, for a terminal to show. It no longer applies."""
    for line in patch.decode(errors="backslashreplace").split("\n")[:-1]:
        yield "\t".join(map(printable, line.removesuffix("\r").split("\t")))
