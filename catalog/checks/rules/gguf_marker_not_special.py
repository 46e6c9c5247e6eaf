"""A GGUF file stores a control token of its chat template as an ordinary token.

Fires when the chat template writes a token of the vocabulary whose type is not CONTROL,
USER_DEFINED or UNKNOWN. It does not fire for the tokens that llama.cpp makes control tokens by
their text, such as `<|im_end|>`, nor for ordinary ones that the merges can produce. Only
SentencePiece and BPE vocabularies are checked.

Why it matters: Every prompt reaches the model with the marker in pieces, unlike those it was
trained on.

Fix: Give the marker the type CONTROL, or convert again from a folder that has it as an added token.
"""

from collections.abc import Iterator

from catalog.checks.rule import rule
from catalog.core.gguf import TOKEN_TYPES
from catalog.core.model import Diagnostic
from catalog.core.wording import agree, evidence, shown_tokens
from catalog.loaders.facts import ModelFacts
from catalog.loaders.llama_cpp import LoadedGguf


@rule("error", needs=("files", "templates"))
def check(model: ModelFacts) -> Iterator[Diagnostic]:
    loading = model.loaders.llama_cpp
    # The other kinds look for whole tokens in a text, whatever their type.
    if loading is None or loading.kind.engine not in ("SPM", "BPE"):
        return
    plain = [
        marker
        for marker in dict.fromkeys(_markers(model))
        if marker in loading.ids and loading.ids[marker] not in loading.specials
    ]
    if not (markers := _out_of_reach(loading, plain)):
        return
    names, them = shown_tokens(markers), agree(len(markers), "it", "them")
    yield Diagnostic(
        file=loading.file,
        key=TOKEN_TYPES,
        message=(
            f"The chat template writes {names}, but the file does not give {them} the token type "
            f"CONTROL or USER_DEFINED. llama.cpp splits {them} into several tokens."
        ),
        evidence=evidence(markers),
        fix=f"give {names} the type CONTROL in {loading.file}, or convert the model again",
    )


def _markers(model: ModelFacts) -> Iterator[str]:
    bos = model.role_token("bos")
    for _, probed in model.templates:
        yield from probed.markers
        yield from probed.built_markers
        for ending in probed.endings():
            yield from ending.markers
        # llama.cpp takes a template's bos off again if it adds one itself.
        if bos and not model.tokenizer.adds_bos and probed.starts_with_bos(bos):
            yield bos


def _out_of_reach(loading: LoadedGguf, tokens: list[str]) -> list[str]:
    """Return the tokens that merging cannot make. It can make ordinary ones such as `<br>`."""
    tokens = [token for token in tokens if len(token) > 1]
    joinable = set(filter(loading.may_be_joined, tokens))
    if joinable and loading.kind.engine == "BPE" and (merges := loading.gguf.merges):
        joinable &= {rule.replace(" ", "", 1) for rule in merges.rules()}
    return [token for token in tokens if token not in joinable]
