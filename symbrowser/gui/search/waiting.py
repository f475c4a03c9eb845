"""Stands where the results will be while there is no index, and says what would bring them."""

from PySide6.QtWidgets import QWidget

from symbrowser.gui.session import Session
from symbrowser.gui.widgets.controls import STRETCH, button, column, placeholder, row
from symbrowser.gui.widgets.convergence import Convergence


class Waiting(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._text = placeholder()
        self._convergence: Convergence | None = None
        self._plot_row = row(STRETCH, STRETCH)
        self._resume = button("Resume indexing", session.build, "play")
        buttons = row(STRETCH, self._resume, STRETCH)
        self.setLayout(column(STRETCH, self._text, buttons, (self._plot_row, 3), STRETCH))
        session.indexer.busy_changed.connect(self._follow)
        session.indexer.measured.connect(self._show_convergence)
        session.collection_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        busy = self._session.indexer.busy
        if self._convergence:
            self._convergence.hide()
        self._resume.setVisible(not busy)
        if busy:
            self._text.setText("Getting to know the collection. The first results follow by themselves.")
        else:
            self._text.setText("Indexing stopped before it was finished.")

    def _show_convergence(self, quantity: str, value: float) -> None:
        if self._convergence is None and self.isVisible():  # a plot is slow to make, and often not needed
            self._convergence = Convergence(self._session)
            self._convergence.extend(quantity, value)
            self._convergence.setMaximumSize(420, 220)
            self._plot_row.insertWidget(1, self._convergence, 10)
        if self._convergence:
            self._convergence.show()
