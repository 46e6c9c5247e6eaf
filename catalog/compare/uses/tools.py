"""Each tool's own check of a draft model, as the tool's source code has it."""

from collections.abc import Callable, Sequence

from catalog.compare.ids import IdComparison
from catalog.compare.uses.traits import Traits, differ
from catalog.records import Use

Acceptance = tuple[bool | None, str]
"""Whether a tool's check passes, or None if the files do not tell, and the reason.

The reason follows "because" or, with None, the tool's name.
"""
BY_WAY_OF_TEXT = (
    "If you pass tokenizer and assistant_tokenizer to generate(), it converts between the two "
    "vocabularies instead."
)

_LLAMA_CPP_SIZE_GAP = 128
_LLAMA_CPP_FIRST_COMPARED_ID = 5


def _equal_sizes(sizes: Sequence[int | None], a: Traits, b: Traits, key: str) -> Acceptance:
    if None in sizes:
        lacking = " or ".join(t.name for t, n in zip((a, b), sizes, strict=True) if n is None)
        return None, f"compares the {key} in config.json, and none is known for {lacking}"
    if sizes[0] == sizes[1]:
        return True, f"both configs have {key} {sizes[0]:,}"
    return False, f"{key} is {sizes[0]:,} in {a.name} and {sizes[1]:,} in {b.name}"


def _vllm(ids: IdComparison, a: Traits, b: Traits) -> Acceptance:
    sizes = [t.unpadded_vocab_size or t.config_vocab_size for t in (a, b)]
    is_unpadded = a.unpadded_vocab_size or b.unpadded_vocab_size
    return _equal_sizes(sizes, a, b, "unpadded vocab_size" if is_unpadded else "vocab_size")


def _assisted_generation(ids: IdComparison, a: Traits, b: Traits) -> Acceptance:
    return _equal_sizes((a.config_vocab_size, b.config_vocab_size), a, b, "vocab_size")


def _llama_cpp_type(traits: Traits) -> str | None:
    """Return the type of vocabulary that llama.cpp sees, after conversion if that is needed."""
    if traits.algorithm != "BPE" or traits.spelling != "sentencepiece":
        return traits.algorithm
    # In SentencePiece's spelling it is BPE only with merges, which the converter keeps for Gemma 4.
    is_gemma_4 = (traits.model_type or "").startswith("gemma4")
    return "BPE" if (traits.merges if traits.is_gguf else is_gemma_4) else "SentencePiece"


def _llama_cpp(ids: IdComparison, a: Traits, b: Traits) -> Acceptance:
    if a.vocab_size is None or b.vocab_size is None:
        return None, "compares the tokens, and not all are known"
    # Converting to GGUF fills every spare embedding row with a token.
    smaller, larger = sorted(max(t.vocab_size or 0, t.rows or 0) for t in (a, b))
    if differ(_llama_cpp_type(a), _llama_cpp_type(b)):
        return False, f"{a.name} uses {_llama_cpp_type(a)} and {b.name} uses {_llama_cpp_type(b)}"
    unsized = [t.name for t in (a, b) if t.rows is None]
    if not unsized and larger - smaller > _LLAMA_CPP_SIZE_GAP:
        gap = f"{larger - smaller:,}, and it allows {_LLAMA_CPP_SIZE_GAP}"
        return False, f"the vocabulary sizes differ by {gap}"
    compared = range(_LLAMA_CPP_FIRST_COMPARED_ID, smaller)
    differences = (*ids.clashing.first, *ids.only_a.first, *ids.only_b.first)
    if differing := [difference.id for difference in differences if difference.id in compared]:
        return False, f"the token at id {min(differing)} differs"
    for role, adds, role_ids in (
        ("bos", (a.adds_bos, b.adds_bos), (a.bos_id, b.bos_id)),
        ("eos", (a.adds_eos, b.adds_eos), (a.eos_id, b.eos_id)),
    ):
        if differ(*adds):
            return False, f"only {(a if adds[0] else b).name} adds {role} to each text"
        if all(adds) and differ(*role_ids):
            return False, f"they add different {role} ids, {role_ids[0]} and {role_ids[1]}"
    if unsized:
        return (
            None,
            f"compares the numbers of embedding rows, and no file gives that of {unsized[0]}",
        )
    if None in (a.adds_bos, b.adds_bos, a.adds_eos, b.adds_eos):
        return None, "compares whether each adds bos and eos to a text, and the files do not say"
    return True, (
        "they pass its check of the tokenizer type, the vocabulary size, the added bos and eos, "
        f"and the tokens from id {compared.start} on"
    )


TOOLS: dict[Use, tuple[str, Callable[[IdComparison, Traits, Traits], Acceptance]]] = {
    "llama.cpp": ("llama.cpp", _llama_cpp),
    "vllm": ("vLLM", _vllm),
    "transformers": ("transformers", _assisted_generation),
}
