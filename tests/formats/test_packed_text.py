"""Work on packed text gives what the plain way, a token at a time, gives."""

import itertools
import json
import pickle
import random
import zlib

import pytest

from catalog.core.spelling import spell_bytes
from catalog.core.vocabulary import Merges, Vocabulary
from tests.builders import rows, tokenizer_json, write_files
from tests.formats.samples import document, tiktoken

SEEDS = range(20)


def words(chance, count, letters='ab<[ "\\\n\0Ġ😀.*'):
    return ["".join(chance.choices(letters, k=chance.randrange(4))) for _ in range(count)]


@pytest.mark.parametrize("seed", SEEDS)
def test_lookups_agree_with_a_dict_before_and_after_it_is_unpacked(seed):
    chance = random.Random(seed)
    tokens = dict.fromkeys(words(chance, chance.choice([1, 2, 60])))
    ids = {token: chance.randrange(70) if seed % 2 else n for n, token in enumerate(tokens)}
    used_often = Vocabulary.from_mapping(ids)
    for token_id, token in enumerate([*tokens, *words(chance, 60), "\ud800"], -1):
        for vocabulary in used_often, pickle.loads(pickle.dumps(used_often)):
            assert vocabulary.id_of(token) == ids.get(token)
            assert (token in vocabulary) == (token in ids)
            assert vocabulary.tokens_at(token_id) == sorted(t for t in ids if ids[t] == token_id)


def test_tokens_are_put_in_order_of_id_however_they_are_numbered():
    for numbers in itertools.product(range(-1, 5), repeat=4):
        ids = dict(zip(["c", "", "b", "a"], numbers, strict=True))
        vocabulary = Vocabulary.from_mapping(ids)
        assert list(vocabulary.items()) == sorted(ids.items(), key=lambda item: item[::-1])
        assert (vocabulary == Vocabulary.from_list(vocabulary.tokens)) == (
            sorted(numbers) == [0, 1, 2, 3]
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_an_alphabet_is_found_wherever_it_lies(seed):
    chance = random.Random(seed)
    letters = [chr(0x100 + n) for n in range(50)]
    tokens = [*letters, *(f"{chance.choice(letters)}{n}" for n in range(1_500))]
    chance.shuffle(tokens)
    assert Vocabulary.from_list(tokens).has_alphabet(letters)
    for lost in letters:
        assert not Vocabulary.from_list([t for t in tokens if t != lost]).has_alphabet(letters)


def test_merges_are_equal_however_a_release_compressed_them():
    made = Merges.from_rules(["a b", "ab c"] * 50)
    stored = Merges(made.fingerprint, made.count, zlib.compress(made.text(), 1))
    sent = pickle.loads(pickle.dumps(made))
    assert stored.compressed != made.compressed
    assert len({made, stored, sent}) == 1
    assert stored.rules() == sent.rules() == ["a b", "ab c"] * 50
    assert made != Merges.from_rules(["a b"])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_map_is_read_alike_however_it_is_written_and_a_repeated_key_is_reported(seed):
    chance = random.Random(seed)
    tokens = words(chance, 8)
    ids = {token: n for n, token in enumerate(tokens)}
    for form in "{}", '"{}"':
        keys = (json.dumps(token, ensure_ascii=chance.random() < 0.5) for token in tokens)
        members = (f"{key} : {form.format(n)}" for n, key in enumerate(keys))
        found = document("vocab.json", "{" + ",\n ".join(members) + "}")
        assert found.vocabulary.id_by_token == ids
        assert any("key" in repair for repair in found.repairs) == (len(ids) < len(tokens))


@pytest.mark.parametrize("seed", SEEDS)
def test_ranks_are_spelt_alike_whatever_bytes_they_hold(seed):
    chance = random.Random(seed)
    tokens = [bytes(chance.choices(b"\xc0\xc1a \xff", k=chance.randint(1, 3))) for _ in range(8)]
    found = document("a.tiktoken", tiktoken(tokens)).vocabulary
    assert found.id_by_token == {spell_bytes(token): n for n, token in enumerate(tokens)}


@pytest.mark.parametrize("shuffled", [False, True])
def test_any_token_that_a_long_list_of_merges_needs_is_missed(catalog, tmp_path, shuffled):
    chance = random.Random(0)
    letters = [chr(0x4E00 + n) for n in range(90)]
    merges = [[a, b] for a in letters for b in letters]
    tokens = [*letters, *map("".join, merges)]
    lost = {"none": None, "part": letters[-1], "first": tokens[90], "last": tokens[-1]}
    lost |= {f"any-{n}": chance.choice(tokens) for n in range(4)}
    if shuffled:
        chance.shuffle(tokens)
    for name, token in lost.items():
        saved = tokenizer_json(merges=merges)
        saved["model"]["vocab"] = {t: n for n, t in enumerate(t for t in tokens if t != token)}
        write_files(tmp_path / "models" / name, {"tokenizer.json": saved})
    catalog.ingest(tmp_path / "models")
    found = dict(rows(catalog, "select model, message from findings where rule like 'merge-%'"))
    assert found.keys() == lost.keys() - {"none"}
    assert all(lost[name] in message for name, message in found.items())
