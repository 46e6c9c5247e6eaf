"""All that decides, beside the tokenizer, which ids a row gets and which of them are trained."""

from datetime import datetime

import msgspec

from catalog.core.chat import Conversation
from catalog.loaders.templates.prompts import BoundTemplate


class Trainer(msgspec.Struct, frozen=True, kw_only=True):
    """Models with equal trainers and one tokenizer are fed alike."""

    plain: BoundTemplate | str
    """The chat template, or why there is none to use."""
    for_tools: BoundTemplate | str
    now: datetime
    bos: str | None = None
    eos: str | None = None
    max_length: int | None = None
    response_template: str | None = None

    def template_for(self, conversation: Conversation) -> BoundTemplate | str:
        return self.plain if conversation.tools is None else self.for_tools

    def starts_with_bos(self, text: str) -> bool:
        return bool(self.bos and text.startswith(self.bos))
