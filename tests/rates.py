"""Holds a measured success rate to the one that docs/results.md publishes."""

from pyrua.episodes.statistics import wilson


def assert_rate_holds(successes, count, published):
    """Fails below the 95% interval of `published`, which is (successes, count)."""
    print(f"{successes} of {count}")
    lowest, _ = wilson(*published)
    assert successes >= lowest * count, f"{successes} of {count}, where {published} is published"


def assert_report_holds(report, published):
    """The same for the JSON of `pyrua eval`, where `published` is the successes on those seeds."""
    for result in report["results"]:
        if not result["success"]:
            print("failed:", result)
    count = len(report["results"])
    assert_rate_holds(report["successes"], count, (published, count))
