"""Sets up the trainer of a model, from its templates and special tokens."""

from datetime import datetime

from catalog.core.chat import Conversation
from catalog.core.data_options import DataOptions
from catalog.loaders.training.trainer import Trainer
from catalog.queries.chat.models import ChatModel
from catalog.queries.chat.prompts import template_or_why_none


def trainer_of(
    model: ChatModel,
    options: DataOptions,
    now: datetime,
    asked: Conversation | None = None,
    template: str | None = None,
) -> Trainer:
    """`asked` has the variables that the template is given, and `template` is its name."""
    variables = asked.variables if asked else {}
    tokens = {role.role: role.token for role in model.roles}
    return Trainer(
        plain=template_or_why_none(model, Conversation((), None, False, variables), template),
        for_tools=template_or_why_none(model, Conversation((), (), False, variables), template),
        now=now,
        bos=tokens.get("bos"),
        eos=tokens.get("eos"),
        max_length=options.max_length,
        response_template=options.response_template,
    )
