"""What the main window expects of each of its tabs."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QWidget

from symbrowser.core.arrays import Image
from symbrowser.core.errors import SymbrowserError
from symbrowser.gui.session import Session


class View(QWidget):
    """Made when first shown, so it starts from whatever the session holds by then."""

    timed = Signal(float)
    """The seconds that the last query took, for the status bar; 0 for none."""
    image_wanted = Signal()
    """Asks the window to let the user choose an image file as the query."""

    takes_queries = False
    """Whether `ask_with`, `new_sketch`, `step` and `name_query` come to this view while it is shown."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.undo_stack = QUndoStack(self)

    def ask_with(self, image: Image, name: str) -> None:
        """Query with an image from outside the collection."""

    def new_sketch(self) -> None:
        """Let the user draw a query (Ctrl+N)."""

    def step(self, direction: int) -> None:
        """Go back (-1) or forward (1) through past queries (Alt+Left, Alt+Right)."""

    def name_query(self) -> None:
        """Let the user name what the query has found (F2)."""

    def export(self) -> None:
        """Export what is on screen (Ctrl+E)."""
        self.session.tell("There is nothing to export here yet.")

    def set_presenting(self, presenting: bool) -> None:
        """Hide the panels that an audience does not need, or bring them back."""

    def set_thumbnail_size(self, pixels: int) -> None:
        """Follow the status bar's slider."""


class Change(QUndoCommand):
    """An undoable step. One that cannot be saved is reported and dropped from the stack."""

    def __init__(
        self, session: Session, text: str, do: Callable[[], object], undo: Callable[[], object]
    ) -> None:
        super().__init__(text)
        self._session, self._do, self._undo = session, do, undo

    def redo(self) -> None:
        self._attempt(self._do)

    def undo(self) -> None:
        self._attempt(self._undo)

    def _attempt(self, step: Callable[[], object]) -> None:
        try:
            step()
        except SymbrowserError as error:
            self.setObsolete(True)
            self._session.jobs.failed.emit(error)
