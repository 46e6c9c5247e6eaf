"""An adapter has a token that neither it nor its base has an embedding row for.

Compares the ids of an adapter's tokens with the rows of its base. The adapter brings the rows if
its safetensors header has an embedding, if `modules_to_save` or `target_modules` names the input
embedding, or if `trainable_token_indices` lists them. It is an error if the token is a special
token such as pad, or is written by the chat template, and otherwise a warning. It is also a warning
if the weights cannot be inspected, as with adapter_model.bin, because PEFT saves a resized
embedding automatically. A token that lies past the rows in the base itself is not reported, unless
the adapter makes it a special token such as pad.

Why it matters: The first input that contains the token raises an index error; for a pad token, that
is the first padded batch. `AutoPeftModel` resizes the base, and so uses an untrained row.

Fix: Use tokens that the base has, or resize it and train the embedding with the adapter.
"""

from collections.abc import Iterator

from catalog.checks.fine_tune import FineTune
from catalog.checks.rule import rule
from catalog.core.model import Diagnostic
from catalog.core.text import counted
from catalog.core.wording import agree, evidence, shown, shown_tokens


@rule("error", needs=("files", "base"))
def check(pair: FineTune) -> Iterator[Diagnostic]:
    if not (tokens := pair.rowless):
        return
    low, high = min(tokens), max(tokens)
    which = f"{shown(tokens[low])} has id {low}"
    if len(tokens) > 1:
        names = shown_tokens(list(tokens.values()))
        which = f"{counted(len(tokens), 'token')} ({names}) have ids {low} to {high}"
    them = agree(len(tokens), "it", "them")
    weights = [file for file in pair.tuned.files if file.kind == "safetensors"]
    is_seen = bool(weights) and not any(file.problem for file in weights)
    is_hidden = not is_seen and (bool(weights) or pair.has_closed_weights)
    if is_seen:
        saved = f"the adapter saves no row for {them}. Input"
    else:
        why = (
            ("Its weights are in a format that tokcat cannot inspect")
            if is_hidden
            else "Its weights are not here"
        )
        saved = (
            f"the adapter's config trains no row for {them}. {why}; unless they include a larger "
            "embedding, input"
        )
    uses = list(_uses(pair))
    yield Diagnostic(
        file=pair.tuned.file_of("adapter_config"),
        key="modules_to_save",
        message=(
            f"{which}, but {pair.the_base} has {pair.base.tokenizer.embedding_rows} embedding "
            f"rows, and {saved} that contains {them} fails with an index error, or uses an "
            "untrained row if the base is "
            f"resized{f'. This matters because {uses[0]}' if uses else ''}."
        ),
        fix=_fix(pair, them, uses),
        severity="error" if uses and not is_hidden else "warning",
        evidence=evidence(list(tokens.items())),
    )


def _uses(pair: FineTune) -> Iterator[str]:
    """Yield each reason why one of the tokens is sure to reach the model."""
    for role in pair.tuned.roles.values():
        if role.token and role.id in pair.rowless:
            yield f"{shown(role.token)} is the {role.role} token"
    for token_id, token in pair.tuned.listed_tokens.items():
        if token_id in pair.rowless and pair.tuned.template_writes(token):
            yield f"the chat template writes {shown(token)}"


def _fix(pair: FineTune, them: str, uses: list[str]) -> str:
    resize = f"resize the base to {max(pair.rowless) + 1} rows"
    pad = pair.tuned.roles.get("pad")
    if pad and list(pair.rowless) == [pad.id] and len(uses) == 1:
        of_base = pair.base.roles.get("pad")
        has_row = of_base and of_base.id is not None and of_base.id < min(pair.rowless)
        # Going back to a pad that is also eos would undo what pad-is-eos advises.
        if of_base and has_row and of_base.token != pair.base.role_token("eos"):
            return f"pad with the base's {shown(of_base.token or '')}, or {resize} after loading it"
        return f"{resize} after loading it, or pad with an unused token that the base has"
    train = f'{resize} and train again, with the embedding and output layer in "modules_to_save"'
    return train if uses else f"drop {them} from the tokenizer, or {train}"
