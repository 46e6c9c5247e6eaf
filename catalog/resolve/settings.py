"""How a tokenizer treats a text: its limit, padding side, case, wrapping and chat templates."""

from collections.abc import Mapping

from catalog.domain.documents import ChatTemplates
from catalog.domain.tokenizer import Role, Template
from catalog.resolve import pipeline
from catalog.resolve.classes import TokenizerClass
from catalog.resolve.folder import Folder
from catalog.resolve.values import as_bool, as_integer, as_mapping, as_text


def model_max_length(folder: Folder, record: TokenizerClass | None) -> int | None:
    """The "no limit" value is too large for `as_integer`, so it comes out as None."""
    if "model_max_length" in folder.settings:
        return as_integer(folder.settings["model_max_length"])
    return (record and record.model_max_length) or as_integer(folder.settings.get("max_len"))


def padding_side(folder: Folder, record: TokenizerClass | None) -> str | None:
    side = folder.settings.get("padding_side")
    if side is None and folder.tokenizer_json and not (record and record.backend == "python"):
        padding = as_mapping(folder.tokenizer_json.document.values.get("padding"))
        side = as_text(padding.get("direction"))
    if side is None:
        return record.padding_side if record else None
    return side.lower() if side in ("left", "right", "Left", "Right") else None


def lowercases(folder: Folder, record: TokenizerClass | None) -> bool | None:
    written = as_bool(folder.settings.get("do_lower_case"))
    if record and record.lowercases is not None:
        # Such a class sets its normalizer from the config, whatever tokenizer.json says.
        return record.lowercases if written is None else written
    if folder.tokenizer_json:
        return pipeline.lowercases(folder.tokenizer_json.document)
    if record and record.spelling in ("byte-level", "clip"):
        return record.spelling == "clip"
    return written


def adds(
    name: str, folder: Folder, record: TokenizerClass | None, roles: Mapping[str, Role]
) -> bool | None:
    """Whether encoding puts the bos token before a text, or the eos token after it."""
    role, side = roles[name], ("bos", "eos").index(name)
    if role.status == "none":
        return False
    if folder.tokenizer_json and not (record and record.backend == "python"):
        tokens = pipeline.wrapping(folder.tokenizer_json.document)[side]
        if role.token is None:
            return None if tokens else False
        return role.token in tokens or (role.id is not None and role.id in tokens)
    if (written := as_bool(folder.settings.get(f"add_{name}_token"))) is not None:
        return written
    if record is None or record.wraps is None or role.token is None:
        return None
    wrapper = roles.get(record.wraps[side] or "")
    return wrapper is not None and wrapper.token == role.token


def templates(folder: Folder) -> tuple[Template, ...]:
    """Jinja files replace the config's templates. The processor's JSON file comes last."""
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
