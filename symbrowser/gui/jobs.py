"""Work off the GUI thread. A job returns a new object, so a cancelled one changes nothing."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from symbrowser.core.errors import Cancelled
from symbrowser.core.progress import Progress

T = TypeVar("T")

_SECONDS_BETWEEN_REPORTS = 0.05


@dataclass(eq=False)
class Job(Progress):
    """What the work sees: a progress listener that can also hand over early results."""

    worker: "Worker"
    work: Callable[["Job"], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    cancelled: bool = False
    _stage: str = ""
    _reported_at: float = 0.0
    _notes: dict[str, None] = field(default_factory=dict)

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self.cancelled:
            raise Cancelled
        if stage != self._stage or time.monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self._stage, self._reported_at = stage, time.monotonic()
            self.deliver(self.worker.progressed.emit, stage, int(done), int(total))

    def measure(self, quantity: str, value: float) -> None:
        self.deliver(self.worker.measured.emit, quantity, float(value))

    def note(self, text: str) -> None:
        """A job's remarks are shown together, so that the last does not hide the first."""
        self._notes[text] = None
        self.deliver(self.worker.noted.emit, " ".join(self._notes))

    def deliver(self, receiver: Callable[..., object], *values: object) -> None:
        """Call `receiver` on the GUI thread, unless the job has been cancelled by then."""
        if self.cancelled:
            raise Cancelled
        self.worker.posted.emit(self, partial(receiver, *values))


class Worker(QObject):
    """Runs one job at a time. Only the newest request waits, and stale answers are dropped."""

    progressed = Signal(str, int, int)
    measured = Signal(str, float)
    noted = Signal(str)
    failed = Signal(object)
    withdrawn = Signal(object)
    """The error of a job that a newer one has replaced."""
    busy_changed = Signal(bool)
    cancelled = Signal()
    posted = Signal(object, object)

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self.name = name
        self._lock = threading.Lock()
        self._waiting: deque[Job] = deque()
        self._unanswered: list[Job] = []
        self._thread: threading.Thread | None = None
        self._error: object = None
        self.failed.connect(partial(setattr, self, "_error"))
        self.posted.connect(self._receive, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._unanswered)

    def start(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        *,
        failed: Callable[[Exception], object] | None = None,
        follow: bool = False,
        queue: bool = False,
    ) -> None:
        """Run `work`, then `done` with its result on the GUI thread.

        Earlier jobs are cancelled. With `follow`, the running one may still answer first, so that a
        stream of requests, as from a slider, is not starved. With `queue`, they all run first. A failure
        goes to the window's banner unless `failed` takes it.
        """
        job = Job(self, work, done, failed or self.failed.emit)
        if self._error and not queue:
            self.withdrawn.emit(self._error)
            self._error = None
        with self._lock:
            for earlier in self._unanswered:
                earlier.cancelled |= not queue and (not follow or earlier in self._waiting)
            self._unanswered = [earlier for earlier in self._unanswered if not earlier.cancelled] + [job]
            self._waiting.append(job)
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name=f"symbrowser-{self.name}", daemon=True)
                self._thread.start()
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        """Drop all unanswered jobs at once; the running one stops at its next progress report."""
        jobs, self._unanswered = self._unanswered, []
        for job in jobs:
            job.cancelled = True
        if jobs:
            self.busy_changed.emit(False)
            self.cancelled.emit()

    def join(self, seconds: float) -> bool:
        """Wait for the thread, and return whether it has ended."""
        if thread := self._thread:
            thread.join(max(seconds, 0))
        return self._thread is None

    def _run(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._thread = None
                    return
                job = self._waiting.popleft()
            try:
                if not job.cancelled:
                    self.posted.emit(job, partial(self._finish, job, job.done, job.work(job)))
            except Cancelled:
                pass
            except Exception as error:
                self.posted.emit(job, partial(self._finish, job, job.failed, error))

    def _receive(self, job: Job, call: Callable[[], object]) -> None:
        if not job.cancelled:
            call()

    def _finish(self, job: Job, receiver: Callable[[Any], object], outcome: object) -> None:
        self._unanswered.remove(job)
        try:
            receiver(outcome)
        finally:
            self.busy_changed.emit(self.busy)


class Jobs(QObject):
    """Owns every worker, so that the window can show, cancel and wait for them all."""

    noted = Signal(str)
    failed = Signal(object)
    withdrawn = Signal(object)
    """An error that no longer holds."""
    added = Signal(object)
    """A worker whose progress belongs in the status bar."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.workers: list[Worker] = []
        self.shown: list[Worker] = []
        self._timers: list[QTimer] = []

    def worker(self, name: str, *, shown: bool = False) -> Worker:
        """Make a worker. A `shown` one has its progress in the status bar, and Esc cancels it."""
        worker = Worker(name, self)
        worker.noted.connect(self.noted)
        worker.failed.connect(self.failed)
        worker.withdrawn.connect(self.withdrawn)
        self.workers.append(worker)
        if shown:
            self.shown.append(worker)
            self.added.emit(worker)
        return worker

    def deferred(self, milliseconds: int, action: Callable[[], object]) -> Callable[[], None]:
        """Return a trigger that runs the action a moment later, once however often it fires meanwhile.

        Panels that follow one event then draw in separate turns, and the window answers in between.
        """
        timer = QTimer(self, singleShot=True, interval=milliseconds)
        timer.timeout.connect(action)
        self._timers.append(timer)
        return lambda: None if timer.isActive() else timer.start()

    @property
    def busy(self) -> bool:
        return any(worker.busy for worker in self.workers) or any(map(QTimer.isActive, self._timers))

    def cancel_shown(self) -> None:
        for worker in self.shown:
            worker.cancel()

    def shut_down(self, seconds: float) -> bool:
        """Cancel everything, and return whether all threads ended in time."""
        deadline = time.monotonic() + seconds
        while self.busy:  # a cancellation may prompt a view to start something else
            for worker in self.workers:
                worker.cancel()
            for timer in self._timers:
                timer.stop()
        ended = [worker.join(deadline - time.monotonic()) for worker in self.workers]
        return all(ended)
