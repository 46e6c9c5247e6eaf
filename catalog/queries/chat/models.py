"""A model as a prompt needs it: its templates and its special tokens."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from catalog.compare.templates import knows_its_templates
from catalog.core.model import Model
from catalog.core.text import printable
from catalog.core.tokenizer import Role, Template
from catalog.loaders.engines.model import Splittable


class ChatModel(NamedTuple):
    name: str
    templates: Sequence[Template] = ()
    roles: Sequence[Role] = ()
    problem: str | None = None
    """Why it is unknown which templates the model has."""
    stale: bool = False
    repairs: Mapping[str, str] = {}
    """What had to be repaired to read each of its template files, by name."""
    files: Splittable | None = None
    """None for a stored model, whose files are looked for only if its tokens are wanted."""


def chat_model(name: str, read: Model) -> ChatModel:
    if knows_its_templates(read):
        repairs = {f.name: f.repairs for f in read.files if f.repairs and f.kind == "chat_template"}
        return ChatModel(name, read.tokenizer.templates, read.tokenizer.roles, repairs=repairs)
    holders = ("chat_template", "tokenizer_config", "gguf")
    causes = (f"{f.name}: {f.problem}" for f in read.files if f.problem and f.kind in holders)
    cause = next(causes, "no file here has one, but its tokenizer's config or code may")
    return ChatModel(name, problem=printable(f"its chat template is unknown: {cause}"))
