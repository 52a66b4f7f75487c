"""Benchmarks. Each file measures its figures beside their baselines, in one run."""
