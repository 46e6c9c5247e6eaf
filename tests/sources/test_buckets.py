"""Models in object storage, compared with the same files on disk."""

import random
import shutil
import socket
import sys
import threading
import traceback

import fsspec
import pytest

from catalog import Catalog
from catalog.core.candidate import Candidate, Refusal, Scope
from catalog.errors import SourceError
from catalog.sources import discover
from tests.builders import rows, safetensors, tokenizer_json, write_files, write_model
from tests.formats.samples import gguf
from tests.places import EXAMPLES
from tests.sources.helpers import candidates, names, touch, usual_names
from tests.sources.s3_server import KEY_ID, SECRET, error

pytestmark = pytest.mark.usefixtures("loopback_only")

EMBEDDING = "model.embed_tokens.weight"
GGUF = gguf(
    {"tokenizer.ggml.model": "gpt2", "tokenizer.ggml.tokens": list(map(str, range(30_000)))}
)
ODD = ["a b", "a*", "what?", "a#b", "me@v1", "模型é", "50%25+", "a::b", "[x]", "t=1:2"]
TREE = [
    *("tokenizer_config.json", "t5.json", "README.md", "a/tokenizer.json", "a/config.json"),
    *("a/additional_chat_templates/tool.jinja", "a/checkpoint-1/vocab.txt", "a-b/vocab.txt"),
    *("a/checkpoint-1/notes.txt", "a.json", "loose/gpt2-vocab.json", "loose/gpt2-merges.txt"),
    *("q/big-00001-of-00002.gguf", "q/big-00002-of-00002.gguf", "q/small.gguf", "q/odd.bin"),
    *("sd/model_index.json", "sd/tokenizer/vocab.json", "sd/text_encoder/config.json"),
    *("sd/clip_tokenizer/vocab.json", "sd/clip_text_encoder/model.safetensors"),
    *("ml/MLmodel", "ml/components/tokenizer/tokenizer.json", "ml/model/config.json"),
    *(".git/x/vocab.txt", "env/lib/x/vocab.txt", "env/pyvenv.cfg", "conda/a/vocab.txt"),
    *("conda/conda-meta/history", "a/.cache/huggingface/download/vocab.txt"),
    *("datasets--a--b/snapshots/1/vocab.txt", "datasets--mine/vocab.txt"),
    *(f"odd/{name}/vocab.txt" for name in ODD),
]


def described(source, root, exclude=()):
    def below(path):
        return path.removeprefix(str(root))

    def files_of(candidate):
        return [(below(file.location), file.size) for file in candidate.files]

    found = candidates(source, exclude=exclude)
    return [
        (c.name, below(c.identity), c.layout, c.named, usual_names(c), files_of(c)) for c in found
    ]


def facts(catalog):
    views = ("models", "files", "roles", "declared_ids", "added_tokens", "settings", "findings")
    found = {}
    for view in views:
        result = catalog.sql(f"select * from {view}")
        kept = [i for i, column in enumerate(result.columns) if column != "path"]
        found[view] = sorted(repr([row[i] for i in kept]) for row in result)
    assert found["models"]
    return found


def facts_from(source, path, **options):
    with Catalog(path) as catalog:
        catalog.ingest(source, **options)
        return facts(catalog)


def stored(catalog):
    return [model.name for model in catalog.models()]


@pytest.fixture
def two(bucket, tmp_path):
    """The address of the models `a` and `b`."""
    write_model(tmp_path / "models/a")
    write_model(tmp_path / "models/b", pad_token="</s>")
    return bucket.upload(tmp_path / "models")


@pytest.fixture
def memory():
    system = fsspec.filesystem("memory")
    yield system
    system.rm("/models", recursive=True)


def test_a_file_that_a_bucket_does_not_list_is_known_to_be_absent(two):
    assert [model.not_downloaded for model in candidates(two)] == [frozenset()] * 2


def test_a_bucket_holds_the_models_that_the_same_tree_does_on_disk(bucket, tmp_path):
    root = touch(tmp_path / "models", *TREE)
    address = bucket.upload(root)
    for key in ("models/", "models/a/", "models/empty/", "models2/vocab.txt", "models.json"):
        bucket.put(key, b"")
    bucket.server.page_size = 7

    for exclude in ([], ["checkpoint-*", "text_encoder"], ["q/big*", "config.json", "odd/a*"]):
        assert described(address, address, exclude) == described(root, root, exclude)
    parts = ["", "a", "a/", "sd/tokenizer", "ml/components/tokenizer", "env", ".git/x"]
    parts += ["t5.json", "a/config.json", "loose/gpt2-merges.txt", "q/big-00002-of-00002.gguf"]
    for part in [*parts, "q/odd.bin", *(f"odd/{name}" for name in ODD)]:
        assert described(f"{address}/{part}", address) == described(root / part, root) != []


