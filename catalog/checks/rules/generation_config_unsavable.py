"""generation_config.json has settings with which transformers refuses to save the model.

Fires for a setting that nothing reads because its feature is off: `temperature`, `top_p` and the
like without `do_sample`, `length_penalty` or `early_stopping` with one beam, a kind of cache with
`use_cache` off, and `output_scores` and the like without `return_dict_in_generate`. A value that
does nothing anyway, such as a temperature of 1, is fine. It also fires for a `max_new_tokens` or
`num_return_sequences` that cannot be met.

Why it matters: The model loads and trains, and saving the first checkpoint raises an error.
transformers 4 always refuses, and version 5 once anything in the generation config has changed.

Fix: Turn the feature on, or remove its settings. `--fix --unsafe-fixes` removes them, but turns
sampling on if nothing says that it should be off.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from catalog.checks.advice.fixes import Fix, fix_by, in_words
from catalog.checks.rule import rule
from catalog.core.documents import GenerationConfig
from catalog.core.edits import RemoveValue, SetValue
from catalog.core.model import Diagnostic
from catalog.core.wording import as_json, joined
from catalog.loaders.configs.generation import idle_settings, refused_settings
from catalog.loaders.facts import ModelFacts


@rule("warning", fixable="unsafe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for file, config in model.files.each(GenerationConfig) if model.is_folder else ():
        for key, wanted in refused_settings(config.values):
            yield Diagnostic(
                file=file.name,
                key=key,
                message=(
                    f"{key} is {as_json(config.values[key])}, and must be {wanted}. transformers "
                    "refuses to load or save this config."
                ),
                **fix_by(model, [RemoveValue(file.name, (key,))], "unsafe"),
            )
        for switch, keys in idle_settings(config.values):
            values = joined(f"{key} is {as_json(config.values[key])}" for key in keys)
            state = as_json(config.values[switch]) if switch in config.values else "not set"
            yield Diagnostic(
                file=file.name,
                key=keys[0],
                message=(
                    f"{values}, but {switch} is {state}. The model loads, but saving it raises an "
                    "error: always in transformers 4, and in transformers 5 after any change to "
                    "this config."
                ),
                **_fix(model, file.name, config.values, switch, keys),
            )


def _fix(
    model: ModelFacts, file: str, values: Mapping[str, Any], switch: str, keys: list[str]
) -> Fix:
    removals = [RemoveValue(file, (key,)) for key in keys]
    temperature = values.get("temperature", 1)
    # A temperature of 0 asks for greedy decoding, and sampling raises an error with it.
    can_sample = isinstance(temperature, int | float) and temperature > 0
    if switch != "do_sample" or switch in values or not can_sample:
        return fix_by(model, removals, "unsafe")
    before, after = "if the model is meant to sample, ", f"; if not, {in_words(removals)}"
    return fix_by(model, [SetValue(file, (switch,), True)], "unsafe", before=before, after=after)
