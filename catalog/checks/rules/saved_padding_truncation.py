"""tokenizer.json has padding or truncation left switched on.

Fires when tokenizer.json stores padding to a fixed length, or truncation at less than the model's
limit: the smaller of `model_max_length` and its positions. Such settings are left over from the
last call before the tokenizer was saved. Padding to the longest of a batch is fine unless its
`pad_id` is not the pad token's, and so is truncation at the limit.

Why it matters: transformers resets both on every call, so all looks well there. Programs that load
the file with the tokenizers library pad or cut every input, and say nothing.

Fix: Set `padding` and `truncation` to null.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_setting, values_of
from catalog.checks.advice.fixes import Fix, fix_by
from catalog.checks.rule import rule
from catalog.core.edits import Edit, SetValue
from catalog.core.model import Diagnostic
from catalog.core.wording import evidence, joined
from catalog.loaders.configs.architecture import positive_int
from catalog.loaders.facts import ModelFacts


@rule("warning", fixable="safe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not model.folder.tokenizer_json:
        return
    file, document = model.folder.tokenizer_json
    faults = {}
    match document.values.get("padding"):
        case {"strategy": {"Fixed": length}} if positive_int(length):
            faults["padding"] = f"padding to {length} tokens"
        case {"pad_id": int(pad_id), "pad_token": str(token)}:
            if (own_id := _pad_id(model, token)) not in (None, pad_id):
                faults["padding"] = (
                    f"padding with id {model.shown_id(pad_id)}, although the pad token is "
                    f"{model.shown_id(own_id or 0)}"
                )
    match document.values.get("truncation"):
        case {"max_length": length} if positive_int(length):
            if length < (limit := _limit(model)):
                faults["truncation"] = (
                    f"truncation at {length} tokens (the model's limit is {limit})"
                )
    if faults:
        yield Diagnostic(
            file=file,
            key=next(iter(faults)),
            message=(
                f"The tokenizer was saved with {joined(faults.values())}. Programs that load the "
                "file without transformers apply this to every input."
            ),
            evidence=evidence([document.values[key] for key in faults]),
            **_fix(model, file, list(faults)),
        )


def _fix(model: ModelFacts, file: str, keys: list[str]) -> Fix:
    """Remove the saved settings, but keep the sides and pad token that transformers took there."""
    edits: list[Edit] = [SetValue(file, (key,), None) for key in keys]
    for key in keys:
        is_left = values_of(model, file)[key].get("direction") == "Left"
        if is_left and model.is_folder and f"{key}_side" not in model.settings:
            edits.append(set_setting(model, f"{key}_side", "left"))
    pad = model.roles.get("pad")
    if "padding" in keys and model.is_folder and pad and pad.token and pad.source == file:
        edits.append(set_setting(model, "pad_token", pad.token))
    return fix_by(model, edits, "safe")


def _pad_id(model: ModelFacts, token: str) -> int | None:
    """Return the id of the token that the padding names, or else of the tokenizer's pad token."""
    if token in model.unnumbered:
        return None
    return model.role_id("pad") if (named := model.id_of(token)) is None else named


def _limit(model: ModelFacts) -> int:
    """Return the longest input that the model takes, or 0 if nothing says."""
    positions = model.architecture.position_limit if model.architecture else None
    limits = (model.tokenizer.model_max_length, positions.usable if positions else None)
    return min((limit for limit in limits if limit), default=0)
