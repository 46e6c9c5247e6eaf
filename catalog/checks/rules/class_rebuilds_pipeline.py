"""In transformers 5 the tokenizer class replaces the pipeline that tokenizer.json saves.

In version 5 a model-specific class, such as `LlamaTokenizer`, keeps only the vocabulary and merges
of tokenizer.json. Fires when the steps that it builds are not the saved ones, as with a GPT-2 class
over a Split or Digits step. It is only `info` if just unusual spacing or a rare character is split
differently, as in older Llama and T5 folders. It is still a warning if version 5 deletes unknown
characters because it has no unk token, or finds added words in other places. A vocabulary of fewer
than 256 tokens that has a line break is taken to lack characters on purpose. Those two effects are
also reported for a SentencePiece model alone. The steps are known for the classes of BERT, GPT-2,
RoBERTa, GPT-NeoX, Qwen, CLIP, Whisper, Llama, Gemma, T5 and XLM-R, and their copies. Model types
that are loaded with the generic class are fine.

Why it matters: Version 5 gives a text different ids than version 4, llama.cpp and the tokenizers
library do.

Fix: Set `tokenizer_class` to `PreTrainedTokenizerFast`, which loads tokenizer.json as it is, and
write the class's defaults into the config. `--fix` does not do it for an info finding, or for a
class whose own methods are needed, such as Whisper's.
"""

import re
from collections.abc import Iterator

from catalog.checks.advice.generic_class import convert_with_version_4, use_generic_class
from catalog.checks.analysis.class_fit import naming_of_class
from catalog.checks.causes import Report, unless_reported
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.wording import evidence, joined, shown, shown_tokens
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import Loader
from catalog.loaders.pipeline import Pipeline, Step

_SLIGHT = (
    *("WhitespaceSplit", "Strip", "Prepend", "Metaspace", "NFC"),
    *("unk_token", "fuse_unk", "byte_fallback", "max_input_chars_per_word"),
)
# Only some CLIP files list these. As added tokens they are cut out before any pattern is tried.
_CLIP_MARKERS = r"<\|startoftext\|>|<\|endoftext\|>|"
_SPACING = re.compile(r"(?:[ ▁+]|\\s|\{2,})+")


@rule(
    "warning", fixable="unsafe", needs=("files", "loading"), follows=("tokenizer-class-mismatch",)
)
def check(model: ModelFacts) -> Iterator[Report]:
    yield from _with_unknown_steps(model)
    file = model.folder.tokenizer_json
    if file is None or not model.is_folder or model.custom_code:
        return
    rebuilt, in_4 = model.loaders.v5, model.loaders.v4
    # Version 4 has the saved steps, with the settings that both versions obey.
    saved = in_4 if model.choice.v4 and in_4.is_exact else model.loaders.tokenizers
    if not (rebuilt.is_exact and rebuilt.pipeline and saved and saved.pipeline):
        return
    old, new = _parts(saved.pipeline), _parts(rebuilt.pipeline)
    if old == new:
        return
    lost, gained = ([p for p in one if p not in other] for one, other in ((old, new), (new, old)))
    effects = dict(_effects(model, saved))
    is_slight = (
        all(map(_is_slight, lost + gained))
        and _prepends(old) == _prepends(new)
        and not any(effects.values())
    )
    which = "Text with unusual spacing or a rare character" if is_slight else "Ordinary text"
    found = Diagnostic(
        file=naming_of_class(model)[0],
        key="tokenizer_class",
        message=(
            f"In transformers 5, {rebuilt.class_.name} replaces the pipeline saved in {file.name} "
            f"with its own: it {_changes(lost, gained)}. {which} can get "
            "different ids than in transformers 4 and in programs that read the file "
            f"directly.{''.join(effects)}"
        ),
        evidence=evidence(lost, gained),
        severity="info" if is_slight else "warning",
        **use_generic_class(model, None if is_slight else "unsafe"),
    )
    yield unless_reported(found, Cause("class"))


def _with_unknown_steps(model: ModelFacts) -> Iterator[Report]:
    """Report the known effects where version 5's steps cannot be listed."""
    v5, source = model.loaders.working.get(5), model.tokenizer.vocabulary_source
    if not v5 or v5.is_exact or v5.class_.reads != "sentencepiece":
        return
    if effects := dict(_effects(model, model.loaders.v4)):
        found = Diagnostic(
            file=naming_of_class(model)[0],
            key="tokenizer_class",
            message=(
                f"In transformers 5, {v5.class_.name} builds a different pipeline from {source} "
                f"than in transformers 4, so a text can get different ids.{''.join(effects)}"
            ),
            severity="warning" if any(effects.values()) else "info",
            **use_generic_class(model) if model.folder.tokenizer_json else convert_with_version_4(),
        )
        yield unless_reported(found, Cause("class"))


def _effects(model: ModelFacts, saved: Loader) -> Iterator[tuple[str, bool]]:
    """Yield a sentence for each known effect of the change, and whether ordinary text meets it."""
    rebuilt = model.loaders.v5
    if rebuilt.drops_unknown_text and not saved.drops_unknown_text:
        sentence = (
            " transformers 5 deletes a character that the vocabulary lacks, instead of encoding "
            "it as the unk token."
        )
        yield sentence, not model.has_small_alphabet
    # Special tokens with this flag are a fault in any version, and have a rule of their own.
    words = [t.token for t in model.tokenizer.listed if t.added and t.normalized and not t.special]
    if words and saved.normalizer_prepends and not rebuilt.normalizer_prepends:
        names = shown_tokens(words)
        yield (
            (
                f" transformers 4 matches {names} only after a space, but transformers 5 matches "
                "anywhere."
            ),
            True,
        )


def _parts(pipeline: Pipeline) -> list[Step]:
    """Return the steps, and then the model's options as if they were steps."""
    options = [{"type": key, "value": pipeline.model[key]} for key in sorted(pipeline.model)]
    return [*pipeline.normalizer, *map(_less_markers, pipeline.pre_tokenizer), *options]


def _less_markers(step: Step) -> Step:
    match step:
        case {"pattern": {"Regex": str(pattern)}}:
            return {**step, "pattern": {"Regex": pattern.removeprefix(_CLIP_MARKERS)}}
    return step


def _changes(lost: list[Step], gained: list[Step]) -> str:
    old, new = ([shown(str(step.get("type"))) for step in steps] for steps in (lost, gained))
    by_verb = {
        "drops": [name for name in old if name not in new],
        "changes": [name for name in old if name in new],
        "adds": [name for name in new if name not in old],
    }
    verbs = [f"{verb} {joined(names)}" for verb, names in by_verb.items() if names]
    *others, last = verbs or ["reorders the steps"]
    return f"{', '.join(others)}, and {last}" if others else last


def _is_slight(step: Step) -> bool:
    pattern = step.get("pattern")
    if isinstance(pattern, dict):
        return all(_SPACING.fullmatch(str(text)) for text in pattern.values())
    return step.get("type") in _SLIGHT


def _prepends(steps: list[Step]) -> bool:
    return any(
        step.get("type") == "Prepend" or step.get("prepend_scheme") in ("always", "first")
        for step in steps
    )
