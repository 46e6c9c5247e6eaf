"""Tiny models to train, with the ids that they give a text."""

from typing import NamedTuple

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from catalog.core.spelling import spell_bytes
from tests.checks.folders import CONFIG, SETTINGS, TOKENIZER, write_folder

OPEN, CLOSE, END = "<|im_start|>", "<|im_end|>", "<|endoftext|>"
HEADER = f"{OPEN}assistant\n"
REQUEST = "{% if add_generation_prompt %}" + HEADER + "{% endif %}"
POSITIONS = 512


def turns(content="{{ m.content }}", only="", request=REQUEST):
    turn = OPEN + "{{ m.role }}\n" + content + CLOSE + "\n"
    return f"{{% for m in messages{only} %}}{turn}{{% endfor %}}{request}"


def with_blocks(inside, after=""):
    """Return a template whose generation blocks hold an answer and `inside`."""
    answer = "{% generation %}{{ m.content }}" + inside + "{% endgeneration %}" + after
    other = "{{ m.content }}" + CLOSE + "\n"
    either = "{% if m.role == 'assistant' %}" + answer + "{% else %}" + other + "{% endif %}"
    return turns("").replace(CLOSE + "\n", either)


PLAIN = turns()
WRITES_ALL = "{% if tools %}{{ tools | tojson }}{% endif %}" + turns(
    "{{ m.reasoning_content }}{{ m.content }}"
    "{% if m.tool_calls %}{{ m.tool_calls | tojson }}{% endif %}"
)


def _bpe(tokens, merges, **options):
    tokens = dict.fromkeys([*tokens, *map("".join, merges)])
    return Tokenizer(models.BPE({t: at for at, t in enumerate(tokens)}, merges, **options))


def _bytes():
    merges = [("Ġ", "t"), ("Ġt", "h"), ("Ġth", "e"), ("Ġ", "i"), ("Ġ", "c"), (":", "Ċ")]
    tokenizer = _bpe(spell_bytes(bytes(range(256))), merges)
    words = pre_tokenizers.Split(Regex(r" ?\p{L}+| ?[^\s\p{L}]+\n*|\s+"), "isolated")
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, as_bytes])
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens([END, OPEN, CLOSE])
    return tokenizer


def _pieces(byte_fallback):
    fallback = [f"<0x{byte:02X}>" for byte in range(256)] * byte_fallback
    tokens = ["<unk>", "<s>", "</s>", *fallback, *"▁abcdefghijklmnopqrstuvwxyz,\n"]
    merges = [("▁", "t"), ("▁t", "h"), ("▁th", "e"), ("▁", "i"), ("▁", "c")]
    tokenizer = _bpe(tokens, merges, unk_token="<unk>", byte_fallback=byte_fallback)
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    spaces = decoders.Replace("▁", " ")
    tokenizer.decoder = decoders.Sequence([spaces, decoders.ByteFallback(), decoders.Fuse()])
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", None, [("<s>", 1)])
    tokenizer.add_special_tokens(["<unk>", "<s>", "</s>", "<pad>"])
    return tokenizer


def _with_eos():
    tokenizer = _pieces(byte_fallback=True)
    ends = [("<s>", 1), ("</s>", 2)]
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", None, ends)
    return tokenizer


def _without(text):
    tokenizer = _bytes()
    tokenizer.normalizer = normalizers.Replace(text, "")
    return tokenizer


class Tiny(NamedTuple):
    tokenizer: Tokenizer
    settings: dict
    config: dict

    def but(self, config=None, **settings):
        return Tiny(self.tokenizer, self.settings | settings, self.config | (config or {}))

    def ids(self, text, special=True):
        return self.tokenizer.encode(text, add_special_tokens=special).ids

    def id_of(self, role):
        token = self.settings.get(f"{role}_token")
        return token and self.tokenizer.token_to_id(token)

    def write(self, folder):
        config = {
            "model_type": "llama",
            "architectures": ["LlamaForCausalLM"],
            "vocab_size": self.tokenizer.get_vocab_size(),
            "max_position_embeddings": POSITIONS,
            **{f"{role}_token_id": self.id_of(role) for role in ("bos", "eos", "pad")},
        }
        files = {
            TOKENIZER: self.tokenizer.to_str(),
            SETTINGS: {"tokenizer_class": "PreTrainedTokenizerFast", **self.settings},
            CONFIG: config | self.config,
        }
        return write_folder(folder, files)


CHAT = Tiny(_bytes(), {"eos_token": CLOSE, "pad_token": END, "chat_template": PLAIN}, {})
"""Its tokens are bytes, and it has no bos."""
DROPS_TILDE = CHAT._replace(tokenizer=_without("~"))
LLAMA = Tiny(
    _pieces(byte_fallback=True),
    {"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>", "unk_token": "<unk>"},
    {},
)
"""It puts its bos and a space before each text."""
ADDS_EOS = LLAMA._replace(tokenizer=_with_eos())
PAD_IS_EOS = LLAMA.but(pad_token="</s>")
LETTERS = LLAMA._replace(tokenizer=_pieces(byte_fallback=False)).but(
    chat_template="{% for m in messages %}{{ m.role }}\n{{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}assistant\n{% endif %}"
)
"""It spells only small letters."""
ENCODER = LLAMA.but({"model_type": "bert", "architectures": ["BertForMaskedLM"]})
