"""The theme, the presentation mode and the remembered layout."""

from PySide6.QtCore import QByteArray
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSplitter

from symbrowser.gui.preferences import preferences
from symbrowser.gui.theme import theme
from symbrowser.gui.view import View
from symbrowser.gui.window.status_bar import THUMBNAIL_SIZE, StatusBar
from symbrowser.gui.window.views import Views

_USUAL_SIZE = (1480, 900)
_PRESENTING_ZOOM = 1.25


class Appearance:
    def __init__(self, window: QMainWindow, views: Views, status: StatusBar) -> None:
        self._window, self._views, self._sizer = window, views, status.sizer
        self.scheme = str(preferences().value("theme", "system"))
        self.presenting = False
        theme.apply(self.scheme)
        geometry = preferences().value("layout/window")
        if not (isinstance(geometry, QByteArray) and window.restoreGeometry(geometry)):
            room = window.screen().availableGeometry()
            window.resize(min(_USUAL_SIZE[0], room.width()), min(_USUAL_SIZE[1], room.height() - 30))
        size = preferences().value("layout/thumbnails", THUMBNAIL_SIZE, int)
        self._sizer.setValue(size if isinstance(size, int) else THUMBNAIL_SIZE)
        self._sizer.valueChanged.connect(self._resize_views)
        views.made.connect(self._restore_splitters)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

    def set_scheme(self, scheme: str) -> None:
        self.scheme = scheme
        preferences().setValue("theme", scheme)
        self._apply_theme()

    def set_presenting(self, presenting: bool) -> None:
        if presenting != self.presenting:
            self.presenting = presenting
            self._apply_theme()
            self._resize_views()

    def toggle_full_screen(self) -> None:
        self._window.showNormal() if self._window.isFullScreen() else self._window.showFullScreen()

    def remember_layout(self) -> None:
        stored = preferences()
        stored.setValue("layout/window", self._window.saveGeometry())
        stored.setValue("layout/thumbnails", self._sizer.value())
        for split in self._views.findChildren(QSplitter) if not self.presenting else ():
            stored.setValue(f"layout/{split.objectName()}", split.saveState())
        stored.sync()

    def reset_layout(self) -> None:
        preferences().remove("layout")
        self._sizer.setValue(THUMBNAIL_SIZE)
        for split in self._views.findChildren(QSplitter):
            split.setSizes(split.property("shares"))

    def _apply_theme(self) -> None:
        theme.apply(self.scheme, large_text=self.presenting)

    def _restore_splitters(self, view: View) -> None:
        for split in view.findChildren(QSplitter):
            if isinstance(state := preferences().value(f"layout/{split.objectName()}"), QByteArray):
                split.restoreState(state)
        self._resize_views()

    def _resize_views(self) -> None:
        for view in self._views.views.values():
            view.set_presenting(self.presenting)
            view.set_thumbnail_size(round(self._sizer.value() * (_PRESENTING_ZOOM if self.presenting else 1)))
