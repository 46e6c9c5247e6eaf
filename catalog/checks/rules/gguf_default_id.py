"""A GGUF file sets no eos or bos id, and llama.cpp's default is an ordinary token.

Each kind of vocabulary has default ids, such as 11 for the bos and eos of `gpt2`. Fires when the
eos, or a bos that is added to every text, is left to a default whose token is neither special nor
written in brackets.

Why it matters: Answers end at a comma or the like, or prompts start with one.

Fix: Write the id into the file.
"""

from collections.abc import Iterator

from catalog.checks.advice.gguf_commands import copy_with
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.wording import shown
from catalog.loaders.facts import ModelFacts
from catalog.loaders.llama_cpp import KEY_BY_ROLE

_EFFECTS = {"eos": "Generation stops at that token", "bos": "Every text starts with that token"}


@rule("warning")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    if not (loading := model.loaders.llama_cpp):
        return
    for role, effect in _EFFECTS.items():
        key, token_id = KEY_BY_ROLE[role], loading.default_ids.get(role)
        is_used = role == "eos" or role in (loading.adds or ())
        if token_id is None or not is_used or key in loading.gguf.values:
            continue
        token = model.role_token(role)
        if token and token_id not in loading.specials and not token.endswith((">", "]")):
            command = copy_with(loading.file, key, "ID")
            yield Diagnostic(
                file=loading.file,
                key=key,
                message=(
                    f"{key} is not set, so llama.cpp defaults to id {token_id}, which is the "
                    f"ordinary token {shown(token)}. {effect}."
                ),
                fix=f"{command}, with the id of the model's {role} token",
            )