@pytest.mark.parametrize("seed", range(10))
def test_any_tree_in_any_order_holds_the_same_models(memory, tmp_path, seed):
    rng = random.Random(seed)
    paths = [rng.choice(["", "a/", "sd/", "env/"]) + path for path in rng.choices(TREE, k=80)]
    root = touch(tmp_path / "models", *paths)
    for path in paths:
        memory.pipe_file(f"/models/{path}", b"{}")

    assert described("memory://models", "memory://models") == described(root, root)
    assert described(f"file://{root}", f"file://{root}") == described(root, root)


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_facts_are_those_from_disk(bucket, tmp_path, monkeypatch, jobs):
    monkeypatch.setattr("catalog.ingest.batches._EACH_MODEL", 2_000_000)
    root = shutil.copytree(EXAMPLES, tmp_path / "models")
    for name in ODD:
        write_model(root / name)
    write_files(root / "broken", {"tokenizer_config.json": "{", "vocab.txt": "", "data.json": "[]"})
    write_files(root, {"q.gguf": GGUF + bytes(100_000)})

    from_s3 = facts_from(bucket.upload(root), tmp_path / "s3.db", jobs=jobs)

    assert from_s3 == facts_from(root, tmp_path / "disk.db")


def test_other_back_ends_give_the_same_facts_and_notice_changes(memory, tmp_path, monkeypatch):
    monkeypatch.setattr("catalog.ingest.batches._EACH_MODEL", 4_000_000)
    root = shutil.copytree(EXAMPLES, tmp_path / "models")
    write_model(root / "new")
    memory.put(str(root), "/models", recursive=True)
    expected = facts_from(root, tmp_path / "disk.db")
    addresses = {"memory": "memory://models", "file": f"file://{root}"}
    for name, address in addresses.items():
        assert facts_from(address, tmp_path / f"{name}.db", jobs=2) == expected

    config = write_model(root / "new", pad_token="<unk>") / "tokenizer_config.json"
    memory.pipe_file("/models/new/tokenizer_config.json", config.read_bytes())
    for name, address in addresses.items():
        with Catalog(tmp_path / f"{name}.db") as catalog:
            assert catalog.ingest(address).changed == 1
        assert [c.change_key for c in candidates(address)] == [
            c.change_key for c in candidates(address)
        ]


def test_another_object_store_is_listed_at_once(bucket, two, catalog):
    from s3fs import S3FileSystem

    class Other(S3FileSystem):
        protocol = "other"
        cachable = False

    fsspec.register_implementation("other", Other, clobber=True)
    address = two.replace("s3", "other", 1)

    assert names(address) == ["a", "b"]
    assert len(bucket.server.requests) == 1
    assert catalog.ingest(address).added == 2


def test_a_scope_comes_before_its_models_and_a_model_comes_once(two):
    found = list(discover([f"{two}/a/", two, two + "/", f"{two}/b/tokenizer.json"]))

    assert [each.identity if isinstance(each, Candidate) else [each.source] for each in found] == [
        f"{two}/b",
        [f"{two}/a"],
        f"{two}/a",
        [two],
    ]


def test_a_second_ingest_lists_once_and_fetches_only_what_changed(bucket, two, catalog, tmp_path):
    bucket.put("models/results.json", b'{"loss": 1.5}')
    catalog.ingest(two)
    assert len(bucket.fetched()) == 5
    bucket.server.reset()
    bucket.server.page_size = 2
    bucket.upload(tmp_path / "models")

    assert catalog.ingest(two).unchanged == 2
    assert [request.key for request in bucket.server.requests] == ["", "", ""]

    bucket.upload(write_model(tmp_path / "same-size", pad_token="<unk>"), "models/a")
    assert catalog.ingest(two).changed == 1
    assert sorted(bucket.fetched()) == ["models/a/tokenizer.json", "models/a/tokenizer_config.json"]


def test_only_the_start_of_a_large_file_is_fetched(bucket, two, catalog):
    first, second = (f"model-0000{n}-of-00002.safetensors" for n in (1, 2))
    padding = b" " * 3_000_000
    bucket.put("models/a/model.safetensors", safetensors({EMBEDDING: [64, 8]}) + padding)
    bucket.put(f"models/b/{first}", safetensors({EMBEDDING: [32, 8]}) + padding)
    bucket.put(f"models/b/{second}", safetensors({}) + padding)
    index = f'{{"weight_map": {{"{EMBEDDING}": "{first}", "x": "{second}"}}}}'
    bucket.put("models/b/model.safetensors.index.json", index)
    bucket.put("models/data.json", b"[1, 2]" + padding)

    catalog.ingest(two)

    assert rows(catalog, "select embedding_rows from models order by name") == [(64,), (32,)]
    assert sum(request.sent for request in bucket.server.requests) < 250_000
    assert f"models/b/{second}" not in bucket.fetched()


