"""How the tokens and the stated sizes fit the rows of the embedding."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from catalog.checks.analysis.named_tokens import never_reaches_the_model
from catalog.core.gguf import Gguf
from catalog.loaders.added_tokens import is_control
from catalog.loaders.configs import model_types
from catalog.loaders.configs.architecture import Architecture
from catalog.loaders.configs.embedding import text_tables
from catalog.loaders.configs.ids import is_media
from catalog.loaders.facts import ModelFacts

# A wrong row count can leave a whole vocabulary without rows. Past this many, it is only counted.
MOST_NAMED = 1_000
_SIZE_KEY = re.compile(r"(?!ori).*vocab.*|embedding_size").fullmatch


class SizeClash(NamedTuple):
    """A size that a loader builds a table with, and the rows that the weights have for it."""

    file: str
    key: str
    size: int
    weights: str
    rows: int
    table: str = "embedding"


def size_clash(model: ModelFacts) -> SizeClash | None:
    if model.gguf:
        return _clash_in_gguf(model)
    network, size = model.architecture, model.tokenizer.config_vocab_size
    if not (network and size and model.is_folder and "vocab_size" in network.text):
        return None
    if not network.types or network.is_among(model_types.NOT_SIZED_BY_VOCAB_SIZE):
        return None
    for table, weights, rows in _tables(model, network):
        # An adapter brings its own table, for which its base is resized first.
        if rows != size and not weights.startswith("adapter") and not _explains(network, rows):
            return SizeClash(network.file, network.key_of("vocab_size"), size, weights, rows, table)
    return None


def _clash_in_gguf(model: ModelFacts) -> SizeClash | None:
    base, source = model.tokenizer.vocabulary, model.tokenizer.vocabulary_source
    for file, part in model.files.each(Gguf):
        shape = part.shapes.get("token_embd.weight")
        if base and source and shape and shape[0] != base.end:
            return SizeClash(source, "tokenizer.ggml.tokens", base.end, file.name, shape[0])
    return None


def _tables(model: ModelFacts, network: Architecture) -> Iterator[tuple[str, str, int]]:
    rows, source = model.tokenizer.embedding_rows, model.tokenizer.embedding_rows_source
    if rows and source and source != network.file:
        yield "embedding", source, rows
    # Quantizing may pack the output layer into another shape.
    if network.has_head("ForCausalLM") and "quantization_config" not in network.values:
        _, outputs = text_tables(model.files)
        # Where one output layer has the stated size, any other is a head with a job of its own.
        if model.tokenizer.config_vocab_size not in outputs:
            yield from (("output layer", file, rows) for rows, file in outputs.items())


def _explains(network: Architecture, rows: int) -> bool:
    """Return whether the config has another size that the table may be built with."""
    multiple = network.text.get("pad_vocab_size_multiple")
    if type(multiple) is int and multiple > 0 and rows % multiple == 0:
        return True
    sections: list[Mapping[str, Any]] = [network.values]
    for section in sections:
        for key, value in section.items():
            # A composite model ignores the `vocab_size` beside its text config.
            is_outer = key == "vocab_size" and section is network.values
            if isinstance(value, dict) and key != "vision_config":
                sections.append(value)
            elif value == rows and _SIZE_KEY(key) and not is_outer:
                return True
    return False


def tokens_without_rows(model: ModelFacts, rows: int) -> dict[str, int]:
    """Return each token that needs a row and has none, with its loaded or else its written id."""
    tokens: dict[str, int] = {}
    if (base := model.tokenizer.vocabulary) and base.end > rows:
        first = bisect_left(base.ids, rows)
        named = slice(first, first + MOST_NAMED)
        tokens.update(zip(base.tokens[named], base.ids[named], strict=True))
        tokens[base.tokens[-1]] = base.end - 1
    for listed in model.tokenizer.listed:
        if listed.id >= rows:
            tokens[listed.token] = listed.id
        elif (listed.written_id or 0) >= rows and listed.token not in model.written.disputed:
            tokens[listed.token] = listed.written_id or 0
    return _less_those_never_looked_up(model, tokens) if tokens else {}


def _less_those_never_looked_up(model: ModelFacts, tokens: dict[str, int]) -> dict[str, int]:
    idle = {
        role.token
        for role in model.tokenizer.roles
        if model.is_idle(role.role) or never_reaches_the_model(role.role)
    }
    if model.custom_code:
        # These are a built-in class's work, and the model's own code numbers them its own way.
        idle |= model.unnumbered
    swaps, swapped = swaps_out_placeholders(model), swapped_ids(model)
    return {
        token: token_id
        for token, token_id in tokens.items()
        if token not in idle and token_id not in swapped and not (swaps and is_media(token))
    }


def swaps_out_placeholders(model: ModelFacts) -> bool:
    network = model.architecture
    return network is not None and network.is_among(model_types.SWAP_OUT_PLACEHOLDERS)


def swapped_ids(model: ModelFacts) -> set[int]:
    """Return the ids that the model replaces before it looks anything up."""
    claims = model.stated_ids if swaps_out_placeholders(model) else ()
    return {token_id for claim in claims if is_media(claim.role) for token_id in claim.ids}


def trained_token(model: ModelFacts, role: str) -> str | None:
    """Return the configs' token for a role, if it has a row and the tokenizer's has none."""
    rows, own_id = model.tokenizer.embedding_rows, model.role_id(role)
    if not rows or own_id is None or own_id < rows or model.custom_code:
        return None
    claims = [claim for claim in model.config_ids if claim.role == role]
    ids = (i for claim in claims for i in claim.ids if 0 <= i < rows)
    return next((token for token in map(model.token_at, ids) if token and is_control(token)), None)
