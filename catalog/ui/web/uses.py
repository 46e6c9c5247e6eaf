"""How the pages word each use that `compat` judges."""

from typing import NamedTuple

from catalog.records import Use


class Words(NamedTuple):
    label: str
    question: str
    purpose: str
    """This ends the sentence "These models fit MODEL …"."""


def _drafting(tool: str) -> Words:
    question = f"Can one be the other's draft model in {tool}?"
    return Words(f"Draft in {tool}", question, f"for speculative decoding in {tool}")


USES: dict[Use, Words] = {
    "data": Words(
        "Reuse tokenized data",
        "Can {b} use data that {a} has tokenized?",
        "for reusing the data that it has tokenized",
    ),
    "merge": Words(
        "Merge weights",
        "Do the embeddings line up, to merge weights or move an adapter?",
        "for merging weights or moving an adapter",
    ),
    "distill": Words("Distill", "Do the logits line up, for distillation?", "for distillation"),
    "llama.cpp": _drafting("llama.cpp"),
    "vllm": _drafting("vLLM"),
    "transformers": _drafting("transformers"),
}
