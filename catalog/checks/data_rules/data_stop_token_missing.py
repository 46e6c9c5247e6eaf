"""The part of a row that is trained on does not end in a stop token.

A stop token is the tokenizer's eos, or any id at which a runtime stops. TRL appends the eos to a
plain text that lacks it, so for texts the severity is info. It is a warning if at least a tenth of
the file's texts do end in a stop token, which suggests that all were meant to. The severity is also
info for ids that are packed into rows of one length, with stop tokens inside them.

Why it matters: The model never learns to stop, although the loss looks fine.

Fix: End each text or row of ids with the eos. For a chat, make the model stop at the token with
which its template ends an answer.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.analysis.excerpts import excerpt
from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import IDS_AT_FAULT, data_rule
from catalog.checks.data.training import Training
from catalog.core.dataset import Chat, Text
from catalog.core.model import Diagnostic
from catalog.core.training import Fed, FedRow
from catalog.core.wording import shown

_QUOTED_CHARACTERS = 40
_LONGEST_HEADER = 200
_SHARE_THAT_SHOWS_INTENT = 0.1


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    for fed in row.sequences if training.learns_to_stop else ():
        if not fed.trained:
            continue
        run = fed.trained[-1]
        if training.stop_at_end(fed, run) is None and not _ends_in_a_header(fed, training):
            kind = "chat" if isinstance(fed.sample, Chat) else "ids"
            extent = "whole" if run == (0, len(fed.ids)) else ""
            yield Fault(partial(_last_tokens, fed, run[1], training), kind, extent)
        elif isinstance(fed.sample, Text) and not training.ends_in_stop(fed.sample.text):
            yield Fault(partial(_last_characters, fed.sample.text), "text")


def _ends_in_a_header(fed: Fed, training: Training) -> bool:
    """Return whether a template ends the answer, and then starts another without being asked."""
    if not (isinstance(fed.sample, Chat) and fed.text and fed.trained):
        return False
    if not fed.text[-_LONGEST_HEADER:].rstrip().endswith(training.model.answer_headers):
        return False
    return not training.model.stop_ids.isdisjoint(fed.ids[slice(*fed.trained[-1])])


def _last_tokens(fed: Fed, end: int, training: Training) -> str:
    return f"the tokens to train on end in {training.quoted_before(fed, end)}"


def _last_characters(text: str) -> str:
    return f"it ends in {excerpt(text[-_QUOTED_CHARACTERS:])}"


def _is_packed(fault: FileFault) -> bool:
    [(_, alike)], file = fault.file.lengths.most_common(1), fault.file
    has_one_length = alike >= max(file.lengths.total() - 1, 2)
    # Only the last of some packed rows is short or padded.
    is_filled = has_one_length and file.padded_rows <= 1
    return fault.found.subject == "whole" and is_filled and file.packed_rows > 0


@data_rule(
    "warning",
    find,
    follows=(*IDS_AT_FAULT, "data-stop-token-masked", "data-nothing-trained", "data-unknown-role"),
)
def check(fault: FileFault) -> Iterator[Diagnostic]:
    stop = shown(fault.model.stop_token or "the eos")
    if fault.kind == "text":
        is_meant = fault.file.ended_texts >= fault.file.lengths.total() * _SHARE_THAT_SHOWS_INTENT
        unlike = ", unlike other rows" if is_meant else ""
        yield fault.diagnostic(
            f"the text does not end in {stop}{unlike}. TRL appends it, but transformers' own "
            "Trainer does not",
            f"none is needed with TRL; otherwise append {stop} to each of these texts",
            "warning" if is_meant else "info",
        )
    elif fault.kind == "chat":
        yield fault.diagnostic(
            "the chat template ends the last answer with no token at which the model stops",
            f"train with a template that ends each answer with {stop}, or add this template's "
            "end-of-turn token to eos_token_id in generation_config.json",
        )
    else:
        is_packed, model = _is_packed(fault), fault.model
        # The ids that an attention mask hides are not among those that are checked.
        unmasked = ", or masking it in attention_mask" if model.pad_id in model.stop_ids else ""
        yield fault.diagnostic(
            "the part that is trained on does not end in a stop token",
            f"{'none is needed for packed texts; otherwise ' if is_packed else ''}tokenize these "
            f"rows again with {stop} at their end, and without cutting it off{unmasked}",
            "info" if is_packed else "warning",
        )
