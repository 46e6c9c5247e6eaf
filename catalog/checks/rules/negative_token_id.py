"""A model config has a negative id for a special token such as pad.

Fires when the bos, eos, pad, decoder-start or a forced id in config.json or generation_config.json
is below 0, most often a pad id of -1 that was meant as none. Other negative numbers are not
reported: `ignore_index`, the sentinels that stand for images, and the -1 with which a SentencePiece
file turns a special token off.

Why it matters: Generation pads finished sequences with an id that has no row, and transformers may
refuse to save the generation config.

Fix: Use the tokenizer's id, or null. That is unsafe if it leaves no eos or decoder-start id, and
with custom code.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import moves_positions, path_of
from catalog.checks.advice.fixes import Fix, fix_by, pad_has_another_job, safe_if
from catalog.checks.rule import rule
from catalog.core.edits import SetValue
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence, joined, shown, shown_ids
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.facts import ModelFacts


@rule("warning", fixable="safe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    negative = [c for c in model.stated_ids if min(c.ids) < 0 and _is_for_the_model(model, c)]
    for role in ("bos", "eos", "pad", "decoder_start", "forced_bos", "forced_eos"):
        if not (claims := [claim for claim in negative if claim.role == role]):
            continue
        first, files = claims[0], [claim.file for claim in claims]
        yield Diagnostic(
            file=first.file,
            key=first.key,
            message=(
                f"{shown(first.key)} is {shown_ids(first.ids)} in {joined(files)}, and no token "
                "has a negative id. Generating in batches or saving the model can fail."
            ),
            evidence=evidence(files),
            **_fix(model, role, claims),
        )


def _fix(model: ModelFacts, role: str, claims: list[ConfigIds]) -> Fix:
    own_id = model.role_id(role)
    if own_id is not None and own_id >= (model.tokenizer.embedding_rows or 2**63):
        own_id = None
    if own_id is not None and role == "pad" and pad_has_another_job(model, own_id):
        own_id = None
    values = [[i for i in claim.ids if i >= 0] or own_id for claim in claims]
    edits = [
        SetValue(claim.file, path_of(claim.key), value)
        for claim, value in zip(claims, values, strict=True)
    ]
    if moves_positions(model, role):
        caution = " before training, since this model offsets its position ids by it"
        return fix_by(model, edits, None, after=caution)
    # Generation cannot do without these two.
    is_lost = None in values and role in ("eos", "decoder_start")
    return fix_by(model, edits, safe_if(not is_lost and not model.custom_code))


def _is_for_the_model(model: ModelFacts, claim: ConfigIds) -> bool:
    """Return whether the model reads the id. Elsewhere, -1 is SentencePiece's word for none."""
    return claim.key.endswith("_token_id") and claim.file != model.settings_file
