"""The tokenizer has no length limit, although the model has one.

Fires when `model_max_length` is absent, or is the huge number that stands for no limit, and
config.json describes a model with learned position embeddings, such as BERT, RoBERTa or GPT-2. It
does not fire for rotary, ALiBi or relative positions, when the older `max_len` sets the limit,
without a config.json, or without a tokenizer.

Why it matters: `truncation=True` has no effect, and the first long input crashes the model.

Fix: Set `model_max_length` to the number of usable positions.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import set_max_length
from catalog.checks.advice.fixes import advice, fix_by
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.loaders.configs.architecture import positive_int
from catalog.loaders.facts import ModelFacts

_KEY = "model_max_length"


@rule("warning", fixable="safe")
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    network = model.architecture
    if model.tokenizer.model_max_length is not None or network is None:
        return
    if network.position_kind != "learned" or model.folder.cannot_see("tokenizer_config"):
        return
    # Without a tokenizer there is no length to set.
    if model.tokenizer.vocabulary_source is None and model.folder.config is None:
        return
    if (positive_int(model.settings.get("max_len")) or 1e20) < 1e20:
        return
    file, limit = model.settings_file, network.position_limit
    state = (
        "is not set"
        if model.settings.get(_KEY) is None
        else 'is the huge number that means "no limit"'
    )
    if limit:
        positions = f"{limit.usable} positions"
        fix = fix_by(model, [set_max_length(model, _KEY, limit.usable)], "safe")
    else:
        positions = "a fixed number of positions"
        fix = advice(f'set "{_KEY}" to that number in {file}')
    yield Diagnostic(
        file=file,
        key=_KEY,
        message=(
            f"{_KEY} {state}, but the model has only {positions} ({network.file}). "
            "truncation=True has no effect, and longer input crashes the model."
        ),
        **fix,
    )
