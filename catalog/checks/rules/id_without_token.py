"""A config has an id that belongs to no token.

Fires when an id in a config, such as a further stop id, `decoder_start_token_id` or an entry of
`forced_decoder_ids`, falls on an unused embedding row, or past the last token where the rows are
not known. The usual cause is a tokenizer that lost its added tokens. It needs the whole vocabulary.
Ids that are only forbidden, as in `suppress_tokens`, a pad id, a transducer's blank, the row from
which BLIP starts its decoder, and tokenizers with custom code are not reported.

Why it matters: The model waits for a token that no text gives, or writes one that has no text.

Fix: Restore the tokenizer that has the token, or correct the id.
"""

from collections.abc import Iterator

from catalog.checks.causes import Report, Symptoms
from catalog.checks.rule import rule
from catalog.core.model import Cause, Diagnostic
from catalog.core.text import first_few
from catalog.core.wording import evidence, joined, shown
from catalog.loaders.configs import model_types
from catalog.loaders.configs.ids import ConfigIds
from catalog.loaders.facts import ModelFacts

# A transducer's blank is no token, and a model may pad with a spare row of its own.
_NEED_NO_TOKEN = ("blank", "pad")


@rule("warning", needs=("files", "loading"), follows=("config-id-mismatch", "named-id-mismatch"))
def check(model: ModelFacts) -> Iterator[Report]:
    if model.tokenizer.vocab_size is None or model.tokenizer.vocabulary is None:
        return
    stray = [(claim, ids[0]) for claim in model.stated_ids if (ids := _stray_ids(model, claim))]
    if not stray or model.custom_code:
        return
    # These ids may well be right. A token is lost or misnumbered, or none is needed.
    meant = {i for claim in model.config_ids if _has_lost_token(model, claim) for i in claim.ids}
    meant.update(i for claim in model.stated_ids if claim.role == "blank" for i in claim.ids)
    meant.update(token_id for _, token_id in model.written.pairs)
    yield Symptoms(
        [(claim, token_id) for claim, token_id in stray if token_id not in meant],
        lambda fault: [Cause("id", fault[1]), Cause("other tokenizer")],
        _finding,
    )


def _finding(stray: list[tuple[ConfigIds, int]]) -> Iterator[Diagnostic]:
    values = list(dict.fromkeys(f"{shown(claim.key)} has {token_id}" for claim, token_id in stray))
    yield Diagnostic(
        file=stray[0][0].file,
        key=stray[0][0].key,
        message=(
            f"{first_few(values)}, and no token has such an id. Encoding never produces that id, "
            "and it decodes to nothing."
        ),
        evidence=evidence([(claim.key, token_id) for claim, token_id in stray]),
        fix=(
            "restore the tokenizer that the model was trained with; if you are sure that this is "
            f"that tokenizer, write its ids into {joined(claim.file for claim, _ in stray)}"
        ),
    )


def _stray_ids(model: ModelFacts, claim: ConfigIds) -> list[int]:
    if claim.only_forbids or claim.role in _NEED_NO_TOKEN:
        return []
    if claim.role in ("bos", "eos") and (model.never_generates or claim not in model.config_ids):
        return []
    network = model.architecture
    starts_from_spare_row = network and network.is_among(model_types.START_FROM_SPARE_ROW)
    if claim.role in ("bos", "decoder_start") and starts_from_spare_row:
        return []
    rows = model.tokenizer.embedding_rows or 2**63
    return [i for i in claim.ids if 0 <= i < rows and model.token_at(i) is None]


def _has_lost_token(model: ModelFacts, claim: ConfigIds) -> bool:
    return model.role_token(claim.role) is not None and model.role_id(claim.role) is None
