"""The edits that change which tokens encoding puts round a text."""

from collections.abc import Sequence
from itertools import chain

from catalog.checks.advice.edits import set_setting
from catalog.checks.advice.fixes import Fix, advice, fix_by, in_words
from catalog.core.edits import SetValue
from catalog.core.json_values import as_mapping
from catalog.core.tokenizer import Role
from catalog.loaders.facts import ModelFacts


def set_wrapping(model: ModelFacts, role: Role, *, adds: bool, before: str = "") -> Fix:
    """Return the fix after which every loader adds the bos or eos token, or none does."""
    key = model.setting_key(f"add_{role.role}_token")
    if model.gguf:
        return fix_by(model, [set_setting(model, key, adds)], None, before=before)
    saved, library = model.folder.tokenizer_json, model.loaders.tokenizers
    edits = [set_setting(model, key, adds)] if model.settings.get(key, False) is not adds else []
    if saved and library and library.wrapping and library.adds(role) is not adds:
        sides, side = library.wrapping.ids(), role.role == "eos"
        sides[side] = [role.id, *sides[side]] if adds else [i for i in sides[side] if i != role.id]
        if not has_plain_post_processor(model) or not all(
            type(i) is int and model.token_at(i) for i in chain(*sides)
        ):
            how = "add" if adds else "leave out"
            setting = f"{in_words(edits)}, and " if edits else ""
            return advice(
                f"{before}{setting}make the post-processor of {saved.name} {how} {role.role}"
            )
        edits.append(SetValue(saved.name, ("post_processor",), template_processor(model, *sides)))
    if not edits:
        return advice(f"{before}use a tokenizer class that supports {key}")
    return fix_by(model, edits, "unsafe", before=before)


def has_plain_post_processor(model: ModelFacts) -> bool:
    """Return whether the post-processor does nothing but add tokens, so that it can be replaced."""
    saved = model.folder.tokenizer_json
    step = saved.document.values.get("post_processor") if saved else None
    return step is None or as_mapping(step).get("type") == "TemplateProcessing"


def template_processor(
    model: ModelFacts, before: Sequence[int], after: Sequence[int]
) -> dict[str, object]:
    """Return a post-processor that puts these ids round a text, as version 4 would make it."""
    tokens = {token_id: model.token_at(token_id) for token_id in (*before, *after)}

    def pieces(text: str, type_id: int) -> list[object]:
        first, last = (
            [{"SpecialToken": {"id": tokens[i], "type_id": type_id}} for i in ids]
            for ids in (before, after)
        )
        return [*first, {"Sequence": {"id": text, "type_id": type_id}}, *last]

    return {
        "type": "TemplateProcessing",
        "single": pieces("A", 0),
        "pair": pieces("A", 0) + pieces("B", 1),
        "special_tokens": {t: {"id": t, "ids": [i], "tokens": [t]} for i, t in tokens.items()},
    }
