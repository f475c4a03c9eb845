"""What the main window expects of each of its tabs."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoStack
from PySide6.QtWidgets import QWidget

from symbrowser.gui.session import Session


class View(QWidget):
    """Made when first shown, so it starts from whatever the session holds by then."""

    timed = Signal(float)
    """The seconds that the last query took, for the status bar; 0 for none."""
    image_wanted = Signal()
    """Asks the window to let the user choose an image file as the query."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.undo_stack = QUndoStack(self)

    def export(self) -> None:
        """Export what is on screen (Ctrl+E)."""
        self.session.tell("There is nothing to export here yet.")

    def set_presenting(self, presenting: bool) -> None:
        """Hide the panels that an audience does not need, or bring them back."""

    def set_thumbnail_size(self, pixels: int) -> None:
        """Follow the status bar's slider."""
