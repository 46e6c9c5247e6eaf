"""A fine-tune changes or drops a special token of its base, such as eos or pad.

Compares each special token that the base sets, from bos to `image_token`, and the other ids that
both configs state, such as `decoder_start_token_id`. What chat fine-tunes do on purpose is only
info: another pad token, an eos at which generation stops, and a bos or eos that the chat template
writes. So are a forced id, and the special tokens of a GGUF file other than bos and eos, which
converters often leave out.

Why it matters: Texts are framed with tokens that the base never saw in that place.

Fix: Restore the base's token, unless the model was trained with the new one.
"""

from collections import Counter
from collections.abc import Iterator

from catalog.checks.causes import Report, unless_reported
from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.tokenizer import Role
from catalog.core.wording import evidence, shown


@rule("warning", needs=("files", "base"), follows=("base-stop-ids-changed",))
def check(pair: FineTune) -> Iterator[Report]:
    files = {file.name for file in pair.tuned.files}
    for name, new in pair.changed_roles.items():
        old = pair.base.roles[name]
        if name == "pad" and new.token:
            # This is what pad-is-eos advises, and a pad token's row is never trained anyway.
            fix = "none is needed"
        else:
            fix = f"{pair.unless_trained_so}restore {shown(old.token or '')}"
        source = new.source if new.source in files else None
        found = Diagnostic(
            file=source or pair.tuned.file_of("tokenizer_config"),
            key=None if pair.tuned.file_of("gguf") else f"{name}_token",
            message=(
                f"The {name} token is {_shown(new)} in this model, but {_shown(old)} in "
                f"{pair.the_base}."
            ),
            fix=fix,
            severity="info" if _is_usual(pair, new) else "warning",
            evidence=evidence(old.token, new.token),
        )
        yield unless_reported(found, Cause("role", name))
    yield from _changed_ids(pair)


def _changed_ids(pair: FineTune) -> Iterator[Report]:
    """Compare the ids that only a config gives, such as the one that starts the decoder."""
    of_base = {(claim.file, claim.key): claim.id for claim in pair.base.tokenizer.declared_ids}
    counts = Counter((c.file, c.key) for c in pair.tuned.tokenizer.declared_ids)
    seen = {"bos", "eos", "pad", *pair.changed_roles}
    for claim in pair.tuned.tokenizer.declared_ids:
        old = of_base.get(place := (claim.file, claim.key), claim.id)
        if old == claim.id or old in pair.changed_ids or claim.role in seen or counts[place] > 1:
            continue
        seen.add(claim.role)
        found = Diagnostic(
            file=claim.file,
            key=claim.key,
            message=(
                f"{shown(claim.key)} is {pair.tuned.shown_id(claim.id)}, but "
                f"{pair.base.shown_id(old)} in {pair.the_base}."
            ),
            fix=f"{pair.unless_trained_so}set it back to {old}",
            # Translation models choose their target language this way.
            severity="info" if claim.role.startswith("forced_") else "warning",
        )
        yield unless_reported(found, Cause("key", claim.key))


def _shown(role: Role) -> str:
    if role.token is None:
        return "unset"
    return shown(role.token) + ("" if role.id is None else f" (id {role.id})")


def _is_usual(pair: FineTune, role: Role) -> bool:
    if pair.tuned.tokenizer.is_gguf and role.role not in ("bos", "eos"):
        return True
    if role.token is None:
        return False
    if role.role == "pad":
        return True
    stop = pair.tuned.stop_ids or pair.inherited_stop_ids
    # An adapter without a vocabulary may name a token that only its base numbers.
    token_id = pair.base.tokenizer.listed_ids().get(role.token) if role.id is None else role.id
    if role.role == "eos" and stop and token_id in stop.ids:
        return True
    return role.role in ("bos", "eos") and pair.tuned.template_writes(role.token)
