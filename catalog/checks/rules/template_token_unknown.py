"""The chat template writes a control marker that is not a token.

Fires when a chat template writes a marker such as `<|im_end|>`, `<｜User｜>` or `<end_of_turn>`
that the vocabulary lacks. Markers in comments, and those that the template only searches for or
replaces, do not count; nor do `[INST]`, `<<SYS>>` and plain tags such as `<tools>`. Some models,
Zephyr among them, were trained on split markers, so this is never an error. It needs the whole
vocabulary.

Why it matters: The marker reaches the model as several ordinary pieces, and generation cannot stop
on it by id.

Fix: Correct the marker's spelling, or add it as a token and train the model on it.
"""

import re
from collections.abc import Iterator

from catalog.checks.advice.nearest import nearest_token
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.tokenizer import Template
from catalog.core.wording import agree, evidence, shown, shown_tokens
from catalog.loaders.facts import ModelFacts

# A percent sign or a brace makes it a format string, not a marker.
_CONTROL = re.compile(
    r"<[|｜][^|｜%{}]+[|｜]>"
    r"|<(start|end)_of_turn>|<end_of_utterance>|<\|turn>|<turn\|>|\[\|endofturn\|\]"
)


@rule("warning", needs=("files", "loading", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if model.tokenizer.vocab_size is None:
        return
    unknown: dict[str, Template] = {}
    for template, probed in model.templates:
        for marker in probed.markers:
            if _CONTROL.fullmatch(marker) and model.id_of(marker) is None:
                unknown.setdefault(marker, template)
    if not unknown or model.custom_code:
        return
    # A token such as "<|end|>\n" holds the marker and more.
    added = "\0".join([*model.written.contents, *model.listed_ids])
    within_added = {found[1] for found in re.finditer(f"(?=({_CONTROL.pattern}))", added)}
    if not (markers := [marker for marker in unknown if marker not in within_added]):
        return
    template, names = unknown[markers[0]], shown_tokens(markers)
    nearest = nearest_token(markers[0], model.tokenizer) if len(markers) == 1 else None
    hint = f" (the nearest token is {shown(nearest)})" if nearest else ""
    if nearest:
        fix = f"write {shown(nearest)} for {names} in {template.source}"
    else:
        fix = (
            f"unless the model was trained on the pieces, use its own markers in "
            f"{template.source}, or add {names} to the tokenizer and train"
        )
    yield Diagnostic(
        file=template.source,
        key=model.template_key(template),
        message=(
            f"The chat template writes {names}, which the vocabulary lacks{hint}. "
            f"{agree(len(markers), 'It', 'Each')} is encoded as several pieces, and cannot serve "
            "as a stop id."
        ),
        evidence=evidence(markers),
        fix=fix,
    )
