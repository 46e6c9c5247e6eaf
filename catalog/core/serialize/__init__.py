"""Rows as JSON and CSV, written as they come, for the command line and for exports alike."""
