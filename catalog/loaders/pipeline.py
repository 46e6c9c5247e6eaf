"""The steps that tokenizer.json saves, in one form whichever version of the library wrote them.

A step that does several things is taken apart, as version 2.0 of the file has it. A key that we
do not know is kept.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

from catalog.core.json_values import as_list, as_mapping, as_text
from catalog.core.spelling import SPACE_MARK, WORD_END, Spelling

Step = Mapping[str, Any]
Stage = tuple[Step, ...]
WORD_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
"""Where a ByteLevel step cuts a text."""

_SEQUENCE_KEYS = ("normalizers", "pretokenizers", "processors", "decoders")
# What the library assumes for a key that a file leaves out.
_DEFAULTS: Mapping[str, Step] = {
    "Split": {"behavior": "Isolated", "invert": False},
    "Punctuation": {"behavior": "Isolated"},
}
# These change only the offsets that are reported, or repeat another key.
_IDLE_KEYS = ("trim_offsets", "str_rep")


class Inserted(NamedTuple):
    """A token that the post-processor puts in. Version 2.0 gives only its id."""

    token: str | None
    id: Any
    type_id: Any = 0


Layout = tuple[Inserted | Step, ...]
"""What becomes of one text or of a pair: the inserted tokens, and a `seq` for each text."""


class Wrapper(NamedTuple):
    single: Layout
    pair: Layout


# What version 5 of transformers saves where there was no post-processor.
_IDLE_WRAPPER = Wrapper(
    ({"seq": "A", "type_id": 0},), ({"seq": "A", "type_id": 0}, {"seq": "B", "type_id": 1})
)


class Pipeline(NamedTuple):
    model: Step
    """The model's type and the options that are on, without its vocabulary and merges."""
    normalizer: Stage
    pre_tokenizer: Stage
    post_processor: tuple[Wrapper, ...]
    decoder: Stage
    is_byte_level: bool

    @classmethod
    def of(cls, values: Mapping[str, Any], algorithm: str | None) -> Self:
        model = {**as_mapping(values.get("model")), "type": algorithm}
        cutting = [*_steps(values.get("piece_normalizer")), *_steps(values.get("pre_tokenizer"))]
        if model.pop("byte_level", None):
            cutting.append({"type": "ByteLevel", "add_prefix_space": False, "use_regex": False})
        normalizer, processors, decoder = (
            tuple(_steps(values.get(key))) for key in ("normalizer", "post_processor", "decoder")
        )
        wrappers = (_wrapper(step) for step in processors if step.get("type") != "ByteLevel")
        every = (*normalizer, *cutting, *processors, *decoder)
        return cls(
            {key: value for key, value in model.items() if _is_on(key, value)},
            tuple(map(_normalizing, normalizer)),
            tuple(part for step in cutting for part in _parts(step)),
            tuple(wrapper for wrapper in wrappers if wrapper != _IDLE_WRAPPER),
            tuple(map(_decoding, decoder)),
            any(step.get("type") == "ByteLevel" for step in every),
        )

    @property
    def spelling(self) -> Spelling:
        if self.model["type"] == "WordPiece":
            return "wordpiece"
        for step in self.normalizer + self.pre_tokenizer + self.decoder:
            texts = step.get("content"), as_mapping(step.get("pattern")).get("String")
            if step.get("type") == "Metaspace" or SPACE_MARK in texts:
                return "sentencepiece"
        if self.is_byte_level:
            return "clip" if self.model.get("end_of_word_suffix") == WORD_END else "byte-level"
        return "plain"

    @property
    def lowercases(self) -> bool:
        return any(
            step.get("type") == "Lowercase" or step.get("lowercase") is True
            for step in self.normalizer
        )

    @property
    def prepends(self) -> bool:
        return any(step.get("type") == "Prepend" for step in self.normalizer)

    def wrapping(self) -> tuple[list[Inserted], list[Inserted]]:
        """Return the tokens that are put before one text, and those put after it."""
        before: list[Inserted] = []
        after: list[Inserted] = []
        for wrapper in self.post_processor:
            side = before
            for piece in wrapper.single:
                if isinstance(piece, Inserted):
                    side.append(piece)
                else:
                    side = after
        return before, after

    def layouts(self, kind: str) -> list[list[Any]]:
        """Return the `single` or `pair` layout of each wrapper, by id alone."""
        layouts: Iterator[Layout] = (getattr(wrapper, kind) for wrapper in self.post_processor)
        return [
            [{"id": p.id, "type_id": p.type_id} if isinstance(p, Inserted) else p for p in layout]
            for layout in layouts
        ]


