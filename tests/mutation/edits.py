"""Single edits of a folder: every key of every file, and a seeded few entries of each long list."""

import json
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tests.builders import added_token, lfs_pointer
from tests.mutation.vocabularies import parse_sentencepiece

_GONE = object()
_LONG, _ENTRIES_TRIED = 40, 4
_OF_EACH_TYPE = [None, True, 7, 0.5, "x", [], ["x"], {}, {"x": "y"}]
_FLAGS = """add_prefix_space add_bos_token add_eos_token legacy do_lower_case strip_accents
    tokenize_chinese_chars do_basic_tokenize split_special_tokens clean_up_tokenization_spaces
    trim_offsets from_slow use_fast use_default_system_prompt split_by_punct keep_accents
    remove_space predict_timestamps fix_mistral_regex verbose spaces_between_special_tokens"""
_ROLES = "bos eos unk pad sep cls mask image"
# Keys that some class or loader takes, each with a value that makes sense.
_OPTIONAL = {
    "tokenizer_config.json": dict.fromkeys(_FLAGS.split(), False)
    | {f"{role}_token": "the" for role in _ROLES.split()}
    | dict.fromkeys(["padding_side", "truncation_side"], "left")
    | dict.fromkeys(["model_max_length", "max_len", "max_length", "stride", "extra_ids"], 16)
    | dict.fromkeys(["additional_special_tokens", "never_split"], ("the",))
    | dict.fromkeys(["added_tokens_decoder", "auto_map", "sp_model_kwargs"], {})  # noqa: RUF024
    | dict.fromkeys(["tokenizer_file", "vocab_file", "merges_file", "name_or_path"], "a.json")
    | dict.fromkeys(["init_inputs", "fast_tokenizer_files"], ())
    | dict.fromkeys(["extra_special_tokens", "model_specific_special_tokens"], {"a_token": "the"})  # noqa: RUF024
    | dict.fromkeys(["vocab", "merges", "post_processor", "tokenizer_object", "encode"])
    | dict.fromkeys(["tokenizer_padding", "tokenizer_truncation"])
    | {"model_input_names": ["input_ids"], "chat_template": "{{ messages }}", "errors": "strict"}
    | {"language": "en", "task": "translate", "backend": "tokenizers", "processor_class": "A"},
    "special_tokens_map.json": {f"{role}_token": "the" for role in _ROLES.split()}
    | {"additional_special_tokens": ["the"], "extra_special_tokens": ["the"]},
    "added_tokens.json": {"hen": 9000},
    "config.json": {"tokenizer_class": "BertTokenizer", "architectures": ["A"], "auto_map": {}}
    | {"torch_dtype": "float16", "dtype": "float16", "id2label": {"0": "a"}, "num_labels": 3}
    | {"max_position_embeddings": 512, "transformers_version": "4.40.0"}
    | dict.fromkeys(["quantization_config", "text_config", "problem_type", "configuration_files"])
    | {"rope_scaling": {"rope_type": "yarn"}, "num_attention_heads": 0}
    | {"pad_token_id": 0, "use_cache": False, "tie_word_embeddings": False},
}
_JUNK = {"emptied": b"", "overwritten": b"\xff\x00 junk", "an LFS pointer": lfs_pointer()}
_FURTHER_FILES = """tokenizer.json tokenizer_config.json special_tokens_map.json added_tokens.json
    vocab.json merges.txt vocab.txt tokenizer.model spiece.model tiktoken.model tekken.json
    config.json generation_config.json adapter_config.json preprocessor_config.json
    chat_template.jinja chat_template.json additional_chat_templates/tools.jinja
    model.safetensors""".split()  # noqa: SIM905
_CHOICES = [
    ["Isolated", "Removed", "MergedWithPrevious", "MergedWithNext", "Contiguous"],
    ["always", "first", "never"],
    ["NFC", "NFD", "NFKC", "Lowercase"],
    ["BPE", "WordPiece", "Unigram", "WordLevel"],
    ["WhitespaceSplit", "Whitespace", "BertPreTokenizer"],
    ["Left", "Right"],
    ["A", "B"],
    ["1.0", "2.0"],
]
_OTHER_VALUES = {
    "tokenizer_class": [
        *(f"{stem}Tokenizer" for stem in ("GPT2", "Llama", "Bert", "T5", "Qwen2", "Marian")),
        "MT5Tokenizer",
        "PreTrainedTokenizerFast",
        "PreTrainedTokenizer",
        "TokenizersBackend",
    ],
    "model_type": ["gpt2", "llama", "bert", "t5", "qwen2", "mistral"],
    "normalizer": [{"type": "Lowercase"}, {"type": "NFKC"}],
    "pre_tokenizer": [{"type": "Whitespace"}],
    "dropout": [1.0, 2.0],
    "truncation": [{"direction": "Right", "max_length": 9, "strategy": "OnlyFirst", "stride": 0}],
}


