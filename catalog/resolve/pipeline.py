"""What the steps saved in tokenizer.json do to a text."""

from collections.abc import Iterator, Mapping
from typing import Any

from catalog.domain.documents import TokenizerJson
from catalog.domain.spelling import SPACE_MARK, WORD_END, Spelling
from catalog.resolve.values import as_list, as_mapping

Step = Mapping[str, Any]

_SEQUENCE_KEYS = ("normalizers", "pretokenizers", "processors", "decoders")


def steps_of(value: object) -> Iterator[Step]:
    """A part of the pipeline as a flat series of steps."""
    step = as_mapping(value)
    if step.get("type") == "Sequence":
        for key in _SEQUENCE_KEYS:
            for inner in as_list(step.get(key)):
                yield from steps_of(inner)
    elif step:
        yield step


def _steps_in(saved: TokenizerJson, *parts: str) -> list[Step]:
    return [step for part in parts for step in steps_of(saved.values.get(part))]


def is_byte_level(saved: TokenizerJson) -> bool:
    steps = _steps_in(saved, "normalizer", "pre_tokenizer", "post_processor", "decoder")
    return as_mapping(saved.values.get("model")).get("byte_level") is True or any(
        step.get("type") == "ByteLevel" for step in steps
    )


def spelling_of(saved: TokenizerJson) -> Spelling:
    if saved.algorithm == "WordPiece":
        return "wordpiece"
    steps = _steps_in(saved, "normalizer", "pre_tokenizer", "decoder")
    for step in steps:
        texts = step.get("content"), as_mapping(step.get("pattern")).get("String")
        if step.get("type") == "Metaspace" or SPACE_MARK in texts:
            return "sentencepiece"
    if is_byte_level(saved):
        suffix = as_mapping(saved.values.get("model")).get("end_of_word_suffix")
        return "clip" if suffix == WORD_END else "byte-level"
    return "plain"


def lowercases(saved: TokenizerJson) -> bool:
    return any(
        step.get("type") == "Lowercase" or step.get("lowercase") is True
        for step in _steps_in(saved, "normalizer")
    )


def wrapping(saved: TokenizerJson) -> tuple[list[object], list[object]]:
    """The tokens, as texts or as ids, that the post-processor puts before and after one text."""
    before: list[object] = []
    after: list[object] = []
    for step in _steps_in(saved, "post_processor"):
        if step.get("type") in ("BertProcessing", "RobertaProcessing"):
            before += as_list(step.get("cls"))[:1]
            after += as_list(step.get("sep"))[:1]
        side = before
        for piece in as_list(step.get("single")):
            if "Sequence" in as_mapping(piece):
                side = after
            else:
                side += _tokens_of(piece, as_mapping(step.get("special_tokens")))
    return before, after


def _tokens_of(piece: object, special_tokens: Mapping[str, Any]) -> list[object]:
    name = as_mapping(as_mapping(piece).get("SpecialToken")).get("id")
    entry = as_mapping(special_tokens.get(name)) if isinstance(name, str) else {}
    return as_list(entry.get("tokens")) or [name]
