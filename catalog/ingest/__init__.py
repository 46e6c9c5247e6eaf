"""Brings the catalog up to date with its sources. `run.py` lists the stages."""
