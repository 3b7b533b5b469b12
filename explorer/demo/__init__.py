"""Synthetic Flowness ledgers, for the demo, the tests and the benchmarks."""
