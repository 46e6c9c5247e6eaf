"""The rules on the cases and samples that may lie beside the checkout."""

from catalog import Catalog
from tests.checks.scorers import run_scorer


def diagnostics(path):
    # Many of these tiny folders really do lack some steps that their class would build, and
    # some really do give token_type_ids in transformers 4, or have a template without tool calls.
    true_of_many = ["class-rebuilds-pipeline", "token-type-ids-unwanted", "tool-calls-dropped"]
    return Catalog().check(path, ignore=true_of_many)


def test_the_scorer_passes(shared, tmp_path):
    run = run_scorer(shared / "tools" / "score_rules.py", tmp_path)
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_cases_about_chat_templates_pass(shared, tmp_path):
    cases = shared / "reports" / "chat"
    run = run_scorer(shared / "tools" / "score_reports.py", tmp_path, "--cases", cases)
    assert run.returncode == 0, run.stdout + run.stderr


def test_each_case_fires_its_own_rule_and_no_other(shared):
    cases = sorted(shared.glob("cases/*"))
    fired = {
        case.name: [{found.rule for found in diagnostics(case / side)} for side in ("bad", "good")]
        for case in cases
    }
    assert cases
    assert fired == {case.name: [{case.name.rpartition("-")[0]}, set()] for case in cases}


def test_the_printed_dicts_of_a_sample_are_one_finding(shared):
    [found] = diagnostics(next(shared.glob("samples/000_*")))
    assert found.rule == "stringified-token" and found.message.startswith("63 tokens")


def test_the_misspelt_pad_token_of_a_sample_gets_its_right_name(shared):
    [found] = diagnostics(next(shared.glob("samples/002_*")))
    assert "<|PAD_0|>" in found.message and '"<|PAD_000|>"' in found.fix
