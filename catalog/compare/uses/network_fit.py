"""Decides whether two networks allow a use that their tokens allow.

Each function returns the verdict and the reason that stand in the way, or None if nothing does.
"""

from collections.abc import Mapping

from catalog.compare.uses.network import LAYERS, WIDTH, Network
from catalog.compare.uses.traits import Traits, differ
from catalog.core.text import printable
from catalog.records import Answer, Use

Judgement = tuple[Answer, str]


def obstacle_to_merging(a: Traits, b: Traits) -> Judgement | None:
    """Check that every tensor has the same name and shape in both networks."""
    first, second = a.network, b.network
    in_a, in_b = dict(first.sizes), dict(second.sizes)
    # The converter to GGUF renames architectures, and recomputes some of the lesser sizes.
    same_format = a.is_gguf == b.is_gguf
    types = printable(
        f"The architecture is {first.model_type} in {a.name} and {second.model_type} in {b.name}."
    )
    if same_format and differ(first.model_type, second.model_type):
        return "no", types
    for size, value in in_a.items():
        if differ(value, in_b.get(size)):
            answer: Answer = "no" if same_format or size in (WIDTH, LAYERS) else "unknown"
            return answer, f"The {size} is {value} in {a.name} and {in_b[size]} in {b.name}."
    if only_one_generates := obstacle_to_distilling(a, b):
        return only_one_generates
    for name, network, sizes, others in ((a.name, first, in_a, in_b), (b.name, second, in_b, in_a)):
        if network.model_type is None:
            return "unknown", f"No file gives the architecture of {name}."
        for size in (WIDTH, LAYERS, *others):
            is_needed = same_format or size in (WIDTH, LAYERS)
            if is_needed and size not in sizes and not _is_usual(network, size, others):
                return "unknown", f"No file gives the {size} of {name}."
    if _plain_type(first.model_type) != _plain_type(second.model_type):
        return "unknown", f"{types} These may be the same, since GGUF renames some architectures."
    if first.head and second.head and first.head.lower() != second.head.lower():
        heads = f"{a.name} is a {first.head} and {b.name} is a {second.head}"
        return "unknown", printable(f"Their output layers may differ: {heads}.")
    return None


def _is_usual(network: Network, size: str, others: Mapping[str, object]) -> bool:
    return size in others and network.usual_size(size) == others[size]


def _plain_type(model_type: str | None) -> str:
    return (model_type or "").removesuffix("_text").replace("_", "").replace("-", "")


def obstacle_to_distilling(a: Traits, b: Traits) -> Judgement | None:
    """Check that both or neither generate text, since an encoder has no next-token logits."""
    kinds = a.network.kind, b.network.kind
    if None in kinds or kinds.count("encoder") != 1:
        return None
    encoder, other = (a, b) if kinds[0] == "encoder" else (b, a)
    return "no", f"{_generates_nothing(encoder)}, but {other.name} does."


def obstacle_to_drafting(use: Use, a: Traits, b: Traits) -> Judgement | None:
    """Check that both generate text, in a way for which the tool can draft."""
    for traits in (a, b):
        if traits.network.kind == "encoder":
            return "no", f"{_generates_nothing(traits)}."
    for traits in (a, b):
        if traits.network.kind is None:
            return "unknown", f"No file says whether {traits.name} is a model that generates text."
    with_encoder = [traits.name for traits in (a, b) if traits.network.kind == "encoder-decoder"]
    if len(with_encoder) == 1:
        return "unknown", f"Only {with_encoder[0]} is an encoder-decoder model, which may not work."
    if with_encoder and use != "transformers":
        return "unknown", "Only transformers is known to draft for encoder-decoder models."
    return None


def _generates_nothing(traits: Traits) -> str:
    network = traits.network
    return printable(f"{traits.name} ({network.head or network.model_type}) does not generate text")
