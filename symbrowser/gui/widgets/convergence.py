"""How training goes: live while it runs, and afterwards as stored with the dictionary."""

import numpy as np
from PySide6.QtGui import QShowEvent

from symbrowser.gui.session import Session
from symbrowser.gui.theme import theme
from symbrowser.gui.widgets.plot import Plot


class Convergence(Plot):
    def __init__(self, session: Session) -> None:
        super().__init__("Training step", "Error")
        self._session = session
        self.curves: dict[str, list[float]] = {}
        self._live = False
        session.indexer.measured.connect(self.extend)
        session.indexer.busy_changed.connect(self._show_stored)
        self._show_stored()

    def _show_stored(self) -> None:
        index = self._session.ranker
        self.curves, self._live = dict(index.dictionary.convergence) if index else {}, False
        self._redraw()

    def extend(self, quantity: str, value: float) -> None:
        if not self._live:
            self.curves, self._live = {}, True
        self.curves.setdefault(quantity, []).append(value)
        self._redraw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._redraw()

    def _redraw(self) -> None:
        """Plot the first quantity measured; a method's others have other units."""
        if self.isVisible():
            quantity, values = next(iter(self.curves.items()), ("", []))
            # A copy, since the drawing is run again later, when the list may have grown.
            points = np.arange(1, len(values) + 1), np.array(values)
            self.draw(lambda: self.line(*points, theme.colours.accent), y_label=quantity)
