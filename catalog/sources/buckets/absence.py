"""Proving that an address outside the sources holds nothing."""

from catalog.errors import SourceError
from catalog.sources.buckets.listing import Listing


def is_absent(address: str) -> bool:
    """False if the bucket does not say."""
    folder, _, name = address.rpartition("/")
    try:
        listing = Listing()
        listing.list_tree(address)
        return not listing.has_folder(address) and name not in listing.files_in(folder)
    except SourceError:
        return False
