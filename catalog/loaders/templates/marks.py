"""Stand-ins for the text that a template's source does not give.

They are lone surrogates, which no valid text holds.
"""

CONTENT = "\ud800"
"""What a message says."""
MESSAGE = "\ud801"
"""The message that the template's loop has reached, or its index."""
UNKNOWN = "\ud802"
ROLE_TOKENS = {"bos": "\ud803", "eos": "\ud804", "pad": "\ud805", "sep": "\ud806", "cls": "\ud807"}
"""The variables `bos_token`, `eos_token` and so on."""


def is_literal(text: str) -> bool:
    return not any("\ud800" <= character <= "\udfff" for character in text)