class Edit(NamedTuple):
    file: str
    what: str
    change: Callable
    """From the file's content to its new content."""
    harmless: bool = False
    new_name: str | None = None

    def __str__(self):
        return f"{self.file}: {self.what}"

    def apply(self, files):
        changed = self.change(files.get(self.file))
        edited = files | {self.file: _GONE} | {self.new_name or self.file: changed}
        return {name: content for name, content in edited.items() if content is not _GONE}


def _with(path, value, content):
    """A copy that has the value at the path, and shares all else."""
    if not path:
        return value
    key, copy = path[0], content.copy()
    inner = _with(path[1:], value, content[key]) if path[1:] else value
    if inner is _GONE:
        del copy[key]
    else:
        copy[key] = inner
    return copy


def _put(file, path, value, what=None):
    what = what or ("deleted" if value is _GONE else f"= {json.dumps(value)[:70]}")
    place = ".".join(ascii(key).strip("'") for key in path)
    return Edit(file, f"{place} {what}".strip(), partial(_with, path, value))


def _other_values(key, value):
    yield from (other for other in _OF_EACH_TYPE if type(other) is not type(value))
    yield from (other for other in _OTHER_VALUES.get(key, ()) if other != value)
    match value:
        case bool():
            yield not value
        case int():
            yield from {0, -1, value + 1, value + 1000, 2**40} - {value}
            yield from (float(value), str(value))
        case float():
            yield from (value - 20, value + 5)
        case str():
            yield from (other for other in ("", "the", f"{value}x", "(") if other != value)
            yield from (c for group in _CHOICES if value in group for c in group if c != value)
        case list() | dict() if value:
            yield type(value)()


def _json_edits(rng, file, value, path=()):
    yield _put(file, path, _GONE)
    for other in _other_values(path[-1] if path else None, value):
        # At the top, a string would be written as the file's text.
        yield _put(file, path, other if path else json.dumps(other))
    if not isinstance(value, dict | list):
        return
    keys = list(value) if isinstance(value, dict) else list(range(len(value)))
    if len(keys) > _LONG or (len(keys) > _ENTRIES_TRIED and str(keys[0]).isdigit()):
        keys = [keys[0], *rng.sample(keys[1:-1], _ENTRIES_TRIED - 2), keys[-1]]
    if isinstance(value, dict):
        yield _put(file, (*path, "unheard_of"), len(value))
    elif value:
        yield _put(file, path, value[::-1], "reversed")
        yield _put(file, path, [*value, value[0]], "with its first entry again")
    if len(keys) > 1 and (isinstance(value, list) or str(value[keys[0]]).isdigit()):
        a, b = rng.sample(keys, 2)
        swapped = _with([a], value[b], _with([b], value[a], value))
        yield _put(file, path, swapped, f"with {a!a} and {b!a} swapped")
    for key in keys:
        yield from _json_edits(rng, file, value[key], (*path, key))


def _optional_edits(file, content):
    for key, sensible in _OPTIONAL.get(file, {}).items():
        if key not in content:
            for value in {json.dumps(v): v for v in (sensible, *_OF_EACH_TYPE)}.values():
                yield _put(file, (key,), value)


def _added_token_edits(file, content):
    """A word of the vocabulary becomes an added token, or a new one does."""
    for text in ("he", "the hen"):
        token = added_token(text, special=False)
        if "added_tokens_decoder" in content:
            yield _put(file, ("added_tokens_decoder", "9000"), token)
            yield _put(file, ("added_tokens_decoder", "x"), token)
        if vocabulary := "added_tokens" in content and content["model"]["vocab"]:
            number = vocabulary.get(text, 9000) if isinstance(vocabulary, dict) else 9000
            listed = [*content["added_tokens"], {"id": number, **token}]
            yield _put(file, ("added_tokens",), listed, f"with {text!r}")


def _line_edits(rng, file, text):
    def edit(what, changed):
        return _put(file, (), "".join(changed), what)

    lines = text.splitlines(keepends=True)
    yield edit("reversed", lines[::-1])
    yield edit("with CRLF", [text.replace("\n", "\r\n")])
    yield edit("with a byte order mark", ["\ufeff", text])
    yield edit("without its last newline", [text.removesuffix("\n")])
    for n in sorted({0, 1 % len(lines), *rng.choices(range(len(lines)), k=3), len(lines) - 1}):
        line = lines[n]
        for new in ("", "\n", line * 2, f"x{line}", f" {line}", "zq\n", "z q\n", "t h e\n", "{% x"):
            yield edit(f"line {n + 1} = {new[:30]!a}", _with([n], new, lines))
        yield edit(f"line {n + 1} moved last", [*lines[:n], *lines[n + 1 :], line])


