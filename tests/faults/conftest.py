from tests.faults.fixtures import db, models, run
from tests.faults.tree import tree

__all__ = ["db", "models", "run", "tree"]
