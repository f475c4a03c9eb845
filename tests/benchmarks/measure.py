"""What every benchmark shares."""

import subprocess
import sys
import time
from typing import NamedTuple

# Linux only; getrusage would include the peak of the process that started the command.
_MEASURED = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read(), file=sys.stderr))
import symbrowser.__main__
"""


class Row(NamedTuple):
    what: str
    value: float
    unit: str


def shape_method(pages):
    """The reader has a topic of its own, so the others measure written pages with dense-word."""
    from symbrowser.search.building import guess_page_kind

    return "dense-word" if guess_page_kind(pages) == "words" else None


def best_seconds(action, repeats=3):
    """Return the shortest wall time of several runs, after one that warms caches and kernels."""
    action()
    return min(seconds(action) for _ in range(repeats))


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run_command(*words):
    """Run the real command in a fresh process, and return its seconds and its peak memory in GB."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", _MEASURED, *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, int(done.stderr.rpartition("VmHWM:")[2].split()[0]) * 1024 / 1e9
