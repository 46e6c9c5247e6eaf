import pytest
from msgspec.structs import replace

from catalog.checks import read_model as reading
from catalog.core.model import Diagnostic
from tests.faults.fixtures import db, models, run
from tests.sources.conftest import hub, loopback_only

__all__ = ["db", "hub", "loopback_only", "models", "run"]


@pytest.fixture
def with_rule(monkeypatch):
    """Puts a function in place of the rules. It gets each file's values by the file's name, and
    yields the name of a rule, a severity and edits."""

    def install(rule):
        def check(account):
            values = {f.name: f.document.values for f in account.folder.files.files if f.document}
            plain = Diagnostic(file=None, key=None, message="", fix="")
            return tuple(
                replace(
                    plain,
                    rule=name,
                    severity=severity,
                    fixable="safe" if edits else None,
                    edits=edits,
                )
                for name, severity, edits in rule(values)
            )

        monkeypatch.setattr(reading, "run_checks", lambda models: list(map(check, models)))

    return install
