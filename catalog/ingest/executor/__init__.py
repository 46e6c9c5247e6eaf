"""Reads models on a `concurrent.futures.Executor` or a Dask cluster that the user provides."""
