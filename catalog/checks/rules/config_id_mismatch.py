"""A model config gives eos, bos or pad a different id than the tokenizer does.

Compares the tokenizer's eos, bos and pad ids with those in config.json and generation_config.json.
A wrong bos or pad is a warning. A wrong eos is an error, or a warning if custom code or an
unreadable generation_config.json could explain it. It is only `info` when generation does not read
the wrong eos (that of config.json beside a generation_config.json, or that of an adapter), when the
config's eos is a well-known turn end such as `<|im_end|>` and the chat template is missing, and for
the eos and bos of a model that does not generate. It does not fire when either side is unset, when
a list includes the tokenizer's id, when the config's eos is the token with which the chat template
ends a turn, or for ids that the model never uses, as in CLIP and CTC speech models. Where
`role-conflict`, `id-out-of-range` or `stop-token-missing` finds the cause, only that rule reports
it.

Why it matters: Generation stops on the wrong token or runs to its length limit, or a real token is
treated as padding.

Fix: Write the tokenizer's ids into both configs. That is safe if the other config agrees with the
tokenizer, or if the id is that of a plain word or of another special token; but never if a stop id
may have been meant, or if the pad token has another use. `--fix` does not do it if the id has no
embedding row, with custom code or no vocabulary, and for the pad id of a model that offsets its
position ids by it.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.advice.edits import moves_positions, set_ids
from catalog.checks.advice.fixes import Fix, fix_by, safe_if
from catalog.checks.advice.generic_class import name_class
from catalog.checks.advice.padding import instead_of_eos
from catalog.checks.analysis.class_fit import class_of_the_type
from catalog.checks.analysis.stops import disagrees, is_wrong_stop, only_vllm_stops_at
from catalog.checks.causes import Report, Symptoms, id_causes
from catalog.checks.rule import rule
from catalog.core.edits import Edit
from catalog.core.model import Cause, Diagnostic, Severity
from catalog.core.wording import agree, evidence, joined, shown_ids
from catalog.loaders.added_tokens import is_control
from catalog.loaders.classes import TokenizerClass
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.configs.stop_ids import FROM_BASE, UNSEEN, UnknownStops
from catalog.loaders.facts import ModelFacts

_HARM = {
    "eos": "Generation stops on the wrong token, or not at all.",
    "bos": "Generation without a prompt starts from the wrong token.",
    "pad": "The model treats the wrong token as padding.",
}
_USUAL_TURN_ENDS = ("<|im_end|>", "<|eot_id|>", "<|end|>", "<end_of_turn>")


@rule("error", fixable="safe", follows=("id-out-of-range", "role-conflict", "stop-token-missing"))
def check(model: ModelFacts) -> Iterator[Report]:
    wrong = [claim for claim in model.config_ids if claim.role in _HARM and disagrees(model, claim)]
    yield Symptoms(wrong, partial(_causes_of, model), partial(_findings, model))


def _causes_of(model: ModelFacts, claim: ConfigIds) -> Iterator[Cause]:
    # The config is right, and the tokenizer gives the role to the wrong token.
    yield Cause("role", claim.role)
    yield from (Cause("role", (claim.role, token_id)) for token_id in claim.ids)
    if not is_wrong_stop(model, claim):
        yield Cause("key", (claim.file, claim.key))
        if min(claim.ids) >= (model.tokenizer.embedding_rows or 2**63):
            yield from id_causes(claim.ids)


def _findings(model: ModelFacts, claims: list[ConfigIds]) -> Iterator[Diagnostic]:
    # GPT-2's default configs, for one, give bos and eos the same wrong id. That is one finding.
    alike: dict[tuple[int, object], list[list[ConfigIds]]] = {}
    for role in _HARM:
        own_id, wrong = model.role_id(role), [claim for claim in claims if claim.role == role]
        if wrong and own_id is not None:
            values = own_id, tuple((claim.file, *claim.ids) for claim in wrong)
            wrong.sort(key=lambda claim: claim != model.stop_ids)
            alike.setdefault(values, []).append(wrong)
    for (own_id, _), by_role in alike.items():
        yield _finding(model, own_id, by_role)


def _stops_like_a_chat_model(model: ModelFacts, claim: ConfigIds) -> bool:
    return not model.templates and model.token_at(claim.ids[0]) in _USUAL_TURN_ENDS


def _weigh(model: ModelFacts, role: str, wrong: list[ConfigIds]) -> tuple[Severity, str]:
    if role != "pad" and model.never_generates:
        return "info", (
            "This model does not generate text, so only tools that read this id from the config "
            "are affected."
        )
    if role != "eos":
        return "warning", _HARM[role]
    stop = model.stated_stops
    if stop == FROM_BASE:
        return "info", "An adapter runs with the stop ids of its base, so it is not affected."
    if stop == UNSEEN:
        return "warning", (
            "Unless generation_config.json corrects it, generation stops on the wrong token."
        )
    if isinstance(stop, UnknownStops):
        return "warning", (
            "If the model's own code reads that key, generation stops on the wrong token."
        )
    if not stop.ids:
        return "info", f"Generation reads only {stop.file}, which has no stop id."
    if stop not in wrong:
        return "info", f"Generation follows {stop.file}, so it is not affected."
    if _stops_like_a_chat_model(model, stop):
        return "info", (
            "The config's token ends a chat turn, so it would be right with a chat template, but "
            "the folder has none."
        )
    if model.custom_code:
        return "warning", (
            "Unless the tokenizer's own code overrides it, generation stops on the wrong token."
        )
    if only_vllm_stops_at(model, model.role_id("eos")):
        return "error", (
            "transformers stops on the wrong token or not at all, while vLLM stops at the "
            "tokenizer's eos as well."
        )
    return "error", _HARM[role]


def _finding(model: ModelFacts, own_id: int, by_role: list[list[ConfigIds]]) -> Diagnostic:
    wrong, roles = by_role[0], [claims[0].role for claims in by_role]
    severity, harm = _weigh(model, roles[0], wrong)
    files_by_value: dict[str, list[str]] = {}
    for claim in wrong:
        value = model.shown_id(claim.ids[0]) if len(claim.ids) == 1 else shown_ids(claim.ids)
        files_by_value.setdefault(value, []).append(claim.file)
    values = joined(f"{value} in {joined(files)}" for value, files in files_by_value.items())
    verb = agree(len(roles), "is", "are")
    return Diagnostic(
        file=wrong[0].file,
        key=wrong[0].key,
        message=(
            f"{joined(f'{role}_token_id' for role in roles)} {verb} {values}, but the tokenizer's "
            f"{joined(roles)} {verb} {model.shown_id(own_id)}. {harm}"
        ),
        evidence=evidence(own_id, [(c.file, c.key, c.ids) for claims in by_role for c in claims]),
        causes=id_causes(i for claims in by_role for claim in claims for i in claim.ids),
        severity=severity,
        **_fix(model, own_id, by_role),
    )


def _fix(model: ModelFacts, own_id: int, by_role: list[list[ConfigIds]]) -> Fix:
    claims = [claim for wrong in by_role for claim in wrong]
    first, rows = claims[0], model.tokenizer.embedding_rows
    if (own := class_of_the_type(model)) and _is_default_of(own, model, first):
        why = f"the config is right for {model.tokenizer.model_type}, so "
        return fix_by(model, name_class(model, own.name), "unsafe", before=why)
    if not model.custom_code and (fix := instead_of_eos(model, claims)):
        return fix
    edits = [edit for wrong in by_role for edit in _edits(model, own_id, wrong)]
    if model.custom_code:
        ask = f"see which {first.role} id the tokenizer's own code gives; only if it is {own_id}, "
        return fix_by(model, edits, None, before=ask)
    if rows and own_id >= rows:
        resize = f"resize the embedding so that id {own_id} has a row, train it, and only then "
        return fix_by(model, edits, None, before=resize)
    if any(moves_positions(model, claim.role) for claim in claims):
        caution = " before training, since this model offsets its position ids by it"
        return fix_by(model, edits, None, after=caution)
    if model.tokenizer.vocabulary is None and None in map(model.token_at, first.ids):
        return fix_by(model, edits, None, before="unless the model was trained with that id, ")
    is_certain = all(_is_plainly_wrong(model, own_id, claim) for claim in claims)
    return fix_by(model, edits, safe_if(is_certain))


def _edits(model: ModelFacts, own_id: int, wrong: list[ConfigIds]) -> Iterator[Edit]:
    for claim in wrong:
        is_stop = claim.role == "eos" and _stops_like_a_chat_model(model, claim)
        adds = len(claim.ids) > 1 or is_stop
        yield from set_ids(model, claim, [*claim.ids, own_id] if adds else own_id)


def _is_plainly_wrong(model: ModelFacts, own_id: int, claim: ConfigIds) -> bool:
    """Return whether the config is outvoted, or its token cannot have been meant for the role."""
    if any(other.role == claim.role and own_id in other.ids for other in model.config_ids):
        return True
    if claim.role == "eos":
        return is_wrong_stop(model, claim) and None not in map(model.token_at, claim.ids)
    token = model.token_at(claim.ids[0])
    has_other_role = any(role.token == token for role in model.roles.values())
    return token is not None and (has_other_role or not is_control(token))


def _is_default_of(class_: TokenizerClass, model: ModelFacts, claim: ConfigIds) -> bool:
    """Return whether the role's token is a default, and this class's would be the config's."""
    is_unnamed = model.is_class_default(model.roles[claim.role])
    return is_unnamed and model.id_of(class_.roles.get(claim.role, "")) in claim.ids
