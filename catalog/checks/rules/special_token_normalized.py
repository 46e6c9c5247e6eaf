"""A special token goes through a normalizer that prepends the space marker `▁` to it.

Fires when a special token has `normalized: true` and the normalizer of tokenizer.json has a
`Prepend` step, as Llama 2's does. The token is then looked for as `▁</s>`, and is found only after
a space. The flag is harmless with no normalizer or any other one, as in GPT-2 and RoBERTa, and when
a Metaspace pre-tokenizer adds the mark.

Why it matters: In `answer</s>` the token becomes several pieces, so a model trained on such text
never sees eos.

Fix: Set `normalized` to false on the special tokens, in every file. Texts that hold one then get
other ids.
"""

from collections.abc import Iterator

from catalog.checks.advice.fixes import advice, fix_by
from catalog.checks.rule import rule
from catalog.core.documents import RoleDocument
from catalog.core.edits import Edit, SetValue
from catalog.core.model import Diagnostic
from catalog.core.spelling import SPACE_MARK
from catalog.core.wording import agree, evidence, shown_tokens
from catalog.loaders.facts import ModelFacts


@rule("warning", fixable="unsafe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    saved, pipeline = model.folder.tokenizer_json, model.folder.pipeline
    if not (saved and pipeline):
        return
    if not any(
        step.get("type") == "Prepend" and step.get("prepend") in (SPACE_MARK, " ")
        for step in pipeline.normalizer
    ):
        return
    places = [
        (token.content, added.file, added.key)
        for added in model.written.lists
        for token in added.tokens
        if token.special and token.normalized
    ] or [
        (listed.token, listed.source, None)
        for listed in model.tokenizer.listed
        if listed.special and listed.normalized
    ]
    if not places:
        return
    tokens = list(dict.fromkeys(token for token, _, _ in places))
    names, edits = shown_tokens(tokens), list(_edits(model, set(tokens)))
    if edits:
        fix = fix_by(model, edits, "unsafe", tokens=tokens)
    else:
        fix = advice(f'list {names} in {saved.name} with "normalized": false')
    yield Diagnostic(
        file=places[0][1],
        key=places[0][2],
        message=(
            f'{names} {agree(len(tokens), "is", "are")} special with "normalized": true, and the '
            f"normalizer of {saved.name} prepends the space marker ▁. Directly after other text, "
            "such a token is not recognised, and is split into ordinary tokens."
        ),
        evidence=evidence(tokens),
        **fix,
    )


def _edits(model: ModelFacts, tokens: set[str]) -> Iterator[Edit]:
    """Yield an edit for every file, since loaders differ on whose flags win."""
    for file, key, listed, _ in model.written.lists:
        for index, token in enumerate(listed):
            if key and token.content in tokens and token.normalized is not False:
                place = index if key == "added_tokens" else str(token.id)
                yield SetValue(file, (key, place, "normalized"), False)
    for role_file, document in model.files.each(RoleDocument):
        for key, value in document.values.items():
            entries = enumerate(value) if isinstance(value, list) else [(None, value)]
            for position, entry in entries:
                match entry:
                    case {"content": str(content)} if content in tokens:
                        if entry.get("normalized") is not False:
                            path = (key,) if position is None else (key, position)
                            yield SetValue(role_file.name, (*path, "normalized"), False)
