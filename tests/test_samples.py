"""Five real loose configs, one of them copied from a web page."""

import pytest

from tests.builders import rows


@pytest.fixture
def samples(catalog, shared):
    assert catalog.ingest(shared / "samples").refused == 0
    return catalog


def test_added_tokens_and_their_flags(samples):
    query = "select count(*), count(special), count(lstrip) from tokens where added group by model"
    assert rows(samples, query) == [
        (64, 0, 0),
        (134, 134, 134),
        (261, 261, 261),
        (128, 128, 128),
        (104, 0, 0),
    ]
    assert [model.model_max_length for model in samples.models()] == [None, 512, None, None, None]


def test_shared_pad(samples):
    found = samples.shared("pad")
    (group,) = found.groups
    assert (group.id, [member.model[:3] for member in group.models]) == (0, ["001", "003"])
    unknown = [[(m.model[:3], m.token) for m in why.models] for why in found.why_unknown]
    assert unknown == [[("000", None), ("004", None)], [("002", "<|PAD_0|>")]]
    assert "<pad> at id 32000" in samples.show("000").notes[0]


def test_one_token_at_two_ids(samples):
    assert [hit.id for hit in samples.search("<extra_id_0>", exact=True)] == [102, 259]
    assert [side.id for side in samples.conflicts() if side.token == "<extra_id_0>"] == [102, 259]


def test_findings(samples):
    printed, missing = samples.check()
    assert (printed.rule, printed.message[:2]) == ("stringified-token", "63")
    assert "<|PAD_0|>" in missing.message
    assert "<|PAD_000|>" in missing.message
