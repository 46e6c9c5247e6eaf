import pytest


def clauses(**cases):
    """Run a test on named cases, each a folder and the severity it gets (None for no finding)."""
    return pytest.mark.parametrize(("files", "severity"), cases.values(), ids=list(cases))


def assert_severity(found, severity):
    assert [finding.severity for finding in found] == ([severity] if severity else [])
