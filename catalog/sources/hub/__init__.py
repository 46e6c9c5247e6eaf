"""Repositories on the Hugging Face Hub, as a kind of source."""
