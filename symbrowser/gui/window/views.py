"""The window's tabs. Each view's code is imported on a worker, and the view is made when first wanted."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from symbrowser.gui.session import Session
from symbrowser.gui.view import View
from symbrowser.gui.widgets.controls import placeholder


@dataclass(frozen=True)
class Tab:
    icon: str
    tip: str
    module: str
    class_name: str


TABS = {
    "Search": Tab("search", "Rank the collection against a query", "search.view", "SearchView"),
    "Pages": Tab("pages", "Find, review and count things on whole pages", "pages.view", "PagesView"),
    "Evaluate": Tab("chart", "Measure and compare methods", "evaluate.view", "EvaluateView"),
    "Dictionary": Tab(
        "dictionary", "See, train, save and load the dictionary", "dictionary.view", "DictionaryView"
    ),
}


class Views(QStackedWidget):
    made = Signal(object)
    switched = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._importer = session.jobs.worker("import")
        self.views: dict[str, View] = {}
        self.name = "Search"
        self.addWidget(placeholder("Loading…"))

    @property
    def current(self) -> View | None:
        return self.views.get(self.name)

    def preload(self, then: Callable[[], object]) -> None:
        """Make the Search view before any job competes with that for the interpreter."""

        def make(view_class: type[View]) -> None:
            self._make("Search", view_class)
            then()

        self._session.jobs.worker("preload").start(lambda _: _view_class("Search"), make)

    def switch_to(self, name: str, then: Callable[[Any], object] = lambda _: None) -> None:
        """Show a view, then call `then` with it."""

        def make(view_class: type[View]) -> None:
            self._make(name, view_class)
            # Making a view and first showing it are both slow, so the window gets a turn between them.
            self._importer.start(lambda _: None, show)

        def show(_: None = None) -> None:
            self.setCurrentWidget(self.views[name])
            self.switched.emit(name)
            then(self.views[name])

        self.name = name
        if name in self.views:
            self._importer.cancel()
            show()
        else:
            self.setCurrentIndex(0)
            self.switched.emit(name)
            self._importer.start(lambda _: _view_class(name), make)

    def in_query_view(self, then: Callable[[View], object]) -> None:
        """Act in the present view if it takes queries, else in the one that suits the collection."""
        usual = "Pages" if self._session.holds_pages else "Search"
        self.switch_to(self.name if self.current and self.current.takes_queries else usual, then)

    def _make(self, name: str, view_class: type[View]) -> None:
        if name not in self.views:
            self.views[name] = view_class(self._session)
            self.addWidget(self.views[name])
            self.made.emit(self.views[name])


def _view_class(name: str) -> type[View]:
    tab = TABS[name]
    return getattr(importlib.import_module(f"symbrowser.gui.{tab.module}"), tab.class_name)
