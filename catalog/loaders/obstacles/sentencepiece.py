"""Finds the SentencePiece models that a version of transformers cannot use."""

from collections.abc import Iterator

from catalog.core.documents import Flaw, SentencePiece
from catalog.core.repairs import Repair
from catalog.loaders.classes.traits import files_of
from catalog.loaders.facts import ModelFacts
from catalog.loaders.loader import V4, Loaders, Obstacle


def refused_models(model: ModelFacts, loaders: Loaders) -> Iterator[Obstacle]:
    in_python = loaders.with_class(lambda class_: class_.backend == "python")
    for file, pieces in model.files.each(SentencePiece):
        versions = frozenset(
            v
            for v in loaders.using_own_files
            if file.usual_name in files_of(loaders.by_version[v].class_)
        )
        advice = f"fetch {file.name} again, or correct the script that edited it"
        # Loading decodes the pieces only if they are the vocabulary.
        if (
            Repair.INVALID_UTF_8 in pieces.repairs
            and file.name == model.tokenizer.vocabulary_source
        ):
            reason = "The SentencePiece model has a piece that is not UTF-8"
            yield Obstacle(versions, file.name, None, reason, advice)
        elif pieces.flaw:
            # A Rust-backed class of version 5 takes the pieces without asking the library.
            normalizing = loaders.with_class(lambda class_: class_.algorithm == "Unigram")
            in_rust = normalizing if pieces.flaw is Flaw.DAMAGED_NORMALIZATION else V4
            stopped = versions & (V4 | in_python | in_rust)
            yield Obstacle(
                stopped, file.name, None, (f"The SentencePiece model has {pieces.flaw}"), advice
            )
        elif pieces.algorithm == "Unigram" and "unk" not in pieces.role_ids:
            reason = "The SentencePiece model's unk_id is not the id of a piece"
            yield Obstacle(versions & V4 - in_python, file.name, None, reason, advice)
        elif pieces.algorithm == "WordLevel":
            reason = "The SentencePiece model is neither Unigram nor BPE, and cannot be converted"
            yield Obstacle(versions & V4 - in_python, file.name, None, reason, advice)
