"""A fine-tune splits or decodes text in another way than its base.

Compares what each loader ends up with: the normalizer, pre-tokenizer, model options, merges, the
tokens put round a text, and the decoder. A token that is no longer added or special counts too.
What saving again or extending a vocabulary brings is only info: other flags, further merges,
settings such as a language, and a change that only transformers 4 sees. Padding and truncation are
left alone.

Why it matters: Nothing fails, but the model is fed other ids than it was trained on.

Fix: Restore the base's steps, unless the model was trained with the new ones.
"""

import re
from collections.abc import Iterator

from catalog.checks.fine_tune import FineTune, PipelineChange
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic, Severity
from catalog.core.text import first_few
from catalog.core.tokenizer import ADDED, LOADERS, TRANSFORMERS_4, WRAPPING
from catalog.core.wording import as_json, evidence, joined, shown

# Each caller chooses these, or saved-padding-truncation reports them.
_IS_PER_CALL = re.compile(r"padding|truncation").match
_SETTING = "tokenizer_config."
# Saving again writes out a class's defaults, so only these settings are known to matter.
_SPLITTING_SETTINGS = (
    *("add_prefix_space", "do_lower_case", "keep_accents", "remove_space", "sp_model_kwargs"),
    *("split_by_punct", "split_special_tokens", "strip_accents", "tokenize_chinese_chars"),
)
# The steps of each loader say the rest of what `diff` finds in its section on the pipeline.
_BESIDE_THE_STEPS = {
    "algorithm": "the algorithm",
    "lowercases": "whether text is lowercased",
    "adds_bos": "whether bos is added",
    "adds_eos": "whether eos is added",
    "decoder": "the decoder",
}
_NAMES = {WRAPPING: "the tokens put round a text", ADDED: "the flags of added tokens"}


@rule("warning", needs=("files", "base", "base_ids"))
def check(pair: FineTune) -> Iterator[Diagnostic]:
    weighed = [(_weigh(pair, change), change) for change in pair.pipeline_changes]
    severity: Severity = "warning" if any(weight == "warning" for weight, _ in weighed) else "info"
    if not (changes := [change for weight, change in weighed if weight == severity]):
        return
    names = list(dict.fromkeys(map(_name, changes)))
    loaders = [change.loader for change in changes if change.loader]
    where = f" in {joined(loaders)}" if len(loaders) == len(changes) else ""
    harm = f"The same text can get other ids{where} than the base was trained on."
    if all(change.key == "decoder" for change in changes):
        harm = "The same ids can be decoded to other text."
    yield Diagnostic(
        file=pair.tuned.file_of("gguf", "tokenizer_json", "tokenizer_config"),
        key=None,
        message=f"It differs from {pair.the_base} in {first_few(names, 4)}. {harm}",
        fix=f"{pair.unless_trained_so}restore the base's, which `tokcat diff` shows",
        severity=severity,
        evidence=evidence(changes),
    )


def _weigh(pair: FineTune, change: PipelineChange) -> Severity | None:
    kind, key, old, new, loader = change
    if kind == "merges":
        # Further merges after the base's own are how a vocabulary is extended.
        return "warning" if key == "first_difference" or (key == "not_in_other" and old) else "info"
    if key in (f"{role}_token" for role in pair.base.roles):
        return None
    if kind == "flags":
        is_demoted = any(old.get(flag) and not new.get(flag) for flag in ("added", "special"))
        return "warning" if is_demoted and not pair.tuned.tokenizer.is_gguf else "info"
    if kind == "pipeline":
        # A GGUF file calls BERT's cls its bos.
        is_idle = key in ("adds_bos", "adds_eos") and not pair.base.role_token(key[-3:])
        return "warning" if key in _BESIDE_THE_STEPS and not is_idle else None
    if loader not in LOADERS or _IS_PER_CALL(key) or _follows_other_ids(pair, change):
        return None
    if key.startswith(_SETTING) and key.removeprefix(_SETTING) not in _SPLITTING_SETTINGS:
        return "info"
    # Merely saving a tokenizer again changes these too.
    return "info" if key == ADDED or loader == TRANSFORMERS_4 else "warning"


def _follows_other_ids(pair: FineTune, change: PipelineChange) -> bool:
    """Whether as many tokens are put round a text as before, and another rule says which."""
    if change.key != WRAPPING or not (pair.changed_ids or pair.changed_roles.keys() - {"pad"}):
        return False
    return list(map(len, change.old)) == list(map(len, change.new))


def _name(change: PipelineChange) -> str:
    if change.kind == "merges":
        return "the merges"
    if change.kind == "flags":
        return f"the flags of {shown(change.key)} ({as_json(change.new)})"
    return (_BESIDE_THE_STEPS | _NAMES).get(change.key, f"the {shown(change.key)}")