def test_one_job_asks_for_many_files_at_a_time(bucket, two, catalog):
    all_four = threading.Barrier(4, timeout=20)

    def wait_for_the_others(key, query):
        if key:
            all_four.wait()

    bucket.server.interfere = wait_for_the_others

    assert catalog.ingest(two, jobs=1).added == 2


def test_a_file_replaced_after_the_listing_is_not_stored_as_the_old_one(bucket, two, catalog):
    key = "models/a/tokenizer_config.json"
    old = bucket.server.client.get_object(Bucket=bucket.name, Key=key)["Body"].read()

    def replace(asked, query):
        if asked == key:
            bucket.put(key, old.replace(b"<pad>", b"<unk>"))

    bucket.server.interfere = replace
    (problem,) = catalog.ingest(two).problems
    assert "tokenizer_config.json: it was replaced" in problem.cause

    bucket.server.reset()
    bucket.put(key, old)
    catalog.ingest(two)
    assert rows(catalog, "select pad_id from models where name = 'a'") == [(3,)]


def test_another_back_end_notices_a_file_replaced_after_the_listing(memory, catalog):
    memory.pipe_file("/models/a/vocab.txt", b"a\nb\n")

    with pytest.raises(SourceError, match="it was replaced"):
        catalog.ingest(
            "memory://models", progress=lambda *_: memory.pipe("/models/a/vocab.txt", b"c\nd\n")
        )


def cut_short(environ, start_response):
    start_response("200 OK", [])
    environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
    return []


FAULTS = {
    "access denied": error(403, "AccessDenied", f"{KEY_ID} may not"),
    "credentials are wrong": error(403, "InvalidAccessKeyId", f"{KEY_ID} is unknown"),
    "throttling": error(503, "SlowDown"),
    "storage is failing": error(500, "InternalError"),
    "broke off": cut_short,
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_listing_that_fails_midway_refuses_the_source(bucket, two, words):
    bucket.server.page_size = 3
    bucket.server.interfere = lambda key, query: "continuation-token" in query and FAULTS[words]

    scope, refusal = discover([two + "/"])

    assert scope == Scope(two, is_bucket=True)
    assert refusal.path == two and words in refusal.cause and KEY_ID not in refusal.cause


@pytest.mark.parametrize("words", FAULTS)
def test_a_file_that_cannot_be_fetched_is_tried_again(bucket, two, catalog, words):
    bucket.server.interfere = lambda key, query: key == "models/a/tokenizer.json" and FAULTS[words]

    (problem,) = catalog.ingest(two).problems
    assert (problem.path, stored(catalog)) == (f"{two}/a", ["b"])
    assert "tokenizer.json" in problem.cause and words in problem.cause

    bucket.server.reset()
    assert catalog.ingest(two).added == 1


def test_a_file_that_breaks_off_halfway_is_asked_for_again(bucket, two, catalog):
    key = "models/a/tokenizer.json"
    head = bucket.server.client.head_object(Bucket=bucket.name, Key=key)

    def half(environ, start_response):
        start_response("206 OK", [("ETag", head["ETag"]), ("Content-Length", "100")])
        return [b"{"]

    bucket.server.interfere = lambda asked, query: asked == key and half
    (problem,) = catalog.ingest(two).problems
    assert "broke off" in problem.cause

    bucket.server.reset()
    bucket.server.interfere = lambda asked, _: asked == key and key not in bucket.fetched() and half
    assert catalog.ingest(two).added == 1


def test_a_page_that_is_no_listing_is_not_an_empty_bucket(bucket, two):
    def welcome(environ, start_response):
        start_response("200 OK", [])
        return [b"<html><body>Welcome</body></html>"]

    bucket.server.interfere = lambda key, query: welcome

    assert "does not answer as S3 does" in list(discover([two]))[-1].cause


def test_a_prefix_is_read_where_what_is_around_it_is_forbidden(bucket):
    bucket.put("team/tokenizer/vocab.txt", b"a\n")
    denied = FAULTS["access denied"]
    bucket.server.interfere = lambda key, query: "delimiter" in query and denied

    assert names(f"{bucket.address}/team/tokenizer") == ["tokenizer"]


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("s3://absent/models", "no such bucket"),
        ("s3://not a name", "not a bucket's name"),
        ("s3://", "names no bucket"),
        ("{two}/absent", "no such file or folder"),
        ("{two}/a/tokenizer", "no such file or folder"),
        ("memory://absent", "no such file or folder"),
        ("absent://models", "fsspec knows no absent://"),
        ("simplecache::{two}", "chained addresses"),
    ],
)
def test_a_wrong_address_gets_its_cause(two, tokcat, address, words):
    result = tokcat("ingest", address.format(two=two))

    assert result.exit_code == 2 and words in result.output


