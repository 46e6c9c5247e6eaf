"""In transformers 5 the class builds other steps than tokenizer.json saves.

In version 5 a named class keeps only the vocabulary and merges of tokenizer.json. Fires when the
steps that it builds are not the saved ones, as with a GPT-2 class over a Split or Digits step. It
is only information if just odd spacing or a rare character is split otherwise, as in older Llama
and T5 folders. It is a warning all the same if version 5 deletes unknown characters for want of an
unk token, or finds added words in other places. A vocabulary of fewer than 256 tokens that has a
line break is taken to lack characters on purpose. Those two effects are also reported for a
SentencePiece model alone. The steps are known for the classes of BERT, GPT-2, RoBERTa, GPT-NeoX,
Qwen, CLIP, Whisper, Llama, Gemma, T5 and XLM-R, and their copies. Model types that are loaded with
the generic class are fine.

Why it matters: Version 5 gives a text other ids than version 4, llama.cpp and the tokenizers
library do.

Fix: Set `tokenizer_class` to `PreTrainedTokenizerFast`, which loads tokenizer.json as it is, and
write down the class's defaults. It is only advice where the finding is information, and for a class
whose own methods are needed, such as Whisper's.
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
    verbs = [
        f"{verb} {joined(map(_name, parts))}"
        for verb, parts in (("drops", lost), ("adds", gained))
        if parts
    ]
    effects = dict(_effects(model, saved))
    is_slight = (
        all(map(_is_slight, lost + gained))
        and _prepends(old) == _prepends(new)
        and not any(effects.values())
    )
    which = "Odd spacing, or a rare character," if is_slight else "Ordinary text"
    found = Diagnostic(
        file=naming_of_class(model)[0],
        key="tokenizer_class",
        message=(
            f"In transformers 5, {rebuilt.class_.name} builds its own pipeline in place of that "
            f"of {file.name}: it {', and '.join(verbs) or 'reorders the steps'}. {which} can get "
            f"other ids than in version 4 and in programs that read the file.{''.join(effects)}"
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
                f"In transformers 5, {v5.class_.name} builds another pipeline from {source} than "
                f"version 4 does, so a text can get other ids.{''.join(effects)}"
            ),
            severity="warning" if any(effects.values()) else "info",
            **use_generic_class(model) if model.folder.tokenizer_json else convert_with_version_4(),
        )
        yield unless_reported(found, Cause("class"))


def _effects(model: ModelFacts, saved: Loader) -> Iterator[tuple[str, bool]]:
    """Yield a sentence for each known effect of the change, and whether ordinary text meets it."""
    rebuilt = model.loaders.v5
    if rebuilt.drops_unknown_text and not saved.drops_unknown_text:
        sentence = " A character that the vocabulary lacks is deleted, instead of becoming unk."
        yield sentence, not model.has_small_alphabet
    # Special tokens with this flag are a fault in any version, and have a rule of their own.
    words = [t.token for t in model.tokenizer.listed if t.added and t.normalized and not t.special]
    if words and saved.normalizer_prepends and not rebuilt.normalizer_prepends:
        names = shown_tokens(words)
        yield f" Version 4 finds {names} only after a space, and version 5 anywhere.", True


def _parts(pipeline: Pipeline) -> list[Step]:
    """Return the steps, and then the model's options as if they were steps."""
    options = [{"type": key, "value": pipeline.model[key]} for key in sorted(pipeline.model)]
    return [*pipeline.normalizer, *map(_less_markers, pipeline.pre_tokenizer), *options]


def _less_markers(step: Step) -> Step:
    match step:
        case {"pattern": {"Regex": str(pattern)}}:
            return {**step, "pattern": {"Regex": pattern.removeprefix(_CLIP_MARKERS)}}
    return step


def _name(step: Step) -> str:
    return shown(str(step.get("type")))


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
