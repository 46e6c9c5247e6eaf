from collections.abc import Iterator

from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import RuleDefinition
from catalog.core.model import Defect
from catalog.core.wording import evidence, shown


def check(pair: FineTune) -> Iterator[Defect]:
    if not pair.are_templates_known:
        return
    own = {template.name: template for template in pair.tuned.tokenizer.templates}
    for old in pair.base.tokenizer.templates:
        which = "chat template" + ("" if old.name == "default" else f" {shown(old.name)}")
        if (new := own.get(old.name)) is None:
            yield Defect(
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
            yield Defect(
                file=new.source,
                key=None,
                message=f"The {which} differs from that of {pair.the_base}.",
                fix="see the change with `tokcat diff`; none is needed if it was trained so",
                severity="info",
                evidence=evidence(new.text),
            )


RULE = RuleDefinition(
    name="base-template-changed",
    severity="warning",
    summary="A fine-tune has lost a chat template of its base, or has another.",
    explanation=(
        "Compares the text of each chat template of the base, named ones too. A lost template is "
        "a warning. A changed one is often meant, and only info. A template that only the "
        "fine-tune has is left alone."
    ),
    consequence="`apply_chat_template` raises an error, and servers guess at the format.",
    fix="Copy the base's template, unless the model was trained without it.",
    needs=("files", "base"),
    check=check,
)
