"""Every command in the menu bar, with its key."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from symbrowser.core.version import VERSION
from symbrowser.gui.preferences import recent_collections
from symbrowser.gui.theme import SCHEMES
from symbrowser.gui.window.cache_dialog import CacheDialog
from symbrowser.gui.window.manual import Manual
from symbrowser.gui.window.views import TABS
from symbrowser.samples.catalogue import SAMPLES

if TYPE_CHECKING:
    from symbrowser.gui.dictionary.dictionary_view import DictionaryView
    from symbrowser.gui.search.search_view import SearchView
    from symbrowser.gui.window.main_window import MainWindow

_ABOUT = f"""<h3>symbrowser {VERSION}</h3>
<p>Find graphical symbols and handwritten words by example.</p>
<p>It implements <i>Sparse Representation over Learned Dictionary for Symbol Recognition</i> and
<i>A similarity measure between vector sequences with application to handwritten word image
retrieval</i>.</p>"""


class Menus:
    def __init__(self, window: "MainWindow", open_menu: QMenu) -> None:
        self._window = window
        self.actions: dict[str, QAction] = {}
        self._needing_a_collection: list[QAction] = []
        self._fill_open(open_menu)
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"), open_menu)
        self._fill_query(bar.addMenu("&Query"))
        self._fill_dictionary(bar.addMenu("&Dictionary"))
        self._fill_view(bar.addMenu("&View"))
        self._fill_help(bar.addMenu("&Help"))
        window.session.collection_changed.connect(self._follow_collection)
        self._follow_collection()

    def _add(
        self, menu: QMenu, text: str, action: Callable[[], object], keys: str = "", *, anytime: bool = False
    ) -> QAction:
        entry = menu.addAction(text)
        entry.setShortcut(QKeySequence(keys))
        entry.triggered.connect(lambda: action())
        menu.setToolTipsVisible(True)
        self.actions[text.removesuffix("…")] = entry
        if not anytime:
            self._needing_a_collection.append(entry)
        return entry

    def _in_search(self, action: Callable[["SearchView"], object]) -> Callable[[], None]:
        return partial(self._window.views.in_search, action)

    def _in_dictionary(self, action: Callable[["DictionaryView"], object]) -> Callable[[], None]:
        return partial(self._window.views.in_dictionary, action)

    def _fill_open(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "Open a folder…", window.inputs.open_folder, "Ctrl+O", anytime=True)
        self._add(menu, "Open a project, PDF or zip…", window.inputs.open_file, "Ctrl+Shift+O", anytime=True)
        samples = menu.addMenu("Samples")
        for name, sample in SAMPLES.items():
            self._add(samples, sample.title, partial(window.session.open_sample, name), anytime=True)
        recent = menu.addMenu("Recent")
        recent.aboutToShow.connect(lambda: self._list_recent(recent))

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_collections():
            menu.addAction(str(path).replace("&", "&&"), partial(self._window.session.open, path))
        if menu.isEmpty():
            menu.addAction("Nothing has been opened yet").setEnabled(False)

    def _fill_file(self, menu: QMenu, open_menu: QMenu) -> None:
        window = self._window
        menu.addActions(open_menu.actions())
        self._add(menu, "Refresh", window.session.refresh, "Ctrl+R")
        self._add(menu, "Close the collection", window.session.close, "Ctrl+W")
        menu.addSeparator()
        self._add(menu, "Save project", window.project_actions.save, "Ctrl+S")
        self._add(menu, "Save project as…", window.project_actions.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        self._add(
            menu,
            "Export what is on screen…",
            lambda: window.views.switch_to(window.views.name, lambda view: view.export()),
            "Ctrl+E",
        )
        self._add(menu, "Export names as labels…", self._in_search(lambda view: view.export_names()))
        menu.addSeparator()
        self._add(menu, "Import a legend…", self._in_search(lambda view: view.saved.import_file()))
        self._add(
            menu, "Import a folder as the legend…", self._in_search(lambda view: view.saved.import_folder())
        )
        self._add(menu, "Export the legend…", self._in_search(lambda view: view.saved.export()))
        menu.addSeparator()
        self._add(
            menu,
            "Cache…",
            lambda: (window.findChild(CacheDialog) or CacheDialog(window, window.session)).show(),
            anytime=True,
        )
        self._add(menu, "Quit", window.close, "Ctrl+Q", anytime=True)

    def _fill_query(self, menu: QMenu) -> None:
        window, search = self._window, self._in_search
        self._add(menu, "From an image file…", window.inputs.open_query, "Ctrl+I")
        self._add(
            menu, "Add an image file to it…", partial(window.inputs.open_query, add=True), "Ctrl+Shift+I"
        )
        self._add(menu, "Paste", window.inputs.paste, "Ctrl+V")
        self._add(menu, "New sketch", search(lambda view: view.new_sketch()), "Ctrl+N")
        menu.addSeparator()
        self._add(menu, "Previous query", search(lambda view: view.controller.step(-1)), "Alt+Left")
        self._add(menu, "Next query", search(lambda view: view.controller.step(1)), "Alt+Right")
        menu.addSeparator()
        undo, redo = window.undo_group.createUndoAction(menu), window.undo_group.createRedoAction(menu)
        undo.setShortcuts(QKeySequence.StandardKey.Undo)
        redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu.addActions([undo, redo])
        menu.addSeparator()
        self._add(menu, "Name the search", search(lambda view: view.query.rename()), "F2")
        self._add(menu, "Note on the search…", search(lambda view: view.saved.note()), "F3")
        self._add(menu, "Name the selected hit…", search(lambda view: view.hits.remark("name")), "Shift+F2")
        self._add(
            menu, "Note on the selected hit…", search(lambda view: view.hits.remark("note")), "Shift+F3"
        )
        self._add(menu, "Adjust the selected hit's box", search(lambda view: view.adjust_box()), "F4")
        self._add(menu, "Count the legend", search(lambda view: view.saved.counter.click()), "Ctrl+K")
        menu.addSeparator()
        self._add(menu, "Cancel", window.escape, "Esc", anytime=True)

    def _fill_dictionary(self, menu: QMenu) -> None:
        dictionary = self._in_dictionary
        self._add(menu, "Train", dictionary(lambda view: view.training.train()), "Ctrl+T")
        self._add(menu, "Enrich with this collection", dictionary(lambda view: view.training.enrich()))
        self._add(
            menu,
            "Teach from accepted hits and names",
            dictionary(lambda view: view.training.teach(transcriptions=False)),
        )
        self._add(
            menu,
            "Teach from the transcriptions too",
            dictionary(lambda view: view.training.teach(transcriptions=True)),
        )
        self._add(
            menu, "Parameters", dictionary(lambda view: view.training.parameters.set_open(True)), "Ctrl+,"
        )
        menu.addSeparator()
        self._add(menu, "Save…", dictionary(lambda view: view.training.save()))
        self._add(menu, "Load…", dictionary(lambda view: view.training.load()), "Ctrl+L")

    def _fill_view(self, menu: QMenu) -> None:
        window, appearance = self._window, self._window.appearance
        for number, name in enumerate(TABS, 1):
            self._add(menu, name, partial(window.views.switch_to, name), f"Ctrl+{number}")
        self._add(menu, "Map", self._in_search(lambda view: view.toggle_map()), "Ctrl+M")
        menu.addSeparator()
        schemes = QActionGroup(menu)
        for scheme in SCHEMES:
            entry = self._add(
                menu, f"{scheme.capitalize()} theme", partial(appearance.set_scheme, scheme), anytime=True
            )
            entry.setCheckable(True)
            entry.setChecked(scheme == appearance.scheme)
            schemes.addAction(entry)
        menu.addSeparator()
        presenting = self._add(
            menu,
            "Presentation mode",
            lambda: appearance.set_presenting(not appearance.presenting),
            "F5",
            anytime=True,
        )
        presenting.setCheckable(True)
        menu.aboutToShow.connect(lambda: presenting.setChecked(appearance.presenting))
        self._add(menu, "Full screen", appearance.toggle_full_screen, "F11", anytime=True)
        self._add(menu, "Reset the layout", appearance.reset_layout, anytime=True)

    def _fill_help(self, menu: QMenu) -> None:
        window = self._window
        self._add(
            menu, "Manual", lambda: (window.findChild(Manual) or Manual(window)).show(), "F1", anytime=True
        )
        self._add(menu, "Guided tour", window.tour.begin, anytime=True)
        self._add(menu, "Reset the demo", window.tour.reset, "Ctrl+Shift+R", anytime=True)
        self._add(menu, "About", lambda: QMessageBox.about(window, "About symbrowser", _ABOUT), anytime=True)

    def _follow_collection(self) -> None:
        is_open = self._window.session.collection is not None
        for entry in self._needing_a_collection:
            entry.setEnabled(is_open)
            entry.setToolTip("" if is_open else "Open a collection first.")
