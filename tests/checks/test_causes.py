"""One fault gives one finding, and a symptom is reported only when its cause is not."""

import pytest

from catalog.checks.registry import rules_by_name
from tests.checks.folders import ROLE_MAP, decoder_model, safetensors


def test_each_rule_follows_only_rules_that_exist():
    rules = rules_by_name()
    followed = {name for rule in rules.values() for name in rule.follows}
    assert followed and followed <= rules.keys()


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        (decoder_model(settings={"pad_token": "<pda>"}), ["role-token-missing"]),
        (decoder_model(config={"pad_token_id": 99}), ["id-out-of-range"]),
        (decoder_model(config={"pad_token_id": 4}), ["config-id-mismatch"]),
        (decoder_model(files={ROLE_MAP: {"eos_token": "ab"}}), ["role-conflict"]),
        (decoder_model(files={"model.safetensors": safetensors(6)}), ["id-out-of-range"]),
        (decoder_model(files={"model.safetensors": safetensors(16)}), ["vocab-size-mismatch"]),
        (
            decoder_model(config={"pad_token_id": 99, "bos_token_id": 4}),
            ["id-out-of-range", "config-id-mismatch"],
        ),
    ],
)
def test_one_finding_for_each_cause(findings, files, rules):
    assert [found.rule for found in findings(files) if found.severity != "info"] == rules
