"""A fine-tune splits or decodes text differently from its base.

Compares what each loader ends up with: the normalizer, pre-tokenizer, model options, merges, the
special tokens added around a text, and the decoder. It also counts if a token is no longer added or
special, if an ordinary token has become an added one, or if a token that the base's texts hold
strips spaces or matches words differently. What saving again or extending a vocabulary brings is
only info: other flags, further merges, and settings such as a language. Padding and truncation are
not reported.

Why it matters: Nothing fails, but the model is fed different ids than it was trained on.

Fix: Restore the base's steps, unless the model was trained with the new ones.
"""

import posixpath
from collections.abc import Iterator

from catalog.checks.fine_tune import FineTune, PipelineChange
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic, Severity
from catalog.core.text import first_few
from catalog.core.tokenizer import ADDED, LOADERS, TOKENIZERS, TRANSFORMERS_4, WRAPPING
from catalog.core.wording import as_json, evidence, joined, shown
from catalog.loaders.added_tokens import is_control
from catalog.loaders.encoding.added import NOT_ADDED
from catalog.loaders.encoding.settings import SPEC_PREFIX, is_known_to_split, is_per_call

# `normalized` is not among these, since saving again changes it.
_MATCHING = ("lstrip", "rstrip", "single_word")
# The loaders' steps cover everything else in the pipeline section of `diff`.
_BESIDE_THE_STEPS = {
    "algorithm": "the algorithm",
    "lowercases": "whether text is lowercased",
    "adds_bos": "whether bos is added",
    "adds_eos": "whether eos is added",
    "decoder": "the decoder",
}
_NAMES = {WRAPPING: "the special tokens added around a text", ADDED: "the flags of added tokens"}


@rule("warning", needs=("files", "base", "base_ids"))
def check(pair: FineTune) -> Iterator[Diagnostic]:
    weighed = [(_weigh(pair, change), change) for change in pair.pipeline_changes]
    severity: Severity = "warning" if any(weight == "warning" for weight, _ in weighed) else "info"
    if not (changes := [change for weight, change in weighed if weight == severity]):
        return
    names = list(dict.fromkeys(map(_name, changes)))
    loaders = [change.loader for change in changes if change.loader and change.loader in LOADERS]
    where = f" in {joined(loaders)}" if len(loaders) == len(changes) else ""
    harm = f"The same text can get different ids{where} than the base was trained on."
    if all(change.key == "decoder" for change in changes):
        harm = "The same ids can be decoded to different text."
    yield Diagnostic(
        file=pair.tuned.file_of("gguf", "tokenizer_json", "tokenizer_config"),
        key=None,
        message=(
            f"This tokenizer differs from that of {pair.the_base} in {first_few(names, 4)}. {harm}"
        ),
        fix=(
            f"{pair.unless_trained_so}restore the base's settings (`tokcat diff` shows the "
            "differences)"
        ),
        severity=severity,
        evidence=evidence(changes),
    )


def _weigh(pair: FineTune, change: PipelineChange) -> Severity | None:
    """Return how grave a change is, or None if it is harmless or is reported in another way."""
    kind, key, old, _, _ = change
    if kind == "added word":
        return "warning"
    if kind == "merges":
        # Further merges after the base's own are how a vocabulary is extended.
        return "warning" if key == "first_difference" or (key == "not_in_other" and old) else "info"
    if key in (f"{role}_token" for role in pair.base.roles):
        return None
    if kind == "flags":
        return "warning" if _changes_matching(pair, change) else "info"
    if kind == "pipeline":
        # A GGUF file calls BERT's cls its bos.
        is_idle = key in ("adds_bos", "adds_eos") and not pair.base.role_token(key[-3:])
        return "warning" if key in _BESIDE_THE_STEPS and not is_idle else None
    return _weigh_step(pair, change)


def _changes_matching(pair: FineTune, change: PipelineChange) -> bool:
    """Return whether a token's new flags change the ids of texts that the base was trained on."""
    _, token, old, new, _ = change
    if pair.tuned.tokenizer.is_gguf:
        return False
    if any(old.get(flag) and not new.get(flag) for flag in ("added", "special")):
        return True
    if pair.base.tokenizer.is_gguf or new.keys().isdisjoint(_MATCHING):
        return False
    # A text holds a special or control token only where a chat template writes it.
    is_special = any(t.token == token and t.special for t in pair.base.tokenizer.listed)
    return not (is_special or is_control(token)) or pair.base.template_writes(token)


def _weigh_step(pair: FineTune, change: PipelineChange) -> Severity | None:
    _, key, old, new, loader = change
    if loader not in LOADERS:
        return "warning" if _changes_second_file(pair, change) else None
    # Saved padding and truncation have a rule of their own.
    if is_per_call(key) or _follows_other_ids(pair, change):
        return None
    if key == ADDED:
        is_grave = loader == TOKENIZERS and _drops_added_token(pair, change)
    elif loader == TRANSFORMERS_4:
        is_grave = _changes_only_version_4(pair, change)
    else:
        is_grave = not key.startswith(SPEC_PREFIX) or is_known_to_split(key, old, new)
    return "warning" if is_grave else "info"


def _changes_second_file(pair: FineTune, change: PipelineChange) -> bool:
    """Return whether a file changed that loading splits by, although the vocabulary did not.

    Marian's source.spm and PhoBERT's bpe.codes are such files. The spec of a file has its name.
    """
    loaded = {posixpath.basename(file.name) for file in pair.base.files if not file.spare}
    is_same_vocabulary = pair.base.tokenizer.vocabulary == pair.tuned.tokenizer.vocabulary
    return change.key in ("pieces", "merges") and is_same_vocabulary and change.loader in loaded


def _drops_added_token(pair: FineTune, change: PipelineChange) -> bool:
    """Return whether tokenizer.json has lost an added token that the other files still declare."""
    in_base = (t.token for t in pair.base.tokenizer.listed if t.added)
    return any(change.new.get(token) == NOT_ADDED != change.old.get(token) for token in in_base)


def _changes_only_version_4(pair: FineTune, change: PipelineChange) -> bool:
    """Return whether a change in transformers 4 is certain, and no other loader shows it."""
    _, key, old, new, _ = change
    if any(other.key == key and other != change for other in pair.pipeline_changes if other.loader):
        return False
    if key.startswith(SPEC_PREFIX):
        are_stated = isinstance(old, bool) and isinstance(new, bool)
        return are_stated and is_known_to_split(key, old, new)
    # Saving again converts a class's own files to a tokenizer.json, whose steps are written anew.
    in_base, in_tuned = (bool(side.file_of("tokenizer_json")) for side in (pair.base, pair.tuned))
    are_known = isinstance(old, list) and isinstance(new, list)
    return key in ("normalizer", "pre_tokenizer", WRAPPING) and are_known and in_base == in_tuned


def _follows_other_ids(pair: FineTune, change: PipelineChange) -> bool:
    """Return whether as many tokens are put round a text, and another rule reports their ids."""
    if change.key != WRAPPING or not (pair.changed_ids or pair.changed_roles.keys() - {"pad"}):
        return False
    return list(map(len, change.old)) == list(map(len, change.new))


def _name(change: PipelineChange) -> str:
    if change.kind == "merges":
        return "the merges"
    if change.kind == "added word":
        return f"whether {shown(change.key)} is an added token"
    if change.kind == "flags":
        return f"the flags of {shown(change.key)} ({as_json(change.new)})"
    return (_BESIDE_THE_STEPS | _NAMES).get(change.key, f"the {shown(change.key)}")
