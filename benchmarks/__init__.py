"""Run with `make bench`, or `python -m benchmarks [solver] [app] [features] [memory]`."""
