"""Each size that a user can grow costs work in step with it. Calls are counted, never timed."""

import gc
import sys
from fnmatch import fnmatchcase

import pytest

from catalog import Catalog
from tests.builders import write_files
from tests.checks.folders import (
    GENERATION,
    LEGACY,
    ROLE_MAP,
    TEMPLATE,
    TURN_TOKENS,
    added,
    bert_model,
    chat_model,
    decoder,
    decoder_model,
)

ROOMY = {"vocab_size": 100_000}


def calls_of(work, only=None):
    """Return how many functions some work calls, or how often it calls the one of this name."""
    calls = 0

    def count(frame, event, _):
        nonlocal calls
        if only is None:
            calls += event in ("call", "c_call")
        else:
            calls += event == "call" and frame.f_code.co_name == only

    before = sys.getprofile()
    # A collection would add the calls that clean up after earlier tests.
    gc.disable()
    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(before)
        gc.enable()
    return calls


@pytest.fixture
def growth(tmp_path):
    """Compare the calls that two steps of size add, of which the second is twice the first.

    That leaves out the fixed cost. The answer is 2 for linear work, and up to 4 for quadratic.
    """

    def measure(prepare, size, only=None):
        # The first run pays for the imports and fills the caches.
        sizes = (4 * size + 1, size, 2 * size, 4 * size)
        works = (prepare(tmp_path / str(run), n) for run, n in enumerate(sizes))
        next(works)()
        small, middle, large = (calls_of(work, only) for work in works)
        return (large - middle) / (middle - small)

    return measure


def tokens(count, start=8, step=1, form="<x{}>"):
    return {form.format(n): start + step * n for n in range(count)}


def listing(ids, **rest):
    return decoder_model(settings={"added_tokens_decoder": decoder(ids)}, config=ROOMY, **rest)


def named_templates(texts):
    return [{"name": f"t{n}" if n else "default", "template": t} for n, t in enumerate(texts)]


def with_own_turn_ends(count):
    ends = tokens(count, 10, form="<|end{}|>")
    return chat_model(
        named_templates(TEMPLATE.replace("<|turn_end|>", end) for end in ends),
        tokenizer={"added_tokens": added(TURN_TOKENS | ends)},
        config=ROOMY,
    )


MODELS = {
    "tokens only in the config": lambda n: listing(tokens(n)),
    "tokens with gaps": lambda n: listing(tokens(n, step=2)),
    "tokens with other ids": lambda n: listing(
        tokens(n), tokenizer={"added_tokens": added(tokens(n, 9))}
    ),
    "tokens in added_tokens.json": lambda n: decoder_model(config=ROOMY, files={LEGACY: tokens(n)}),
    "tokens with one id": lambda n: decoder_model(files={LEGACY: tokens(n, step=0)}),
    "tokens in the role map": lambda n: decoder_model(
        files={ROLE_MAP: {"additional_special_tokens": list(tokens(n))}}
    ),
    "extra tokens": lambda n: decoder_model(settings={"extra_special_tokens": list(tokens(n))}),
    "tokens after vocab.txt": lambda n: bert_model({"added_tokens_decoder": decoder(tokens(n, 7))}),
    "unknown markers": lambda n: chat_model(TEMPLATE + "".join(tokens(n, form="<|m{}|>"))),
    "templates with their own ends": with_own_turn_ends,
}


@pytest.mark.parametrize("kind", MODELS)
def test_checking_and_fixing_one_model(growth, kind):
    def prepare(folder, count):
        write_files(folder, MODELS[kind](count))
        return lambda: Catalog().check(folder, diff=True, unsafe_fixes=True)

    assert growth(prepare, 60) < 2.2


@pytest.mark.parametrize("dry", [False, True])
def test_one_fix_that_is_held_back_among_those_of_many_templates(tmp_path, dry):
    def reads(count):
        folder = tmp_path / str(count)
        files = {f"additional_chat_templates/t{n}.jinja": "\ufeff" + TEMPLATE for n in range(count)}
        files[GENERATION] = {"eos_token_id": [2, 9], "pad_token_id": 4}
        write_files(folder / "a", chat_model(files=files))
        write_files(
            folder / "b", chat_model(settings={"pad_token": "a"}, config={"pad_token_id": 4})
        )
        (folder / "b" / GENERATION).unlink()
        (folder / "b" / GENERATION).symlink_to(folder / "a" / GENERATION)

        def fix():
            [mend] = Catalog().check(folder, fix=not dry, diff=dry, unsafe_fixes=True).mends
            assert len(mend.files) == count
            assert [held.finding.rule for held in mend.held_back] == ["config-id-mismatch"]

        return calls_of(fix, only="read_model")

    assert 0 < reads(64) < 2 * reads(8)


