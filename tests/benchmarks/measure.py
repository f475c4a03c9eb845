"""What every benchmark shares."""

import time
from typing import NamedTuple


class Row(NamedTuple):
    what: str
    value: float
    unit: str


def best_seconds(action, repeats=3):
    """Return the shortest wall time of several runs, after one that warms caches and kernels."""
    action()
    return min(seconds(action) for _ in range(repeats))


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
