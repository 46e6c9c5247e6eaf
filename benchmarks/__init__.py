"""Times tokcat beside its peers on generated and real models. Run `python -m benchmarks`."""
