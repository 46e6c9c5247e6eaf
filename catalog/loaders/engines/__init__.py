"""Splits text with the real engines, each in a worker process. No tokenizer is written here."""
