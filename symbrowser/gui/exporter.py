"""Writes every export, one after another, so that none replaces an input or cuts another short."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtWidgets import QWidget

from symbrowser.core.progress import Progress
from symbrowser.gui.jobs import Job, Jobs
from symbrowser.gui.widgets.dialogs import choose_target


class Exporter:
    def __init__(self, jobs: Jobs, collection: Callable[[], Path | None]) -> None:
        self._jobs, self._collection = jobs, collection
        self.worker = jobs.worker("export", shown=True)
        self.worker.cancelled.connect(lambda: jobs.noted.emit("The export was cancelled."))

    def offer(
        self,
        parent: QWidget,
        title: str,
        name: str,
        formats: Mapping[str, str],
        write: Callable[[Path, Progress], object],
    ) -> None:
        """Ask where to write, then do so. `formats` maps suffixes to their names."""
        path, collection = choose_target(parent, title, name, formats), self._collection()

        def work(job: Job) -> None:
            from symbrowser.export.targets import check_target, inputs_of

            assert path is not None
            job("Exporting", 0, 0)
            check_target(path, formats, inputs_of(collection) if collection else ())
            write(path, job)

        if path:
            self.worker.start(work, lambda _: self._jobs.noted.emit(f"Saved {path}"), queue=True)
