"""The tokenizers library refuses tokenizer.json, or cannot apply it.

Compares the saved pipeline with what tokenizers 0.23, which transformers uses, accepts. The
installed version does not matter. It names the key: an unknown step, a missing or mistyped setting,
a bad regular expression, or version 2.0. It also fires for an added token without its flags, a
post-processor that adds a token which it does not list, a `Replace` whose pattern matches the empty
start of a text, and a stride above the truncation's length. It is a warning where only
transformers 4 fails.

Why it matters: Loading stops with an error that seldom names the key, or encoding panics.

Fix: Correct the key, or save the tokenizer again with the library. `--fix --unsafe-fixes` can
correct only missing flags and the stride.
"""

from collections.abc import Iterator

from catalog.checks.advice.fixes import Fix, fix_by
from catalog.checks.advice.obstacles import diagnostic_for
from catalog.checks.rule import rule
from catalog.core.documents import TokenizerJson
from catalog.core.edits import SetValue
from catalog.core.model import Diagnostic
from catalog.core.tokenizer import FLAGS
from catalog.loaders.facts import ModelFacts


@rule("error", fixable="unsafe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    saved = model.folder.tokenizer_json
    for obstacle in model.loaders.obstacles["tokenizer.json"]:
        fix = _give_flags(model, *saved) if saved and obstacle.key == "added_tokens" else None
        yield diagnostic_for(model, obstacle, fix)


def _give_flags(model: ModelFacts, file: str, saved: TokenizerJson) -> Fix:
    """Give each token the flags that `added_tokens_decoder` has for it, or else the defaults."""
    config = model.folder.config
    declared = {t.content: t for t in (config.document.added_tokens if config else None) or ()}
    roles = {role.token for role in model.tokenizer.roles}
    edits = []
    tokens: dict[str, None] = {}
    for index, token in enumerate(saved.added_tokens):
        said = (token, declared.get(token.content, token))
        known = {f: getattr(t, f) for t in said[::-1] for f in FLAGS if getattr(t, f) is not None}
        special = known.get("special", token.content in roles)
        flags = {"special": special, "normalized": not special} | known
        for flag in FLAGS:
            if getattr(token, flag) is None:
                edits.append(SetValue(file, ("added_tokens", index, flag), flags.get(flag, False)))
                tokens[token.content] = None
    return fix_by(model, edits, "unsafe", tokens=list(tokens))
