"""The questions that a catalog answers. Each has a module, and returns public records."""
