"""The one parallel map. Hot loops release the GIL, so threads use every core."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

_WORKER = "symbrowser-map"
_REMOTE_TASKS_IN_FLIGHT = 64


def thread_count() -> int:
    """Return SYMBROWSER_THREADS if it is set, else the number of cores that we may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, int(os.environ.get("SYMBROWSER_THREADS") or cores or 1))


def spans(total: int, size: int) -> list[slice]:
    """Cut a range into chunks. Their size never depends on the thread count, so results do not either."""
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def parallel_map(
    function: Callable[[T], R], tasks: Iterable[T], executor: Executor | None = None
) -> Iterator[R]:
    """Yield results in the tasks' order, working only a little ahead, so that memory stays flat.

    Leaving the loop abandons the remaining tasks. A map within a map runs in its caller's thread.
    """
    threads = thread_count()
    with one_native_thread(), ExitStack() as stack:
        ahead = _REMOTE_TASKS_IN_FLIGHT if executor else 2 * threads
        if executor is None:
            if threads == 1 or threading.current_thread().name.startswith(_WORKER):
                yield from map(function, tasks)
                return
            executor = stack.enter_context(ThreadPoolExecutor(threads, _WORKER))
        pending: deque[Future[R]] = deque()
        try:
            for task in tasks:
                pending.append(executor.submit(function, task))
                if len(pending) > ahead:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


class _NativeThreads:
    """Holds BLAS and OpenCV to one thread while anyone asks, then gives the process its settings back."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._restore = ExitStack()
        self._modules_seen = 0
        self._controller: Any = None

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            # Finding the libraries takes milliseconds, and only an import can bring a new one.
            imported = len(sys.modules) != self._modules_seen
            if imported:
                self._modules_seen = len(sys.modules)
                self._controller = ThreadpoolController().select(user_api="blas")
            if imported or not self._holders:
                self._limit()
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._restore.close()

    def _limit(self) -> None:
        import cv2

        self._restore.enter_context(self._controller.limit(limits=1))
        self._restore.callback(cv2.setNumThreads, cv2.getNumThreads())
        cv2.setNumThreads(1)


one_native_thread = _NativeThreads().held
"""Libraries' own threads would fight ours for the cores, and make sums depend on their number."""
