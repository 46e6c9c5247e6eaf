"""Reads the rows of a dataset as a stream, whatever its form and its shape."""

from catalog.formats.datasets.rows import Rows, is_dataset, open_rows

__all__ = ["Rows", "is_dataset", "open_rows"]
