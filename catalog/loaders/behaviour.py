"""How a tokenizer treats a text: its limit, padding side, case, wrapping and chat templates."""

from collections.abc import Mapping

from catalog.core.documents import ChatTemplates
from catalog.core.json_values import as_bool, as_integer, as_mapping
from catalog.core.tokenizer import Role, Template
from catalog.loaders.classes import TokenizerClass
from catalog.loaders.folder import Folder
from catalog.loaders.loader import Loaders


class Behaviour:
    def __init__(self, folder: Folder, class_: TokenizerClass | None) -> None:
        self._written = folder.settings
        # A config that we cannot read may overrule any default of the class.
        is_hidden = folder.config is None and folder.why_unread("tokenizer_config.json")
        self._class_ = None if is_hidden else class_
        is_ignored = class_ is not None and class_.backend == "python"
        saved = folder.tokenizer_json
        self._saved = saved.document if saved and not is_ignored else None
        self._pipeline = folder.pipeline if self._saved else None

    def model_max_length(self) -> int | None:
        """Return the limit. The "no limit" value is too large for `as_integer`, so gives None."""
        if "model_max_length" in self._written:
            return as_integer(self._written["model_max_length"])
        default = self._class_.model_max_length if self._class_ else None
        return default or as_integer(self._written.get("max_len"))

    def padding_side(self) -> str | None:
        side = self._written.get("padding_side")
        if side is None and self._saved:
            side = as_mapping(self._saved.values.get("padding")).get("direction")
        if side is None:
            return self._class_.padding_side if self._class_ else None
        return str(side).lower() if side in ("left", "right", "Left", "Right") else None

    def lowercases(self) -> bool | None:
        class_, written = self._class_, as_bool(self._written.get("do_lower_case"))
        if class_ and class_.lowercases is not None:
            # Such a class sets its normalizer from the config, whatever tokenizer.json says.
            return class_.lowercases if written is None else written
        if self._pipeline:
            return self._pipeline.lowercases
        if class_ and class_.spelling in ("byte-level", "clip"):
            return class_.spelling == "clip"
        return written

    def adds(self, role: Role | None, loaders: Loaders) -> bool | None:
        """Return whether encoding puts the bos token before a text, or the eos token after it."""
        if role is None or role.status == "none":
            return False
        # If the class is not known, tokenizer.json is all that there is to go by.
        loader = loaders.v5 if self._class_ else loaders.tokenizers
        if loader and loader.wrapping:
            adds = loader.adds(role)
            # Without a tokenizer.json to decide, each program goes by a default of its own.
            is_disputed = not loaders.tokenizers and loaders.v4.adds(role) not in (None, adds)
            return None if is_disputed else adds
        if self._saved and loaders.tokenizers:
            return loaders.tokenizers.adds(role)
        return as_bool(self._written.get(f"add_{role.role}_token"))


def templates(folder: Folder) -> tuple[Template, ...]:
    """Return the chat templates: those of Jinja files, or the config's, or the processor's."""
    jinja: dict[str, Template] = {}
    for_processor: dict[str, Template] = {}
    for file, document in folder.files.each(ChatTemplates):
        found = for_processor if file.usual_name.endswith(".json") else jinja
        found.update(_by_name(document.templates, file.name))
    config = folder.config
    in_config = _by_name(config.document.templates, config.name) if config else {}
    return tuple((jinja or in_config or for_processor).values())


def _by_name(texts: Mapping[str, str], source: str) -> dict[str, Template]:
    return {name: Template(name, text, source) for name, text in texts.items()}
