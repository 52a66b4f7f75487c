"""Holds a measured success rate to the one that docs/results.md publishes."""

from pyrua.episodes.statistics import wilson


def assert_rate_holds(successes, count, published):
    """Fails below the 95% interval of `published`, which is (successes, count)."""
    lowest, _ = wilson(*published)
    assert successes >= lowest * count, f"{successes} of {count}, where {published} is published"
