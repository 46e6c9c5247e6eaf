"""Encoding returns `token_type_ids`, which the model's `generate` refuses.

Fires when `model_input_names` lists `token_type_ids`, or is not set for BERT's class, or for the
generic one, which returns them in transformers 4. The model must have a head that generates, and be
of a well-known type that has no such input, such as Llama, Mistral or T5.

Why it matters: `model.generate(**tokenizer(text))` raises an error.

Fix: Set `model_input_names` to `input_ids` and `attention_mask`.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_setting
from catalog.checks.advice.fixes import fix_by
from catalog.checks.rule import rule
from catalog.core.json_values import as_list
from catalog.core.model import Diagnostic
from catalog.loaders.classes.model_types import CLASS_BY_TYPE, V4_CLASS_BY_TYPE
from catalog.loaders.configs import model_types
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import named

_KEY = "model_input_names"
_KNOWN_TYPES = {*CLASS_BY_TYPE, *V4_CLASS_BY_TYPE}


@rule("info", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    model_type, network = model.tokenizer.model_type, model.architecture
    if not (network and network.has_generating_head) or "auto_map" in network.values:
        return
    if model_type not in _KNOWN_TYPES or network.is_among(model_types.TAKE_TOKEN_TYPES):
        return
    if versions := [v for v, loader in model.loaders.working.items() if loader.gives_token_types]:
        written = as_list(model.settings.get(_KEY))
        names = [name for name in written if name != "token_type_ids"]
        yield Diagnostic(
            file=model.settings_file,
            key=_KEY,
            message=(
                f"{_KEY} {'lists token_type_ids' if written else 'is not set'}, so encoding in "
                f"{named(versions)} returns token_type_ids. Passing them to generate() of a "
                f"{model_type} model raises an error."
            ),
            **fix_by(
                model,
                [set_setting(model, _KEY, names or ["input_ids", "attention_mask"])],
                "unsafe",
            ),
        )
