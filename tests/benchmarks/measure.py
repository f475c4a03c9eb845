"""What every benchmark shares."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

COMMAND = (sys.executable, "-m", "symbrowser")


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


def run_command(*words):
    """Run the real command, and return its seconds and its peak memory in GB (on Linux)."""
    start = time.perf_counter()
    with subprocess.Popen([*COMMAND, *map(str, words)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"symbrowser {words[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9
