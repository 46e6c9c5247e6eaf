from collections.abc import Iterator

from catalog.checks.rule import RuleDefinition
from catalog.core.model import Defect
from catalog.core.wording import quoted_message
from catalog.loaders.facts import Subject


def check(model: Subject) -> Iterator[Defect]:
    if not model.is_folder:
        return
    for template, outline in model.templates:
        if outline.syntax_error is None:
            continue
        line, cause = outline.syntax_error
        part = "" if line is None else f"line {line} of "
        yield Defect(
            file=template.source,
            key=model.template_key(template),
            message=(
                f"Jinja cannot parse {part}the chat template: {quoted_message(cause)}. "
                "apply_chat_template raises an error."
            ),
            fix=f"correct {part}the template in {template.source}",
        )


RULE = RuleDefinition(
    name="template-syntax-error",
    severity="warning",
    summary="A chat template is not valid Jinja.",
    explanation=(
        "Parses each chat template of a model folder with the tags that transformers adds: "
        "`generation`, `break` and `continue`. Nesting that is too deep for Jinja's parser counts. "
        "Faults that show only on compiling or rendering, "
        "such as an unknown filter, are not found. Loose files are not checked, nor GGUF files, "
        "whose templates go to another engine: `not-checked` tells of those that Jinja refuses."
    ),
    consequence="The tokenizer loads, but formatting any chat with that template fails.",
    fix="Correct the template, or copy it again from its source.",
    check=check,
)
