"""What each way of numbering gives."""

import msgspec

from catalog.domain.tokenizer import ListedToken
from catalog.resolve.base import Base

APPENDED = "appended"


class Numbering(msgspec.Struct, frozen=True):
    base: Base | None
    """Less the entries that added tokens have displaced."""
    listed: dict[str, ListedToken]
    numbered_by: dict[str, str] = {}
    """What gave a listed token its id, where that is not the token's source."""

    def id_source(self, token: str) -> str:
        return self.numbered_by.get(token) or self.listed[token].source
