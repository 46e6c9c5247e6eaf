"""A key of a config has a value that transformers refuses.

Compares each key that loading uses with the type that transformers expects, in
tokenizer_config.json, special_tokens_map.json and config.json, which AutoTokenizer also opens. Some
keys matter only to some classes, as a null `add_prefix_space` does to GPT-2's. It also fires for a
key such as `tokenizer_file`, which takes the place of a file of the folder. The keys of an
architecture are looked at if it is a text model that version 5 has. It is a warning where only
version 4 fails.

Why it matters: Loading, or the first call, raises an error that seldom names the key.

Fix: Give the key a value of the right type, or remove it. `--fix --unsafe-fixes` can remove a null
or a key that must not be there, and correct `extra_ids`.
"""

from collections.abc import Iterator

from catalog.checks.advice.obstacles import diagnostic_for
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts


@rule("error", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    for obstacle in model.loaders.obstacles["setting"]:
        yield diagnostic_for(model, obstacle)