def test_fixing_many_template_files(growth):
    def prepare(folder, count):
        files = {f"additional_chat_templates/t{n}.jinja": "\ufeff" + TEMPLATE for n in range(count)}
        write_files(folder, chat_model(files=files))

        def fix():
            [mend] = Catalog().check(folder, diff=True, unsafe_fixes=True).mends
            assert len(mend.files) == count

        return fix

    assert growth(prepare, 50) < 2.1


def link_many(folder, count, target="a"):
    for name, pad in (("a", "<pad>"), ("b", "<unk>")):
        if not (folder / name).exists():
            write_files(folder / name, decoder_model(settings={"pad_token": pad}))
    for n in range(count):
        (folder / f"link{n}").unlink(missing_ok=True)
        if target:
            (folder / f"link{n}").symlink_to(target)


@pytest.mark.parametrize("step", ["first", "again", "repoint", "prune", "remove", "show"])
def test_many_links_to_one_model(growth, step):
    def prepare(folder, count):
        link_many(folder, count)

        def work():
            with Catalog(folder.with_suffix(".db")) as catalog:
                if step == "remove":
                    assert len(catalog.remove("link*")) == count
                elif step == "show":
                    assert {catalog.show(f"link{n}").name for n in range(count)} == {"a"}
                else:
                    catalog.ingest(folder, jobs=1, prune=step == "prune")

        if step != "first":
            with Catalog(folder.with_suffix(".db")) as catalog:
                catalog.ingest(folder, jobs=1)
        if step in ("repoint", "prune"):
            link_many(folder, count, "b" if step == "repoint" else None)
        return work

    assert growth(prepare, 25) < 2.3


def test_links_that_move_together_have_their_models_compared_once(catalog, tmp_path):
    link_many(tmp_path / "models", 10)
    catalog.ingest(tmp_path / "models", jobs=1)
    link_many(tmp_path / "models", 10, "b")
    assert calls_of(lambda: catalog.ingest(tmp_path / "models", jobs=1), only="entry_for") == 1
    assert [event.change for event in catalog.log("link9")].count("changed") == 1


def write_many(folder, count):
    return [write_files(folder / f"m{n}", chat_model()) for n in range(count)]


def test_many_paths_on_the_command_line(growth):
    def prepare(folder, count):
        paths = write_many(folder, count)
        return lambda: Catalog().check(*paths)

    assert growth(prepare, 5, only="real_path") < 2.2


def test_a_setting_for_each_model(growth):
    def prepare(folder, count):
        for n in range(count):
            write_files(folder / f"m{n}", decoder_model(settings={"pad_token": "</s>"}))
        ignores = "".join(f'm{n} = ["pad-is-eos"]\n' for n in range(count))
        write_files(folder, {"tokcat.toml": f"[per-model-ignores]\n{ignores}"})

        def check():
            assert not Catalog().check(folder, select="pad-is-eos", config=folder / "tokcat.toml")

        return check

    assert growth(prepare, 5, only=fnmatchcase.__name__) < 2.2


def test_many_names_open_the_catalog_no_more_often_than_one(catalog, tmp_path):
    names = [path.name for path in write_many(tmp_path / "models", 10)]
    catalog.ingest(tmp_path / "models", jobs=1)
    one = calls_of(lambda: catalog.chat(model=names[:1]), only="connect")
    assert 0 < calls_of(lambda: catalog.chat(model=names), only="connect") <= one


def test_more_patterns_than_sqlite_takes_in_one_condition(catalog, tmp_path):
    write_many(tmp_path / "models", 3)
    catalog.ingest(tmp_path / "models", jobs=1)
    found = catalog.search("<pad>", exact=True, model=[f"m{n}*" for n in range(1, 1_200)])
    assert [token.model for token in found] == ["m1", "m2"]
