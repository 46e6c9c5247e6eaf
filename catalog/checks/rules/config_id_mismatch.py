from collections.abc import Iterator

from catalog.checks import model_types
from catalog.checks.rule import Finding, Rule
from catalog.checks.subject import ConfigIds, Subject
from catalog.checks.wording import joined, set_key, shown_ids
from catalog.domain.model import Severity

_HARM = {
    "eos": "Generation stops on the wrong token, or not at all.",
    "bos": "Generation without a prompt starts from the wrong token.",
    "pad": "The model treats the wrong token as padding.",
}
_USUAL_TURN_ENDS = ("<|im_end|>", "<|eot_id|>", "<|end|>", "<end_of_turn>")


def check(model: Subject) -> Iterator[Finding]:
    if model.architecture and model.architecture.is_among(model_types.IGNORE_CONFIG_IDS):
        return
    for role in _HARM:
        own_id = model.role_id(role)
        if own_id is None or model.is_idle(role):
            continue
        wrong = [
            claim
            for claim in model.config_ids
            if claim.role == role and max(claim.ids) >= 0 and not model.is_meant(own_id, claim.ids)
        ]
        if role == "eos":
            wrong = [claim for claim in wrong if not _stops_at_turn_end(model, claim)]
        if wrong:
            yield _finding(model, role, own_id, sorted(wrong, key=lambda c: c != model.stop_ids))


def _stops_at_turn_end(model: Subject, claim: ConfigIds) -> bool:
    return any(model.is_meant(token_id, claim.ids) for token_id in model.turn_end_ids)


def _weigh(model: Subject, role: str, wrong: list[ConfigIds]) -> tuple[Severity, str]:
    if role != "pad" and model.never_generates:
        return "info", "This model does not generate, so only tools that read the id are misled."
    if role != "eos":
        return "warning", _HARM[role]
    if model.stop_ids is None:
        return "warning", "Unless generation_config.json corrects it, generation stops wrongly."
    if model.stop_ids not in wrong:
        return "info", f"Generation follows {model.stop_ids.file}, so is not affected."
    if model.custom_code:
        return "warning", "Unless the tokenizer's own code overrides it, generation stops wrongly."
    if not model.templates and model.token_at(model.stop_ids.ids[0]) in _USUAL_TURN_ENDS:
        return "warning", "That is right only for a chat template, and the folder has none."
    return "error", _HARM[role]


def _finding(model: Subject, role: str, own_id: int, wrong: list[ConfigIds]) -> Finding:
    first = wrong[0]
    severity, harm = _weigh(model, role, wrong)
    files_by_value: dict[str, list[str]] = {}
    for claim in wrong:
        value = model.shown_id(claim.ids[0]) if len(claim.ids) == 1 else shown_ids(claim.ids)
        files_by_value.setdefault(value, []).append(claim.file)
    values = joined(f"{value} in {joined(files)}" for value, files in files_by_value.items())
    files_by_fix: dict[tuple[str, tuple[int, ...]], list[str]] = {}
    for claim in wrong:
        # A turn's end is added to the stop ids, as stop-token-missing also advises.
        adds = len(claim.ids) > 1 or (role == "eos" and own_id in model.turn_end_ids)
        others = tuple(claim.ids) if adds else ()
        files_by_fix.setdefault((claim.key, others), []).append(claim.file)
    return Finding(
        file=first.file,
        key=first.key,
        message=(
            f"{role}_token_id is {values}, but the tokenizer's {role} is "
            f"{model.shown_id(own_id)}. {harm}"
        ),
        fix=joined(
            set_key(key, [*others, own_id] if others else own_id, *files)
            for (key, others), files in files_by_fix.items()
        ),
        severity=severity,
    )


RULE = Rule(
    name="config-id-mismatch",
    severity="error",
    summary="A model config gives eos, bos or pad another id than the tokenizer does.",
    explanation=(
        "Compares the tokenizer's eos, bos and pad ids with those in config.json and "
        "generation_config.json. A wrong bos or pad is a warning. A wrong eos is an error, or a "
        "warning if custom code, an unreadable generation_config.json or a missing chat template "
        "could explain it. It is only information when generation_config.json corrects the eos of "
        "config.json, and for the eos and bos of a model that does not generate. It does not fire "
        "when either side is unset, when a list includes the tokenizer's id, when the config's "
        "eos is the token with which the chat template ends a turn, or for ids that the model "
        "never uses, as in CLIP and CTC speech models."
    ),
    consequence=(
        "Generation stops on the wrong token or runs to its length limit, or a real token is "
        "treated as padding."
    ),
    fix="Write the tokenizer's ids into both configs.",
    check=check,
)