def test_no_credentials_and_no_server_get_their_causes(two, catalog, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{host}/{KEY_ID}")
        with pytest.raises(SourceError, match="cannot reach the storage") as raised:
            catalog.ingest(two)
        assert KEY_ID not in "".join(traceback.format_exception(raised.value))

        monkeypatch.delenv("AWS_ACCESS_KEY_ID")
        monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
        with pytest.raises(SourceError, match="no credentials"):
            catalog.ingest(two)


@pytest.mark.parametrize(
    ("address", "module", "words"),
    [("s3://b", "s3fs", 'pip install ".[s3]"'), ("gs://b", "gcsfs", "install gcsfs")],
)
def test_a_missing_back_end_is_named(bucket, monkeypatch, address, module, words):
    monkeypatch.setitem(sys.modules, module, None)

    _, refusal = discover([address])

    assert isinstance(refusal, Refusal) and words in refusal.cause


@pytest.mark.parametrize(
    "address",
    [
        "s3://me:hush@bucket/models",
        "s3://me:12/hush@hush@bucket/models",
        "s3://bucket/models?X-Amz-Signature=hush",
        "ftp://me:hush/hush@127.0.0.1:1/models",
        "http://hush@127.0.0.1:1/models",
        "http://127.0.0.1:1/models?hush",
        "simplecache::s3://me:hush@bucket/models",
        "hf://me:hush@org/model",
    ],
)
def test_credentials_in_an_address_are_neither_shown_nor_stored(two, tokcat, tmp_path, address):
    commands = [("ingest", two, address), ("ingest", address, "--prune", "--format", "json")]
    commands += [("check", address), ("check", address, "--fix"), ("encode", "a", "-m", address)]
    commands += [("diff", "a", address), ("compat", address, "a"), ("check", "--base", address)]
    for command in commands:
        result = tokcat(*command)
        assert result.exit_code != 0 and "***" in result.output and "hush" not in result.output
    kept = b"".join(path.read_bytes() for path in tmp_path.glob("catalog.db*"))
    assert not any(secret.encode() in kept for secret in ("hush", KEY_ID, SECRET, "127.0.0.1"))


def test_check_diff_and_compat_take_addresses(bucket, two, tokcat, tmp_path):
    on_disk = str(tmp_path / "models")
    for command in ["check {0}", "check {0}/b", "diff {0}/a {0}/b", "compat {0}/a {0}/b"]:
        here, there = (
            tokcat(*command.format(root).split(), "--format", "json") for root in (on_disk, two)
        )
        assert there.exit_code == here.exit_code != 2
        # A sentence has a short address whole, and only the end of a long path.
        shown = (
            result.output.replace(f"{root}/", "").replace(root, "")
            for result, root in ((here, on_disk), (there, two))
        )
        assert next(shown) == next(shown)
    assert "pad-is-eos" in tokcat("check", two).output


def test_a_fix_is_refused(bucket, tokcat, tmp_path):
    folder = write_model(tmp_path / "m", config={"model_type": "gpt2", "pad_token_id": -1})
    address = bucket.upload(folder)

    result = tokcat("check", address, "--fix", "--unsafe-fixes")

    assert result.exit_code != 0 and "it is at a remote address" in result.output


def test_an_adapters_base_is_found_in_the_bucket(bucket, two, catalog, tmp_path):
    for name, base in {"near": "../a", "above": "a", "whole": f"{two}/a/", "lost": "c"}.items():
        folder = write_model(tmp_path / name)
        config = {"peft_type": "LORA", "base_model_name_or_path": base}
        bucket.upload(write_files(folder, {"adapter_config.json": config}), f"models/{name}")
    catalog.ingest(two)

    assert [f.model for f in catalog.check() if "neither on disk nor" in f.message] == ["lost"]


def test_text_is_split_by_a_fetched_tokenizer_but_not_by_a_gguf_file(bucket, tokcat, tmp_path):
    folder = write_files(tmp_path / "m", {"plain.json": tokenizer_json(), "q.gguf": GGUF})
    tokcat("ingest", bucket.upload(folder))

    assert "[6]" in "".join(
        tokcat("encode", "ab", "-m", "plain", "--format", "json").output.split()
    )
    said = tokcat("encode", "ab", "-m", "q").output
    if "libllama, is not installed" in said:
        pytest.skip("llama.cpp is not installed")
    assert "needs the GGUF file on disk" in said
