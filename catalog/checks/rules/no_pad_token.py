"""The tokenizer has no pad token.

Fires when no tokenizer file names a pad token and the class has no default one, as with GPT-2 and
Llama. A `pad_token_id` in config.json does not count, because the tokenizer never reads it. It does
not fire when the class supplies the token (BERT, RoBERTa, T5), when the files leave it unknown
whether there is one, or for a GGUF file, since llama.cpp does not pad.

Why it matters: Encoding a batch with `padding=True` raises an error.

Fix: Pad with an unused token, not with eos: the one at the configs' `pad_token_id`, one that
`tokcat tokens --unused` lists, or else unk. A new one would need a new embedding row.
"""

from collections.abc import Iterator

from catalog.checks.advice.fixes import advice
from catalog.checks.advice.padding import pad_with_a_spare_token
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.loaders.facts import ModelFacts


@rule("info", fixable="unsafe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    pad = model.roles.get("pad")
    if pad is None or pad.status != "none" or model.folder.is_native or model.is_gguf:
        return
    file, key = model.role_file("pad"), model.role_key("pad")
    fix = pad_with_a_spare_token(model) or advice(
        f'add a pad token, resize the embedding, and set it as "{key}" in {file}'
    )
    yield Diagnostic(
        file=file,
        key=key,
        message="The tokenizer has no pad token, so asking it to pad a batch raises an error.",
        **fix,
    )
