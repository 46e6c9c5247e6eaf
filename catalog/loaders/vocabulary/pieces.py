"""A SentencePiece model as a base vocabulary, with the ids that a class gives its pieces."""

from msgspec.structs import replace

from catalog.core.documents import SentencePiece, WrittenToken
from catalog.core.json_values import as_mapping
from catalog.core.vocabulary import Vocabulary
from catalog.loaders.classes import TokenizerClass, spell_out
from catalog.loaders.folder import Folder, Found
from catalog.loaders.vocabulary import derived
from catalog.loaders.vocabulary.base import BaseVocabulary
from catalog.loaders.vocabulary.head import head_texts


def from_pieces(
    folder: Folder, found: Found[SentencePiece], class_: TokenizerClass | None = None
) -> BaseVocabulary:
    name, model = found
    base = BaseVocabulary(
        source=name, vocabulary=model.pieces, algorithm=model.algorithm, spelling="sentencepiece"
    )
    if class_ is None:
        return replace(base, needs_class=True)
    head = head_texts(folder, class_)
    tail = spell_out(class_.layout.tail, folder.settings)
    vocabulary = derived.laid_out(model.pieces, head, class_.layout.skip, tail)
    base = replace(base, vocabulary=vocabulary, loader=class_)
    if class_.backend == "python":
        return base
    marked = _marked(model.pieces, model.control_ids, special=True)
    if class_.algorithm == "BPE":
        marked += _marked(model.pieces, model.user_defined_ids, special=False)
    base = replace(base, marked=tuple(t for t in marked if t.content in vocabulary))
    if class_.backend == "rust":
        return base
    roles = {role: token for role, token in trainers_roles(model).items() if role != "pad"}
    adds_prefix = (
        as_mapping(model.values.get("normalizer_spec")).get("add_dummy_prefix") is not False
    )
    return replace(
        base, roles=roles, takes_new_names=model.algorithm == "BPE", matches_raw_text=adds_prefix
    )


def trainers_roles(model: SentencePiece) -> dict[str, str]:
    return {
        role: token
        for role, number in model.role_ids.items()
        for token in model.pieces.tokens_at(number)
    }


def _marked(pieces: Vocabulary, ids: tuple[int, ...], *, special: bool) -> list[WrittenToken]:
    return [
        WrittenToken(token, special=special, normalized=False)
        for number in ids
        for token in pieces.tokens_at(number)
    ]
