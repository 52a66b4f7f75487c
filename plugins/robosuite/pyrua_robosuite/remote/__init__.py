"""Code that runs in a benchmark's own Python. That may be 3.8, with NumPy 1, and has no pyrua."""
