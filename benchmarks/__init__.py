"""Benchmarks beside the peers. Run them with `python -m benchmarks`."""
