"""A config gives an image, task or other special token a different id than the tokenizer.

Compares each id in the configs, nested or not, with that of the token of the same name:
`image_token_index` with the `image_token` of the tokenizer, the processor or the processor's class,
`mask_token_id` with `mask_token`, and so on. The entries of `task_to_id` and `lang_to_id`, and
Whisper's `no_timestamps_token_id`, name their tokens themselves. It is an error for those and for
image, video and audio tokens, and a warning for the rest. Negative sentinels and tokenizers with
custom code are not reported. A model's bos, eos and pad are checked by `config-id-mismatch`.

Why it matters: The model finds no place for an image in its prompt, or translates when it is asked
to transcribe.

Fix: Write the tokenizer's id of a placeholder into the config. For other tokens `--fix` does not do
it: first make sure that the tokenizer is the one that the model was trained with.
"""

from collections.abc import Iterator

from catalog.checks.advice.edits import path_of
from catalog.checks.advice.fixes import Fix, advice, fix_by
from catalog.checks.analysis.named_tokens import PLACEHOLDER_ROLES, Misnumbered, misnumbered
from catalog.checks.analysis.rows import swaps_out_placeholders
from catalog.checks.causes import id_causes
from catalog.checks.rule import rule
from catalog.core.edits import SetValue
from catalog.core.model import Cause, Diagnostic, Severity
from catalog.core.text import counted
from catalog.core.wording import agree, evidence, joined, shown, shown_ids
from catalog.loaders.configs.ids import is_media
from catalog.loaders.facts import ModelFacts

_PROMPT_ROLES = ("no_timestamps", "prev_sot", "decoder_start")
_MOST_EDITS = 4


@rule("error", fixable="safe", needs=("files", "loading"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    # Ids that are wrong together have one cause: the tokenizer and the config are of two models.
    if not (wrong := misnumbered(model)):
        return
    wrong.sort(key=lambda found: (_weigh(model, found)[0] != "error", _is_language(found)))
    severity, harm = _weigh(model, wrong[0])
    clashes = [_clash(model, found) for found in wrong[:3]]
    if more := len(wrong[3:]):
        clashes.append(f"{counted(more, 'more id')} {agree(more, 'differs', 'differ')} too")
    yield Diagnostic(
        file=wrong[0].claim.file,
        key=wrong[0].claim.key,
        message=f"{'; '.join(clashes)}. {harm}",
        evidence=evidence([(f.claim.key, f.claim.ids, f.id) for f in wrong]),
        causes=id_causes(i for f in wrong for i in f.claim.ids) | {Cause("other tokenizer")},
        severity=severity,
        **_fix(model, wrong),
    )


def _is_language(found: Misnumbered) -> bool:
    return "lang" in found.claim.role


def _is_prompt(found: Misnumbered) -> bool:
    return found.claim.entry is not None or found.claim.role in _PROMPT_ROLES


def _weigh(model: ModelFacts, found: Misnumbered) -> tuple[Severity, str]:
    if _is_prompt(found):
        return "error", "The model is prompted with the wrong task or language."
    if found.claim.file == model.settings_file:
        return "warning", (
            "transformers ignores this id, but programs that read it get the wrong token."
        )
    if is_media(found.claim.role):
        return "error", (
            "The model does not find the placeholders that the processor puts into a prompt."
        )
    return "warning", "The model uses the wrong token for this purpose."


def _clash(model: ModelFacts, found: Misnumbered) -> str:
    claim = found.claim
    key = shown(f"{claim.key}.{claim.entry}" if claim.entry else claim.key)
    stated = model.shown_id(claim.ids[0]) if len(claim.ids) == 1 else shown_ids(claim.ids)
    own = "is not in the vocabulary" if found.id is None else f"has id {found.id}"
    return f"{key} is {stated} but {shown(found.token)} {own}"


def _fix(model: ModelFacts, wrong: list[Misnumbered]) -> Fix:
    # The model was trained on its config's ids, so it is the tokenizer that is in doubt. Only a
    # placeholder, whose row is never used, can take any id.
    restore = "restore the tokenizer that the model was trained with"
    if len(wrong) > _MOST_EDITS or any(found.claim.entry for found in wrong):
        files = joined(found.claim.file for found in wrong)
        return advice(
            f"{restore}; if you are sure that this is that tokenizer, write its ids into {files}"
        )
    edits = [SetValue(found.claim.file, path_of(found.claim.key), found.id) for found in wrong]
    in_model = [found for found in wrong if found.claim.file != model.settings_file]
    if any(found.claim.role not in PLACEHOLDER_ROLES for found in in_model):
        return fix_by(
            model, edits, None, before=(f"{restore}; if you are sure that this is that tokenizer, ")
        )
    rows = None if swaps_out_placeholders(model) else model.tokenizer.embedding_rows
    if rows and (highest := max((found.id or 0 for found in in_model), default=0)) >= rows:
        return fix_by(model, edits, None, before=f"give id {highest} an embedding row, and ")
    return fix_by(model, edits, "safe")
