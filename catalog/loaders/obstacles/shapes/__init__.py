"""The types that the loaders want for the values in each JSON file."""
