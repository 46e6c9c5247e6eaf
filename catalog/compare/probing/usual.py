"""Texts that break tokenizers in practice. Everyday ones come first, as the best witnesses."""

import unicodedata
from collections.abc import Iterator

_PROSE = (
    "Hello world",
    "The quick brown fox jumps over the lazy dog.",
    '"Well," she said (twice), "is it done?" It was; nobody minded...',
)
_SPACES = (
    *("a b", " a", "a ", "a  b", "a   b", "  a  ", "a  1", "a  .", " ", "  ", "   "),
    *("a\nb", "a\n\nb", "a \n b", "a.\n\n b", "a\r\nb\r\n", "\n", "\n\n\n", "a\tb", "\t\ta"),
    *(f"a\n{' ' * width}b" for width in (2, 4, 8, 16, 33)),
)
_DIGITS = (
    *("1", "12", "123", "1234", "12345", "1000000", "in 1999 and 2024", "a1 1a a12b"),
    *("3.14159", "1,234,567.89", "-5 +7 10% $20", "2024-02-29 12:30:00", "0x1F 1e-10"),
    "\uff11\uff10 \uff12\uff10\uff12\uff14",
)
_CONTRACTIONS = (
    "I'm sure it's fine: we've won, they'll go, you're in, he'd not, don't",
    "I'M SURE IT'S FINE: WE'VE WON, THEY'LL GO, YOU'RE IN, HE'D NOT, DON'T",
    "'tis o'clock, 'sample' 'The 'really l'homme it\u2019s",
)
_CASE = ("hello Hello HELLO", "camelCase PascalCase HTTPServer iPhone", "İstanbul \u0131 ß ẞ ΟΔΟΣ")
_PUNCTUATION = (
    "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
    "well-known e.g. U.S.A. a/b a_b ?! ... --- ``so''",
    "“quoted” «cité» a—b… ¿qué? 、。「」",
)
_CODE = (
    'def area(self, r=1.0):\n    """Doc."""\n    if r <= 0:\n        return None\n',
    "for (int i = 0; i < n; ++i) {\n\tx[i] += y->z; // sum\n}\n",
    '<a href="https://example.org/a?b=1&c=2">me@example.org</a>',
    '{"key": [1, 2, null], "path": "C:\\\\dir/file.txt"}',
    "# Title\n\n- **bold** `code`\n\n| a | b |\n|---|---|",
)
_ACCENTS = "café naïve Ångström señor Việt Nam"
_FORMS = (
    _ACCENTS,
    unicodedata.normalize("NFD", _ACCENTS),
    "\ufb01ne \uff21\uff42\uff11 ½ x² ™ ① \u212b ｶﾞ \U0001d400",
)
_SCRIPTS = (
    *("Привет, мир", "Καλημέρα κόσμε", "שלום עולם", "مرحبا بالعالم ١٢٣", "नमस्ते दुनिया १२३"),
    *("สวัสดีชาวโลก", "你好世界 abc中文123", "こんにちは、カタカナの世界", "안녕하세요 세계"),
    *("வணக்கம்", "ሰላም", "გამარჯობა", "\U00020000\U00013000"),
)
_EMOJI = ("🙂", "ok 👍🏽 go", "👩\u200d💻 🇳🇿 ❤\ufe0f", "🦙🦙 ☃")
# What one family writes for a space, a byte or a special token is plain text to another.
_MARKS = ("▁a a▁b", "Ġa", "##a a</w> a@@", "<0x41>", "<s>a</s>", "<unk> [UNK]", "[CLS] a [SEP]")
_LONG = (*("a" * length for length in (30, 101, 201)), "1234567890" * 4, "=" * 80, "word, " * 600)
RARE = (
    *("a\u00a0b", "a\u3000b\u2009c", "a\u200bb\u00adc", "\ufeffa", "a\u2028b\x85c", "a\ufffdb"),
    *("a\x0bb\x0cc", "a\x1b[0m\x7f", "a\ue000b", "a\x00b", ""),
)

USUAL = (
    *(*_PROSE, *_SPACES, *_DIGITS, *_CONTRACTIONS, *_CASE, *_PUNCTUATION, *_CODE, *_FORMS),
    *(*_SCRIPTS, *_EMOJI, *_MARKS, *_LONG),
)


def changeable_characters() -> Iterator[str]:
    """Yield the characters that a normal form or lowercasing rewrites, except Hangul syllables."""
    for character in map(chr, (*range(0x80, 0xAC00), *range(0xF900, 0x10000))):
        if unicodedata.normalize("NFKD", character).lower() != character:
            yield character
