"""The ids of a row's prompt are not the first ids of the whole row.

Tokenizes the prompt alone, as at inference, and then together with its completion. In a text, the
two differ where a token spans the boundary, most often because the prompt ends in a space. In a
chat, they differ where the generation prompt has something that a finished turn lacks.

Why it matters: The answer follows different tokens in training than at inference. A trainer that
masks by the prompt's length also masks the start of the answer.

Fix: End the prompt where a token ends, or use a template that writes the prompt in the same way
with and without the answer.
"""

from collections.abc import Iterator
from functools import partial

from catalog.checks.data.faults import Fault, FileFault
from catalog.checks.data.rule import data_rule
from catalog.checks.data.training import Training
from catalog.core.dataset import Chat, Text
from catalog.core.model import Diagnostic
from catalog.core.training import Fed, FedRow
from catalog.core.wording import shown

_TOKENS_SHOWN = 4


def find(row: FedRow, training: Training) -> Iterator[Fault]:
    for fed in row.sequences if training.model.is_decoder else ():
        is_implied = isinstance(fed.sample, Text) and fed.sample.is_prompt_implied
        if fed.prompt_left_out and not is_implied:
            yield Fault(partial(_example, fed, training), subject=_cause(fed, training))


def _cause(fed: Fed, training: Training) -> str:
    if isinstance(fed.sample, Chat):
        return "template"
    return "eos" if fed.prompt_left_out[-1] in training.model.stop_ids else "boundary"


def _example(fed: Fed, training: Training) -> str:
    start = fed.trained[0][0] if fed.trained else len(fed.ids)
    alone, whole = (
        " ".join(map(shown, training.tokens_of(ids[:_TOKENS_SHOWN]))) or "nothing"
        for ids in (fed.prompt_left_out, fed.ids[start:])
    )
    return f"after {start} tokens the prompt alone has {alone}, and the whole row has {whole}"


_FIXES = {
    "boundary": "end each prompt where a token ends: move its last space to the start of the "
    "completion, or a line break at the start of the completion to the end of the prompt",
    "eos": "turn add_eos_token off, since the tokenizer also appends its eos to a prompt alone",
    "template": "start each completion as the generation prompt does, such as with its reasoning "
    "block, or train with a template that writes the same prompt with and without the answer",
}


@data_rule("warning", find, follows=("data-unknown-role",))
def check(fault: FileFault) -> Iterator[Diagnostic]:
    what = "the prompt's ids are not the first ids of the whole row"
    yield fault.diagnostic(what, _FIXES[fault.found.subject])
