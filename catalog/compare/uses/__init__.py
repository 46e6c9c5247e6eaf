"""Decides whether two models can be used together, for each use that `compat` knows."""
