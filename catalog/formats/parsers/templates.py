"""Chat templates, in a file of their own or under a config's `chat_template` key."""

from pathlib import PurePosixPath

from catalog.core import limits
from catalog.core.chat import DEFAULT_TEMPLATE
from catalog.core.documents import ChatTemplates
from catalog.core.repairs import Repairs
from catalog.formats.encoding import decode_text, refuse_conflict_markers, unify_line_ends
from catalog.formats.guards import check_bytes
from catalog.formats.json.shapes import expect_object, expect_text, member, wrong_shape
from catalog.formats.json.strict import load_object, plain, read_json
from catalog.formats.lines import unwrap
from catalog.formats.registry import OpenFile, parser

_KEY = "chat_template"


@parser("chat_template")
def read_chat_template(file: OpenFile) -> ChatTemplates:
    path = PurePosixPath(file.usual_name)
    if path.suffix == ".json":
        return read_json(file.data, _processor_templates)
    check_bytes("the chat template", len(file.data), limits.CHAT_TEMPLATE_BYTES)
    repairs: Repairs = []
    text = unify_line_ends(decode_text(file.data, repairs), repairs)
    refuse_conflict_markers(text)
    text, _ = unwrap(text, repairs)
    name = path.stem if path.parent.name else DEFAULT_TEMPLATE
    return ChatTemplates(templates={name: text}, repairs=tuple(repairs))


def _processor_templates(data: bytes, repairs: Repairs) -> ChatTemplates:
    values = plain(load_object(data, repairs), repairs)
    return ChatTemplates(values=values, templates=templates_in(values.get(_KEY)))


def templates_in(value: object) -> dict[str, str]:
    """Return templates by name, from one template, a list of `{name, template}`, or an object."""
    match value:
        case None:
            return {}
        case str():
            return {DEFAULT_TEMPLATE: expect_template(value, _KEY)}
        case dict():
            return {name: expect_template(text, member(_KEY, name)) for name, text in value.items()}
        case list():
            return dict(_named(entry, member(_KEY, index)) for index, entry in enumerate(value))
        case _:
            raise wrong_shape(_KEY, "text or a list of templates", value)


def _named(value: object, key: str) -> tuple[str, str]:
    entry = expect_object(value, key)
    name = expect_text(entry.get("name"), f"{key}.name")
    return name, expect_template(entry.get("template"), f"{key}.template")


def expect_template(value: object, key: str) -> str:
    text = expect_text(value, key)
    check_bytes(key, len(text.encode()), limits.CHAT_TEMPLATE_BYTES)
    return text
