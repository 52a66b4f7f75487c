"""The statistics by which LeRobot normalises each feature, in the shapes of its `meta/stats.json`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}

Statistics = dict[str, list[Any]]


def of_column(values: NDArray[Any]) -> Statistics:
    """Of (frames,) or (frames, channels) values."""
    rows = values.reshape(len(values), -1).astype(float)
    found = {"min": rows.min(0), "max": rows.max(0), "mean": rows.mean(0), "std": rows.std(0)}
    found |= {name: np.quantile(rows, share, axis=0) for name, share in QUANTILES.items()}
    return {name: each.tolist() for name, each in found.items()} | {"count": [len(rows)]}


def of_pictures(histogram: NDArray[np.int64], frames: int) -> Statistics:
    """From the counts (3, 256) of each colour's levels. Each statistic is (3, 1, 1), from 0 to 1."""
    levels = np.linspace(0, 1, histogram.shape[1])
    shares = histogram / histogram.sum(axis=1, keepdims=True)
    mean = shares @ levels
    found = {
        "min": levels[(histogram > 0).argmax(axis=1)],
        "max": levels[::-1][(histogram[:, ::-1] > 0).argmax(axis=1)],
        "mean": mean,
        "std": np.sqrt((shares * (levels - mean[:, None]) ** 2).sum(axis=1)),
    }
    found |= {name: levels[(shares.cumsum(axis=1) >= q).argmax(axis=1)] for name, q in QUANTILES.items()}
    return {name: each.reshape(3, 1, 1).tolist() for name, each in found.items()} | {"count": [frames]}
