"""Ingest the tokenizer files of many models into SQLite and ask questions across them."""
