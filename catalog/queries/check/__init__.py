"""Runs `check`: finds the models that are meant, gets their findings, and selects among them."""
