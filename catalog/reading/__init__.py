"""From a candidate to a model: open its files, parse them, resolve them and check them."""

from catalog.reading.cache import RecentDecodes
from catalog.reading.model import NotAModel, read_model, read_path, read_unrecognised

__all__ = ["NotAModel", "RecentDecodes", "read_model", "read_path", "read_unrecognised"]
