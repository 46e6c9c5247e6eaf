from tests.faults.fixtures import db, run
from tests.queries.data.fixtures import model, splitter

__all__ = ["db", "model", "run", "splitter"]
