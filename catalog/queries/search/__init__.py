"""Finds the models that have a token."""