def truncation_of(values: Mapping[str, Any]) -> Step | None:
    saved = as_mapping(values.get("truncation"))
    return {"direction": "Right", **saved} if saved else None


def _steps(stage: object) -> Iterator[Step]:
    """Yield a stage's steps in a flat series, with defaults filled in and without idle keys."""
    step = as_mapping(stage)
    inner = [each for key in _SEQUENCE_KEYS for each in as_list(step.get(key))]
    if inner or step.get("type") == "Sequence":
        for each in inner:
            yield from _steps(each)
    elif step:
        kept = {key: v for key, v in step.items() if key not in _IDLE_KEYS and v is not None}
        regex = as_mapping(as_mapping(step.get("pattern")).get("Regex"))
        if regex.get("syntax") == "oniguruma" or regex.get("pattern") == WORD_PATTERN:
            kept["pattern"] = {"Regex": regex.get("pattern")}
        yield {**_DEFAULTS.get(as_text(step.get("type")) or "", {}), **kept}
    elif stage is not None:
        yield {"written as": stage}


def _is_on(key: str, value: object) -> bool:
    if key in ("unk_id", "unk_token", "max_input_chars_per_word", "type"):
        return key == "type" or value is not None
    return bool(value)


def _normalizing(step: Step) -> Step:
    if step.get("type") == "BertNormalizer":
        return {"strip_accents": step.get("lowercase"), **step}
    return step


def _split(pattern: Step, behavior: str) -> Step:
    return {"type": "Split", "pattern": pattern, "behavior": behavior, "invert": False}


def _parts(step: Step) -> Iterator[Step]:
    rest = dict(step)
    if step.get("type") == "ByteLevel":
        if rest.pop("add_prefix_space", True):
            yield {"type": "PrefixSpace"}
        if rest.pop("use_regex", True):
            yield _split({"Regex": WORD_PATTERN}, "Isolated")
        yield rest
    elif step.get("type") == "Metaspace":
        # As a piece normalizer of version 2.0 it has `prepend`, and never splits.
        splits = rest.pop("split", "prepend" not in step)
        matches = rest.pop("whitespace_match", "only_space")
        if matches == "any_unicode":
            yield {"type": "WhitespaceSplit"}
        yield _with_scheme(rest)
        if splits:
            yield _split({"String": step.get("replacement")}, "MergedWithNext")
    else:
        yield step


def _with_scheme(metaspace: Step) -> Step:
    step = {"prepend_scheme": metaspace.get("prepend", "always"), **metaspace}
    step.pop("prepend", None)
    if step.pop("add_prefix_space", None) is False:
        step["prepend_scheme"] = "never"
    return step


def _decoding(step: Step) -> Step:
    if step.get("type") == "Metaspace":
        return _with_scheme({key: value for key, value in step.items() if key != "split"})
    return {"type": "ByteLevel"} if step.get("type") == "ByteLevel" else step


def _wrapper(step: Step) -> Wrapper:
    a, b = {"seq": "A", "type_id": 0}, {"seq": "B", "type_id": 0}
    if "cls" in step and "sep" in step:
        first, last = (_inserted(*as_list(step[key])[:2]) for key in ("cls", "sep"))
        if step.get("type") == "RobertaProcessing":
            return Wrapper((first, a, last), (first, a, last, last, b, last))
        second = (b | {"type_id": 1}, last._replace(type_id=1))
        return Wrapper((first, a, last), (first, a, last, *second))
    if "single" not in step:
        return Wrapper((step,), (step,))
    special = as_mapping(step.get("special_tokens"))
    return Wrapper(*(tuple(_layout(step.get(key), special)) for key in Wrapper._fields))


def _inserted(token: object = None, token_id: object = None, type_id: object = 0) -> Inserted:
    return Inserted(token if isinstance(token, str) else None, token_id, type_id)


def _layout(pieces: object, special: Mapping[str, Any]) -> Iterator[Inserted | Step]:
    for piece in map(as_mapping, as_list(pieces)):
        named = as_mapping(piece.get("SpecialToken"))
        text = as_mapping(piece.get("Sequence"))
        type_id = (named or text or piece).get("type_id", 0)
        if named or "ids" in piece:
            entry = as_mapping(special.get(str(named.get("id")))) if named else piece
            tokens = iter(as_list(entry.get("tokens")))
            for token_id in as_list(entry.get("ids")):
                yield _inserted(next(tokens, None), token_id, type_id)
        else:
            yield {"seq": text.get("id", piece.get("seq")), "type_id": type_id}
