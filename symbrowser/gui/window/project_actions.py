"""Saving a project under a name, finding its images again, and not quitting on unsaved work."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from symbrowser.core.errors import SourceMissingError, SymbrowserError
from symbrowser.core.files import PROJECT_SUFFIX
from symbrowser.gui.session import Session
from symbrowser.gui.widgets.dialogs import ask_choice, choose_file, choose_folder, choose_target

if TYPE_CHECKING:
    from symbrowser.project.project import Project

_SECONDS_TO_FINISH = 30
_FILE_SUFFIXES = (".zip", ".pdf", ".tif", ".tiff", ".png", ".jpg", ".jpeg", ".svg")


class ProjectActions(QObject):
    renamed = Signal()

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._worker = session.jobs.worker("save project")
        session.source_missing.connect(self._locate, Qt.ConnectionType.QueuedConnection)  # the job ends first

    @property
    def file(self) -> Path | None:
        """The open project's own file, unless it is kept automatically."""
        project = self._session.project
        return project.path if project and project.is_named else None

    def save(self) -> None:
        if self.file is None:
            self.save_as()
        else:
            self._start(lambda project: project.save())

    def save_as(self) -> None:
        if (project := self._session.project) is None:
            self._session.tell("The collection is still being read. Save the project once it is open.")
        elif path := self._choose_file(project):
            self._start(lambda project: project.save_as(path))

    def may_quit(self) -> bool:
        """Write what waits. If that fails, or an export is running, let the user decide."""
        session = self._session
        if (
            session.exporter.worker.busy
            and ask_choice(
                self._window, "Quit", "An export is not finished. Quitting abandons it.", ["Quit anyway"]
            )
            is None
        ):
            return False
        session.place_wanted.emit()
        self._worker.join(_SECONDS_TO_FINISH)
        session.autosave.flush()
        for project in session.autosave.unsaved:
            name, reason = project.collection.path.name, session.autosave.error or ""
            text = f"Your latest changes to {name} are not saved. {reason}"
            choice = ask_choice(self._window, "Quit", text, ["Save project as…", "Quit without them"])
            if choice is None or (choice == 0 and not self._rescue(project)):
                return False
        return True

    def _start(self, save: Callable[["Project"], object]) -> None:
        project = self._session.project
        assert project is not None

        def done(_: object) -> None:
            self._session.autosave.sync_soon()
            self._session.edited.emit()
            self._session.tell(f"Saved {project.path}. Changes go on being saved there as you make them.")
            self.renamed.emit()

        self._session.place_wanted.emit()
        self._worker.start(lambda _: save(project), done, queue=True)

    def _rescue(self, project: "Project") -> bool:
        try:
            if path := self._choose_file(project):
                project.save_as(path)
        except SymbrowserError as error:
            self._session.jobs.failed.emit(error)
        return not project.store.unsaved

    def _choose_file(self, project: "Project") -> Path | None:
        source = project.collection.path
        name = (source.name if source.is_dir() else source.stem) + PROJECT_SUFFIX
        if project.is_named:
            name = str(project.path)
        elif not project.collection.synthetic:  # beside its images, the two can be moved together
            name = str(source.with_name(name))
        return choose_target(self._window, "Save the project", name, {PROJECT_SUFFIX: "Project"})

    def _locate(self, missing: SourceMissingError) -> None:
        text = (
            f"The images of {missing.project.name} are no longer at\n{missing.source}\n\nWhere did they go?"
        )
        if ask_choice(self._window, "The images have moved", text, ["Find them…"]) is None:
            return
        title = f"Where is {missing.source.name}?"
        is_file = missing.source.suffix.lower() in _FILE_SUFFIXES
        kinds = f"Files like it (*{missing.source.suffix})"
        if path := choose_file(self._window, title, kinds) if is_file else choose_folder(self._window, title):
            self._session.open(path, file=missing.project, boxes=missing.boxes)
