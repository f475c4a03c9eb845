"""One change to the project that Ctrl+Z takes back."""

from collections.abc import Callable

from PySide6.QtGui import QUndoCommand

from symbrowser.gui.session import Session


class UndoStep(QUndoCommand):
    def __init__(
        self, session: Session, text: str, do: Callable[[], object], undo: Callable[[], object]
    ) -> None:
        super().__init__(text)
        self._session, self._do, self._undo = session, do, undo

    def redo(self) -> None:
        self._run(self._do)

    def undo(self) -> None:
        self._session.tell("")  # what was said about the step no longer holds
        self._run(self._undo)

    def _run(self, step: Callable[[], object]) -> None:
        step()
        self._session.edited.emit()