def _set_field(part, index, field, value, data):
    model = parse_sentencepiece(data)
    message = getattr(model, part)
    if field is None:
        del message[index]
    else:
        setattr(message if index is None else message[index], field, value)
    return model.SerializeToString()


def _sentencepiece_edits(rng, file, data):
    def edit(*change):
        return Edit(file, " ".join(map(ascii, change)), partial(_set_field, *change))

    model = parse_sentencepiece(data)
    normal = [n for n, piece in enumerate(model.pieces) if piece.type == piece.NORMAL]
    for n in (0, 1, 2, *normal[:2], *rng.sample(normal, 2)):
        piece = model.pieces[n]
        yield edit("pieces", n, None, None)
        yield from (edit("pieces", n, "score", score) for score in (-500.0, 1.0))
        yield from (edit("pieces", n, "piece", text) for text in ("", "zq", model.pieces[9].piece))
        yield from (edit("pieces", n, "type", kind) for kind in range(1, 7) if kind != piece.type)
    for part in ("normalizer_spec", "trainer_spec"):
        for field in getattr(model, part).DESCRIPTOR.fields:
            value = getattr(getattr(model, part), field.name)
            if field.name == "model_type":
                yield from (edit(part, None, field.name, n) for n in range(1, 5) if n != value)
            elif isinstance(value, bool):
                yield edit(part, None, field.name, not value)
            elif isinstance(value, bytes):
                yield from (edit(part, None, field.name, v) for v in (b"", b"x") if v != value)
            elif field.name.endswith(("_id", "_piece", "name")):
                others = ["zq"] if isinstance(value, str) else [-1, 9, 9000]
                yield from (edit(part, None, field.name, v) for v in others if v != value)


def _reordered(value):
    if isinstance(value, dict):
        return {key: _reordered(value[key]) for key in reversed(value)}
    return list(map(_reordered, value)) if isinstance(value, list) else value


def _saved_again(content):
    from tokenizers import Tokenizer

    return Tokenizer.from_str(json.dumps(content)).to_str()


def _harmless_edits(file):
    yield Edit(file, "keys in another order", _reordered, harmless=True)
    yield Edit(file, "on one line, in ASCII", json.dumps, harmless=True)
    if file == "tokenizer.json":
        yield Edit(file, "saved again by tokenizers", _saved_again, harmless=True)


def _as_bytes(content):
    text = json.dumps(content, indent=2) if isinstance(content, dict) else content
    return text.encode() if isinstance(text, str) else text


def _whole_file_edits(file, content):
    """What downloads, editors and file managers do to a file of any kind."""
    data, (stem, _, ending) = _as_bytes(content), file.rpartition(".")
    yield from (_put(file, (), junk, what) for what, junk in _JUNK.items())
    yield _put(file, (), data[: len(data) // 2], "cut in half")
    for name in (f"{stem} (1).{ending}", file.title(), f"{file}/a folder in its place"):
        yield Edit(file, f"renamed to {name}", lambda same: same, new_name=name)
    if isinstance(content, bytes):
        return
    text = data.decode()
    yield _put(file, (), text.encode("utf-16"), "in UTF-16")
    yield _put(file, (), f"```\n{text}\n```\n", "in a Markdown fence")
    yield _put(file, (), text.replace("\n", "\r"), "with CR")
    yield _put(file, (), f"{text}\n", "with another newline")
    yield _put(file, (), f"{text}\0", "with a NUL at the end")
    if isinstance(content, dict):
        yield _put(file, (), f"// saved by hand\n{text}", "with a comment")
        yield _put(file, (), f"{text.removesuffix('}')},}}", "with a trailing comma")


def _further_files(files):
    """A damaged file that the folder did without."""
    for file in _FURTHER_FILES:
        if file not in files:
            contents = _JUNK | {"an empty object": b"{}", "a list": b"[]"}
            yield from (_put(file, (), data, f"added, {what}") for what, data in contents.items())


def edits_of(files, rng):
    """Every edit of a folder. `rng` chooses among the entries of long lists."""
    yield from _further_files(files)
    for file, content in files.items():
        yield from _whole_file_edits(file, content)
        if isinstance(content, dict):
            yield from _json_edits(rng, file, content)
            yield from _optional_edits(file, content)
            yield from _added_token_edits(file, content)
            yield from _harmless_edits(file)
            yield Edit(file, "with a byte order mark", lambda c: f"\ufeff{json.dumps(c)}")
        elif isinstance(content, str | bytes):
            yield _put(file, (), _GONE)
            by_form = _line_edits if isinstance(content, str) else _sentencepiece_edits
            yield from by_form(rng, file, content)
