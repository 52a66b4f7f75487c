"""The robosuite and LIBERO benchmarks, as backends of the Panda."""
