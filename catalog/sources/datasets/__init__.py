"""Finds and opens the files of datasets and of plain text."""

from catalog.sources.datasets.finding import found_shards
from catalog.sources.datasets.shard import Shard

__all__ = ["Shard", "found_shards"]
