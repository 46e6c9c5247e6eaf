"""A chat model has no chat template, or has only named ones and no default.

Treats a model as a chat model if its eos token or one of its stop ids is the end of a turn, such as
`<|im_end|>` or `<|eot_id|>`. Base, embedding and reward models are not reported if the name or the
config identifies them, and so are custom code and folders with a file that may hold the template
but cannot be read. It is only `info` where a base model has the same files: for a tokenizer with no
model config, and for Gemma 3 if only generation_config.json lists the token.

Why it matters: `apply_chat_template` raises an error, and servers refuse chat requests or guess at
the format. Quantising and merging tools often leave chat_template.jinja behind.

Fix: Copy the template from the model that this one was made from, or name one `default`.
"""

import re
from collections.abc import Iterator

from catalog.checks.analysis.chats import writes_answers
from catalog.checks.rule import rule
from catalog.core.chat import DEFAULT_TEMPLATE
from catalog.core.documents import ProcessorConfig
from catalog.core.file_kinds import FileKind
from catalog.core.model import Diagnostic
from catalog.core.wording import shown, shown_tokens
from catalog.loaders.facts import ModelFacts

_ENDS_A_TURN = re.compile(
    r"[<\[][|｜]?(im_end|eot(_id)?|eom_id|end|return|role_end|turn_end|end_message"
    r"|end.?of.?(turn|utterance)(_token)?)[|｜]?[>\]]|<turn\|>",
    re.IGNORECASE,
).fullmatch
# Code and music models have an `<end>` or an `<EOT>` that ends something else.
_MAY_END_ANYTHING = re.compile(r"[<\[](end|eot|return)[>\]]", re.IGNORECASE).fullmatch
_HOLD_TEMPLATES: tuple[FileKind, ...] = (
    "chat_template",
    "tokenizer_config",
    "processor_config",
    "gguf",
)


@rule("warning")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    names = [template.name for template in model.tokenizer.templates]
    if DEFAULT_TEMPLATE in names or not (model.is_folder or model.gguf) or model.custom_code:
        return
    if not names and (_turn_end(model) is None or not _is_for_chat(model)):
        return
    if _may_have_one(model):
        return
    if names:
        yield Diagnostic(
            file=model.tokenizer.templates[0].source,
            key=None if model.gguf or model.file_of("chat_template") else "chat_template",
            message=(
                f"{model.tokenizer.templates[0].source} has a chat template only under a name "
                f"({shown_tokens(names)}), and none is the default. A chat request that names "
                "no template fails."
            ),
            fix=f'name the template for plain chats "{DEFAULT_TEMPLATE}"',
        )
    elif token := _turn_end(model):
        places = model.settings_file + ("" if model.gguf else " nor chat_template.jinja")
        yield Diagnostic(
            file=model.settings_file,
            key="tokenizer.chat_template" if model.gguf else "chat_template",
            message=(
                f"The model stops at {shown(token)}, which ends a turn of a chat, but "
                + (f"{places} has no" if model.gguf else f"neither {places} gives it a")
                + " chat template. Chat requests fail, or fall back on another format."
            ),
            fix="copy the chat template from the model that this one was made from",
            severity="info" if _may_be_base(model, token) else "warning",
        )


def _turn_end(model: ModelFacts) -> str | None:
    # llama.cpp stops at any token with such a name even in a base model, so its list is no sign.
    listed = (i for claim in model.config_ids if claim.role == "eos" for i in claim.ids)
    tokens = filter(None, (model.role_token("eos"), *map(model.token_at, listed)))
    return next((t for t in tokens if _ENDS_A_TURN(t) and not _MAY_END_ANYTHING(t)), None)


def _is_for_chat(model: ModelFacts) -> bool:
    if model.architecture and not model.architecture.continues_text:
        return False
    return writes_answers(model) and not model.is_named_as_base


def _may_have_one(model: ModelFacts) -> bool:
    if any(map(model.folder.cannot_see, _HOLD_TEMPLATES)):
        return True
    # An adapter that brings no tokenizer of its own uses its base's.
    if model.is_folder and model.folder.config is None and not model.tokenizer.templates:
        return model.is_adapter or model.tokenizer.vocabulary_source is None
    return any(said.values.get("chat_template") for _, said in model.files.each(ProcessorConfig))


def _may_be_base(model: ModelFacts, token: str) -> bool:
    if not model.continues_text:
        return True
    if not (model.tokenizer.model_type or "").startswith("gemma3"):
        return False
    files = {c.file for c in model.config_ids if c.role == "eos" and model.id_of(token) in c.ids}
    return token != model.role_token("eos") and files == {model.file_of("generation_config")}
