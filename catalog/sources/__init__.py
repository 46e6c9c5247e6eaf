"""Finds models on disk, on the Hub and in buckets by the names of their files, and opens files."""

from catalog.sources.discovery import discover
from catalog.sources.gone import is_gone
from catalog.sources.naming import longer_names
from catalog.sources.opening import FileChanged, open_file
from catalog.sources.remote import is_remote
from catalog.sources.stores.hub_cache import hf_cache_root
from catalog.sources.stores.ollama import ollama_root

__all__ = [
    "FileChanged",
    "discover",
    "hf_cache_root",
    "is_gone",
    "is_remote",
    "longer_names",
    "ollama_root",
    "open_file",
]
