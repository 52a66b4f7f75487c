"""Agent runtimes, one to a file, and what plays an episode with any of them."""
