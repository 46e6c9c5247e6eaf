"""tokenizer_config.json has a setting that contradicts tokenizer.json.

Fires when `add_bos_token` or `add_eos_token` contradicts the post-processor, and when
`add_prefix_space`, `do_lower_case`, `strip_accents` or `tokenize_chinese_chars`, set or by default,
contradicts the saved step that the class writes it into. An absent `add_bos_token` contradicts
nothing, and a false one that transformers ignores is only `info`.

Why it matters: One text gets different ids in different loaders.

Fix: Make both files say what the model was trained with. The suggested fix follows
tokenizer_config.json where its key makes transformers 4 add bos or eos, and otherwise follows
tokenizer.json.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_setting
from catalog.checks.advice.fixes import Fix, fix_by, in_words
from catalog.checks.advice.wrapping import has_plain_post_processor, template_processor
from catalog.checks.causes import Report, unless_reported
from catalog.checks.rule import rule
from catalog.core.edits import Edit, Fixable, SetValue
from catalog.core.model import Cause, Diagnostic
from catalog.core.tokenizer import Role
from catalog.core.wording import as_json, shown
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import Loader
from catalog.loaders.pipeline import Pipeline

_STEP_KEYS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}


@rule("warning", fixable="unsafe", needs=("files", "loading"), follows=("prompt-ends-with-eos",))
def check(model: ModelFacts) -> Iterator[Report]:
    saved, library = model.folder.tokenizer_json, model.loaders.tokenizers
    if saved and library and library.pipeline and model.is_folder and not model.custom_code:
        yield from _wrapping(model, saved.name, library)
        yield from _steps(model, saved.name, library.pipeline)


def _wrapping(model: ModelFacts, file: str, saved: Loader) -> Iterator[Report]:
    versions = [model.loaders.v4, model.loaders.v5] if model.choice.v4 else [model.loaders.v5]
    for role in (model.roles["bos"], model.roles["eos"]):
        key, token = f"add_{role.role}_token", role.token
        wanted, adds = model.settings.get(key), saved.adds(role)
        if (
            not token
            or model.role_id(role.role) is None
            or type(wanted) is not bool
            or wanted == adds
        ):
            continue
        obeyed = [loader.adds(role) == wanted for loader in versions if loader.wrapping]
        if len(set(obeyed)) > 1:
            harm = "transformers 4 and 5 give different ids."
        elif any(obeyed):
            harm = "Programs that read only tokenizer.json give different ids than transformers."
        else:
            harm = "transformers ignores this setting, but a GGUF converter follows it."
        found = Diagnostic(
            file=model.settings_file,
            key=key,
            message=(
                f"{key} is {as_json(wanted)}, but the post-processor of {file} "
                f"{'adds' if adds else 'does not add'} {shown(token)}. {harm}"
            ),
            causes=frozenset({Cause("key", key)}),
            severity="warning" if wanted or any(obeyed) else "info",
            **_wrapping_fix(model, file, set_setting(model, key, adds), role, wanted),
        )
        yield unless_reported(found, Cause("key", key))


def _wrapping_fix(model: ModelFacts, file: str, follow_file: Edit, role: Role, wanted: bool) -> Fix:
    """Side with the key if version 4 obeys it, since training then most likely did too."""
    wrapping = model.loaders.v4.wrapping if model.choice.v4 else None
    if wrapping and wrapping.adds(role) == wanted:
        if has_plain_post_processor(model):
            edit = SetValue(file, ("post_processor",), template_processor(model, *wrapping.ids()))
            before = "if the model was trained with transformers 4, "
            after = f"; if not, {in_words([follow_file])}"
            return fix_by(model, [edit], "unsafe", before=before, after=after)
        return _follow(model, file, follow_file, None, "correct the post-processor")
    return _follow(model, file, follow_file, "unsafe", "correct the post-processor")


def _follow(model: ModelFacts, file: str, edit: Edit, fixable: Fixable | None, other: str) -> Fix:
    before = f"if the model was trained with {file} as it is, "
    return fix_by(model, [edit], fixable, before=before, after=f"; if not, {other}")


def _steps(model: ModelFacts, file: str, saved: Pipeline) -> Iterator[Diagnostic]:
    """Report the settings that version 4 writes into the saved steps against their saved values."""
    in_4 = model.loaders.v4
    if not (model.choice.v4 and in_4.is_exact and in_4.pipeline):
        return
    before, after = _settings_in(saved), _settings_in(in_4.pipeline)
    differing = [key for key in before if key in after and before[key] != after[key]]
    # Accents are stripped along with the case, unless a key of their own says otherwise.
    for key in differing[:1] if "do_lower_case" in differing else differing:
        state = f"is {as_json(model.settings[key])}" if key in model.settings else "is not set"
        edit = set_setting(model, key, before[key])
        yield Diagnostic(
            file=model.settings_file,
            key=key,
            message=(
                f"{key} {state}, but {file} was saved with {as_json(before[key])}. transformers 4 "
                "overrides the saved value, so it gives different ids than programs that read "
                f"only {file}."
            ),
            **_follow(model, file, edit, "unsafe", f"save {file} again"),
        )


def _settings_in(pipeline: Pipeline) -> dict[str, bool]:
    found = {"add_prefix_space": {"type": "PrefixSpace"} in pipeline.pre_tokenizer}
    for step in pipeline.normalizer:
        if step.get("type") == "BertNormalizer":
            found |= {key: bool(step.get(name)) for key, name in _STEP_KEYS.items()}
    return found
