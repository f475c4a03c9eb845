"""Writes the project as the user works, off the GUI thread, and takes in what other windows write."""

from contextlib import suppress
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from symbrowser.core.errors import SymbrowserError
from symbrowser.gui.jobs import Jobs

if TYPE_CHECKING:
    from symbrowser.project.project import Project

_LOOK_EVERY_MS = 1000
"""For other windows' changes, and for the end of whatever stopped a write."""


class Autosave(QObject):
    state_changed = Signal()
    refreshed = Signal()
    """Another program has changed the open project."""
    _wanted = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.error: SymbrowserError | None = None
        """Why the last attempt failed."""
        self._open: Project | None = None
        self._closed: list[Project] = []
        """Those that are no longer on screen, until their last change is written."""
        self._reported: SymbrowserError | None = None
        self._jobs, self._worker = jobs, jobs.worker("autosave")
        self._timer = QTimer(self, interval=_LOOK_EVERY_MS)
        self._timer.timeout.connect(lambda: None if self._worker.busy else self.sync_soon())
        self._wanted.connect(self.sync_soon)

    @property
    def unsaved(self) -> list["Project"]:
        return [project for project in self._projects if project.store.unsaved]

    def watch(self, project: "Project | None") -> None:
        self._closed = [it for it in self._projects if project is None or it.store is not project.store]
        self._open = project
        if project:
            project.on_change = self._wanted.emit
        self._timer.start()
        self.sync_soon()

    def flush(self) -> None:
        """Write now, on the calling thread. `unsaved` tells what could not be."""
        for project in self._projects:
            with suppress(SymbrowserError):
                project.save()

    def stop(self) -> None:
        self._timer.stop()

    @property
    def _projects(self) -> list["Project"]:
        return [*self._closed, *filter(None, [self._open])]

    def sync_soon(self) -> None:
        projects, shown = self._projects, self._open

        def work(_: object) -> SymbrowserError | None:
            from symbrowser.project.database import LockedError

            failure = None
            for project in projects:
                try:
                    if project.save() and project is shown:
                        self.refreshed.emit()
                except SymbrowserError as error:
                    harmless = isinstance(error, LockedError) or project is not shown
                    failure = failure if harmless and not project.store.unsaved else error
            return failure

        def done(error: SymbrowserError | None) -> None:
            self._closed = [it for it in self._closed if it not in projects or it.store.unsaved]
            self.error, is_loss = error, bool(error and self.unsaved)
            if is_loss and not self._reported:
                self._reported = SymbrowserError(f"Your latest changes are not saved yet. {error}")
                self._jobs.failed.emit(self._reported)
            elif self._reported and not is_loss:
                self._jobs.withdrawn.emit(self._reported)
                self._reported = None
            self.state_changed.emit()

        if projects:
            self._worker.start(work, done, follow=True)
        self.state_changed.emit()
