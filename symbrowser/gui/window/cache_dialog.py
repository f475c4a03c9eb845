"""Shows the cache's size, and clears it."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QWidget

from symbrowser.core.files import cache_folder
from symbrowser.gui.session import Session
from symbrowser.gui.widgets.controls import STRETCH, ElidedLabel, button, column, label, row
from symbrowser.indexing.cache.folders import cache_usage, clear_cache

_EXPLANATION = (
    "The cache makes collections reopen at once. When it is full, the collections used longest ago make "
    "room. Clearing it leaves your verdicts, names and saved dictionaries as they are."
)


class CacheDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cache")
        self._worker = session.jobs.worker("cache")
        self.usage = label("Measuring…", "heading")
        self.clear = button(
            "Clear the cache", lambda: self._worker.start(lambda _: clear_cache(), lambda _: self._measure())
        )
        buttons = row(STRETCH, self.clear, button("Close", self.reject))
        self.setLayout(
            column(
                self.usage,
                ElidedLabel(str(cache_folder()), "muted"),
                label(_EXPLANATION, wrap=True),
                buttons,
                margin=16,
            )
        )
        self.setMinimumWidth(440)

    def showEvent(self, event: QShowEvent) -> None:
        self._measure()

    def _measure(self) -> None:
        self._worker.start(lambda _: cache_usage(), self.usage.setText)
