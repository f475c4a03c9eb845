"""Remarks and errors, shown without blocking the window."""

import os
import platform
import sys
import traceback

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel, QWidget

from symbrowser.core.errors import SymbrowserError
from symbrowser.core.version import VERSION
from symbrowser.gui.theme import icon, theme
from symbrowser.gui.widgets.controls import Panel, button, label, row, tool

_REMARK_MS = 8000
_WIDEST = 720
_LONGEST_TEXT = 600


class Banner(Panel):
    """Floats at the foot of its parent, so that nothing moves when it comes and goes."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(role="note")
        self.setParent(parent)
        self.details = ""
        self._error: BaseException | None = None
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._icon = QLabel()
        self.copy = button("Copy details", lambda: QGuiApplication.clipboard().setText(self.details))
        self.fill(row(self._icon, (self.text, 1), self.copy, tool("close", "Dismiss (Esc)", self.hide)))
        self._timer = QTimer(self, singleShot=True, interval=_REMARK_MS)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def show_remark(self, text: str) -> None:
        if self.isHidden() or self.property("role") == "note":  # an error is never covered
            self._present(text, "note", "")
            self.setVisible(bool(text))
            self._timer.start()

    def show_error(self, error: BaseException) -> None:
        self._timer.stop()
        self._error = error
        if isinstance(error, SymbrowserError):
            self._present(str(error), "error", "")
        else:
            details = f"symbrowser {VERSION} on {platform.platform()}\n" + "".join(
                traceback.format_exception(error)
            )
            if os.environ.get("SYMBROWSER_DEBUG"):
                print(details, file=sys.stderr)
            self._present(
                "Something unexpected went wrong. Your files are safe, and you can carry on.",
                "error",
                details,
            )

    def withdraw(self, error: BaseException) -> None:
        if error is self._error and self.property("role") == "error":
            self.hide()

    def place(self) -> None:
        room = self.parentWidget()
        assert room is not None
        natural = self.fontMetrics().horizontalAdvance(self.text.text()) + 110 + 130 * bool(self.details)
        width = min(natural, _WIDEST, room.width() - 32)
        height = self.heightForWidth(width)
        self.setGeometry((room.width() - width) // 2, room.height() - height - 52, width, height)

    def _present(self, text: str, role: str, details: str) -> None:
        self.details = details
        self.text.setText(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…")
        self.copy.setVisible(bool(details))
        symbol = icon("info", theme.colours.accent) if role == "note" else icon("warning", theme.colours.bad)
        self._icon.setPixmap(symbol.pixmap(20, 20))
        self.setProperty("role", role)
        self.style().unpolish(self)
        self.style().polish(self)
        self.show()
        self.place()
        self.raise_()
