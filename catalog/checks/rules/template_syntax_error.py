"""A chat template is not valid Jinja.

Parses each chat template of a model folder with the tags that transformers adds: `generation`,
`break` and `continue`. Nesting that is too deep for Jinja's parser counts. Faults that show only on
rendering, such as an undefined name, are reported by `template-raises`. Files outside a model
folder are not checked, nor GGUF files, whose templates go to another engine: `not-checked` reports
those that Jinja refuses.

Why it matters: The tokenizer loads, but formatting any chat with that template fails.

Fix: Correct the template, or copy it again from its source.
"""

from collections.abc import Iterator

from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import quoted_message
from catalog.loaders.facts import ModelFacts


@rule("error")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not model.is_folder:
        return
    for template, probed in model.templates:
        if probed.syntax_error is None:
            continue
        line, cause = probed.syntax_error
        part = "" if line is None else f"line {line} of "
        yield Diagnostic(
            file=template.source,
            key=model.template_key(template),
            line=line if model.template_key(template) is None else None,
            message=(
                f"Jinja cannot parse {part}the chat template: {quoted_message(cause)}. "
                "apply_chat_template raises an error."
            ),
            fix=f"correct {part}the template in {template.source}",
            hides="templates",
        )
