"""What must not depend on the version of tokenizers. `make test` runs this with 0.x and 1.x."""

import random
from importlib.util import find_spec

import pytest
import tokenizers

from catalog.loaders.obstacles import patterns
from tests.loaders.engines.models import AB, SPACE_AB, byte_model

IS_0, HAS_ONIGURUMA = tokenizers.__version__.startswith("0."), find_spec("onigurumacffi")
pytestmark = pytest.mark.skipif(not (IS_0 or HAS_ONIGURUMA), reason="this platform gets no 1.x")


def split(pattern):
    step = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}
    return {"pre_tokenizer": step}


def replacing(pattern):
    return {"normalizer": {"type": "Replace", "pattern": {"Regex": pattern}, "content": " "}}


def mapping(letters):
    return {"normalizer": {"type": "Precompiled", "precompiled_charsmap": letters}}


def metaspace(**keys):
    return {"decoder": {"type": "Metaspace", "replacement": "▁", **keys}}


SOUND = [
    *map(split, (r"\p{InHiragana}+", r"\X", r"\pX", r"[\x7f-\x9f]", r"[\x00-\xff]", r"\xc3\xa9")),
    *(replacing("$"), mapping("BAAAAAAAAABh"), mapping("AAAAAA")),
    metaspace(add_prefix_space=False, prepend_scheme="never"),
    metaspace(add_prefix_space=False, prepend_scheme={"never": None}),
    {"pre_tokenizer": {"type": "Punctuation", "behavior": {"Isolated": None}}},
]
BROKEN = [
    *map(split, (r"\p{Script=Han}+", "(?s).", "(?P<a>b)", r"\xa0", "(")),
    *(replacing("^ ?"), mapping("CAAAAAAAAABh"), mapping("AAAAAP8="), mapping("AAAAAB==")),
    *(metaspace(add_prefix_space=False), metaspace(str_rep=1), metaspace(unused=float("nan"))),
]


@pytest.mark.parametrize("keys", SOUND + BROKEN, ids=str)
def test_a_pipeline_is_judged_as_transformers_would(catalog, tmp_path, keys):
    found = catalog.check(byte_model(tmp_path / "m", **keys), select="invalid-tokenizer-json")
    assert [each.severity for each in found] == ["error"] * (keys in BROKEN)


def test_its_engine_encodes_decodes_and_counts(catalog, tmp_path):
    asked = {"model": byte_model(tmp_path / "m", added=["<s>"]), "engine": "tokenizers"}
    (encoded,) = catalog.encode("ab ab<s>", **asked)
    assert (encoded.ids[:2], encoded.offsets) == ((AB, SPACE_AB), ((0, 2), (2, 5), (5, 8)))
    (decoded,) = catalog.decode(encoded.ids, **asked)
    assert (decoded.tokens, decoded.kinds[-1]) == (("ab", "Ġab", "<s>"), "special")
    assert decoded.text.startswith("ab") and decoded.text.endswith("<s>")
    (path := tmp_path / "text.txt").write_text("ab ab")
    assert [(each.tokens, each.lost_share) for each in catalog.count(path, **asked)] == [(2, 0)]


@pytest.mark.skipif(not (IS_0 and HAS_ONIGURUMA), reason="it needs both")
def test_the_two_builds_of_oniguruma_agree():
    parts = r"a [ [^ ] - ( ) (?i) (?<= (?P<n> * ? {,2} | ^ \\ \K \h \pL \p{Han} \x7f \x9f \xff \xc3"
    rng = random.Random(0)
    for _ in range(5000):
        pattern = "".join(rng.choices(parts.split(), k=rng.randint(1, 5)))
        old, new = patterns._by_tokenizers(pattern), patterns._by_oniguruma(pattern)
        assert (old and old()) == (new and new()), pattern
