from tests.faults.fixtures import db, models, run

__all__ = ["db", "models", "run"]
