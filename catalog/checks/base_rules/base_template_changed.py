"""A fine-tune has lost a chat template of its base, or has another.

Compares the text of each chat template of the base, named ones too. A lost template is a warning. A
changed one is often meant, and only info. A template that only the fine-tune has is left alone.

Why it matters: `apply_chat_template` raises an error, and servers guess at the format.

Fix: Copy the base's template, unless the model was trained without it.
"""

from collections.abc import Iterator

from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence, shown


@rule("warning", needs=("files", "base"))
def check(pair: FineTune) -> Iterator[Diagnostic]:
    if not pair.are_templates_known:
        return
    own = {template.name: template for template in pair.tuned.tokenizer.templates}
    for old in pair.base.tokenizer.templates:
        which = "chat template" + ("" if old.name == "default" else f" {shown(old.name)}")
        if (new := own.get(old.name)) is None:
            yield Diagnostic(
                file=pair.tuned.file_of("gguf", "tokenizer_config"),
                key=None,
                message=(
                    f"It lacks the {which} that {pair.the_base} has in {old.source}. Formatting a "
                    "chat fails, or falls back on another format."
                ),
                fix=f"{pair.unless_trained_so}copy the template from the base's {old.source}",
                evidence=evidence(old.name),
            )
        elif new.text.replace("\r\n", "\n") != old.text.replace("\r\n", "\n"):
            yield Diagnostic(
                file=new.source,
                key=None,
                message=f"The {which} differs from that of {pair.the_base}.",
                fix="see the change with `tokcat diff`; none is needed if it was trained so",
                severity="info",
                evidence=evidence(new.text),
            )
