from collections.abc import Iterator

from catalog.checks.advice.gguf_commands import copy_with
from catalog.checks.rule import RuleDefinition
from catalog.core.model import Defect
from catalog.core.wording import shown
from catalog.loaders.facts import Subject
from catalog.loaders.llama_cpp import KEY_BY_ROLE

_EFFECTS = {"eos": "Generation stops at that token", "bos": "Every text starts with that token"}


def check(model: Subject) -> Iterator[Defect]:
    if not (loading := model.in_llama_cpp):
        return
    for role, effect in _EFFECTS.items():
        key, token_id = KEY_BY_ROLE[role], loading.default_ids.get(role)
        is_used = role == "eos" or role in (loading.adds or ())
        if token_id is None or not is_used or key in loading.gguf.values:
            continue
        token = model.role_token(role)
        if token and token_id not in loading.specials and not token.endswith((">", "]")):
            command = copy_with(loading.file, key, "ID")
            yield Defect(
                file=loading.file,
                key=key,
                message=(
                    f"{key} is not set, so llama.cpp takes id {token_id}, which is the ordinary "
                    f"token {shown(token)}. {effect}."
                ),
                fix=f"{command}, with the id of the model's {role} token",
            )


RULE = RuleDefinition(
    name="gguf-default-id",
    severity="warning",
    summary="A GGUF file names no eos or bos, and llama.cpp's default is an ordinary token.",
    explanation=(
        "Each kind of vocabulary has default ids, such as 11 for the bos and eos of `gpt2`. Fires "
        "when the eos, or a bos that is added to every text, is left to a default whose token is "
        "neither special nor written in brackets."
    ),
    consequence="Answers end at a comma or the like, or prompts start with one.",
    fix="Write the id into the file.",
    check=check,
)
