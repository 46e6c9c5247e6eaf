"""Runs work in other processes, so that it uses every core and a crash costs only one task."""
