"""`tokenizer_class` names a class that transformers does not have.

Looks at `tokenizer_class` in tokenizer_config.json and config.json. A known name with the wrong
capitals, such as `LLaMATokenizer`, is an error, unless it appears only in a config.json that the
other file overrides. Any other unfamiliar name is a warning if version 5 has a tokenizer.json or a
tokenizer.model to fall back on, and an error if not. The generic classes, names ending in `Fast`,
and custom code with an `auto_map` are fine.

Why it matters: transformers 4 refuses the folder. Version 5 falls back on a generic tokenizer if
there is a tokenizer.json.

Fix: Correct the name. That is unsafe if it is the one that AutoTokenizer takes, since version 5
then builds the class's own steps.
"""

from collections.abc import Iterator
from functools import cache

from catalog.checks.advice.fixes import advice, fix_by, safe_if
from catalog.checks.rule import rule
from catalog.core.edits import SetValue
from catalog.core.model import Diagnostic
from catalog.core.wording import joined, shown
from catalog.loaders.classes import KNOWN_CLASS_NAMES
from catalog.loaders.facts import ModelFacts


@rule("error", fixable="safe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    declared = model.choice.declared
    for name in dict.fromkeys(name for _, name in declared):
        known = _known_by_lower_case().get(name.lower())
        if known == name or model.names_own_code:
            continue
        files = [file for file, other in declared if other == name]
        if known:
            fault = f"should be spelt {known}"
            edits = [SetValue(file, ("tokenizer_class",), known) for file in files]
            # Version 5 uses the generic class until it knows the name, and that splits otherwise.
            fix = fix_by(model, edits, safe_if(name != declared[0][1]))
        else:
            fault = "is not a class of transformers, and no auto_map says where to find it"
            fix = advice(
                f'correct "tokenizer_class" in {joined(files)}, or add its code and an auto_map'
            )
        is_loaded = name == declared[0][1]
        if is_refused := is_loaded and any(
            5 in o.versions for o in model.loaders.obstacles["class name"]
        ):
            harm = "There is no tokenizer.json, so transformers 4 and 5 refuse the folder."
        elif is_loaded:
            harm = (
                "transformers 4 cannot load the folder, and transformers 5 can load it only from "
                "a tokenizer.json."
            )
        else:
            harm = f"AutoTokenizer follows {declared[0][0]}, but other loaders may not."
        yield Diagnostic(
            file=files[0],
            key="tokenizer_class",
            message=f"{shown(name)} {fault}. {harm}",
            severity="error" if is_refused or (known and is_loaded) else "warning",
            **fix,
        )


@cache
def _known_by_lower_case() -> dict[str, str]:
    names = [*KNOWN_CLASS_NAMES, *(f"{name}Fast" for name in KNOWN_CLASS_NAMES)]
    return {name.lower(): name for name in sorted(names)}
