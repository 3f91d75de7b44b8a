"""Speed beside the peers, growth with size, and fuzzing. Run `python -m benchmarks --help` in a clone."""
