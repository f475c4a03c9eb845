"""Puts the window's parts together."""

from pathlib import Path

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent, QUndoGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget

from symbrowser.core.item import Item
from symbrowser.gui.preferences import remember_collection
from symbrowser.gui.session import Session
from symbrowser.gui.theme import icon
from symbrowser.gui.tour.bar import TourBar
from symbrowser.gui.view import View
from symbrowser.gui.widgets.controls import column, holder
from symbrowser.gui.window.appearance import Appearance
from symbrowser.gui.window.banner import Banner
from symbrowser.gui.window.inputs import Inputs
from symbrowser.gui.window.menus import Menus
from symbrowser.gui.window.project_actions import ProjectActions
from symbrowser.gui.window.start_screen import StartScreen
from symbrowser.gui.window.status_bar import StatusBar
from symbrowser.gui.window.top_bar import TopBar
from symbrowser.gui.window.views import Views

_SECONDS_TO_STOP = 0.3


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("symbrowser")
        self.setAcceptDrops(True)
        self.setWindowIcon(icon("symbrowser"))
        self.session = Session(self)
        self.views = Views(self.session)
        self.status = StatusBar(self.session)
        self.appearance = Appearance(self, self.views, self.status)
        self.inputs = Inputs(self, self.session, self.views)
        self.project_actions = ProjectActions(self, self.session)
        self.undo_group = QUndoGroup(self)
        self.tour = TourBar(self.session, self.views, self.appearance)
        open_menu = QMenu(self)
        self.menus = Menus(self, open_menu)
        self.top_bar = TopBar(self.session, self.views, open_menu)
        self.start_screen = StartScreen(
            self.session, self.inputs.open_folder, self.inputs.open_file, self.tour.begin
        )
        self._workspace = holder(column(self.top_bar, (self.views, 1), gap=0))
        self._screens = QStackedWidget()
        self._screens.addWidget(self.start_screen)
        self._screens.addWidget(self._workspace)
        self.setCentralWidget(holder(column((self._screens, 1), self.tour, gap=0)))
        self.setStatusBar(self.status)
        self.banner = Banner(self)
        self._shown: tuple[Path, str] | None = None

        self.session.jobs.noted.connect(self.banner.show_remark)
        self.session.jobs.failed.connect(self.banner.show_error)
        self.session.jobs.withdrawn.connect(self.banner.withdraw)
        self.session.collection_changed.connect(self._follow_collection)
        self.session.query_asked.connect(self._ask)
        self.session.project_changed.connect(self._name_project)
        self.project_actions.renamed.connect(self._name_project)
        self.status.save_wanted.connect(self.project_actions.save_as)
        self.views.made.connect(self._adopt)
        self.views.switched.connect(self._follow_view)

    def escape(self) -> None:
        """Undo the most recent interruption: a message, then work in progress, then full screen."""
        if self.banner.isVisible() and self.banner.property("role") == "error":
            self.banner.hide()
        elif any(worker.busy for worker in self.session.jobs.shown):
            self.session.jobs.cancel_shown()
        elif self.banner.isVisible():
            self.banner.hide()
        elif self.isFullScreen():
            self.showNormal()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self.inputs.accepts(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.inputs.take(event.mimeData())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.place()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.project_actions.may_quit():
            event.ignore()
            return
        self.tour.end()
        self.session.autosave.stop()
        self.appearance.remember_layout()
        self.session.jobs.shut_down(_SECONDS_TO_STOP)

    def _adopt(self, view: View) -> None:
        self.undo_group.addStack(view.undo_stack)
        view.timed.connect(self.status.show_time)
        view.image_wanted.connect(self.inputs.open_query)

    def _follow_view(self) -> None:
        self.status.show_time(0)
        if view := self.views.current:
            self.undo_group.setActiveStack(view.undo_stack)

    def _follow_collection(self) -> None:
        collection = self.session.collection
        before, self._shown = self._shown, (collection.path, collection.cut) if collection else None
        self._screens.setCurrentWidget(self._workspace if collection else self.start_screen)
        self.setWindowTitle(f"{collection.path.name} – symbrowser" if collection else "symbrowser")
        if collection and self._shown != before:
            self.banner.hide()
            self.views.switch_to("Search")

    def _name_project(self) -> None:
        collection, file = self.session.collection, self.project_actions.file
        if collection:
            self.setWindowTitle(f"{(file or collection.path).name} – symbrowser")
            if file or not collection.synthetic:
                remember_collection(file or collection.path)

    def _ask(self, query: Item | str) -> None:
        if isinstance(query, str):
            self.views.in_search(lambda view: view.controller.ask_text(query))
        else:
            self.views.in_search(lambda view: view.controller.ask_item(query))
