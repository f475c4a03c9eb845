"""The window's tabs. Each view's code is imported on a worker, and the view is made when first wanted."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from symbrowser.gui.session import Session
from symbrowser.gui.view import View
from symbrowser.gui.widgets.controls import placeholder

if TYPE_CHECKING:
    from symbrowser.gui.dictionary.dictionary_view import DictionaryView
    from symbrowser.gui.search.search_view import SearchView


@dataclass(frozen=True)
class Tab:
    icon: str
    tip: str
    module: str
    class_name: str


TABS = {
    "Search": Tab("search", "Find, review and count symbols or words", "search.search_view", "SearchView"),
    "Evaluate": Tab("chart", "Measure and compare methods", "evaluate.evaluate_view", "EvaluateView"),
    "Dictionary": Tab(
        "dictionary",
        "See, train, save and load the dictionary",
        "dictionary.dictionary_view",
        "DictionaryView",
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

    def in_search(self, then: Callable[["SearchView"], object]) -> None:
        self.switch_to("Search", then)

    def in_dictionary(self, then: Callable[["DictionaryView"], object]) -> None:
        self.switch_to("Dictionary", then)

    def _make(self, name: str, view_class: type[View]) -> None:
        if name not in self.views:
            self.views[name] = view_class(self._session)
            self.addWidget(self.views[name])
            self.made.emit(self.views[name])


def _view_class(name: str) -> type[View]:
    tab = TABS[name]
    return getattr(importlib.import_module(f"symbrowser.gui.{tab.module}"), tab.class_name)
