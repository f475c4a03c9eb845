"""The collection's thumbnails, with filters by name and class."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from symbrowser.core.item import Item
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.search.hit_list import item_menu
from symbrowser.gui.theme import icon
from symbrowser.gui.widgets.card import Card
from symbrowser.gui.widgets.card_grid import CardGrid
from symbrowser.gui.widgets.controls import STRETCH, Panel, disable_because, label, narrow_combo, row

_LIST_MS = 60


class GalleryPanel(Panel):
    def __init__(self, controller: SearchController) -> None:
        super().__init__()
        self._controller, self._session = controller, controller.session
        self.items: list[Item] = []
        self.filter = QLineEdit(placeholderText="Filter by name or class", clearButtonEnabled=True)
        self.filter.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.classes = narrow_combo("Show one class")
        self.label_source = narrow_combo("Where the labels come from")
        self.grid = CardGrid(self._session.thumbnails, size=60)
        self.grid.setAccessibleName("Collection")
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._count = label(role="muted")
        self.fill(
            row(label("Collection", "heading"), STRETCH, self._count),
            self.filter,
            self.classes,
            (self.grid, 1),
            row(label("Labels from", "muted"), (self.label_source, 1)),
        )
        self.filter.textChanged.connect(self._apply_filters)
        self.classes.currentIndexChanged.connect(self._apply_filters)
        self.label_source.textActivated.connect(lambda source: self._session.refresh(labels=source))
        self.grid.picked.connect(self._pick)
        self.grid.opened.connect(self._pick)
        self.grid.customContextMenuRequested.connect(self._offer_menu)
        # Laying out 100,000 cards gets a turn of its own, after the window has drawn the rest.
        self._session.collection_changed.connect(
            self._session.jobs.deferred(_LIST_MS, self._follow_collection)
        )
        self._session.project_changed.connect(self._list_items)
        self._session.searcher_changed.connect(self._list_items)
        controller.opened.connect(self._drop_stale_selection)
        self._follow_collection()

    def _follow_collection(self) -> None:
        collection = self._session.collection
        self.classes.blockSignals(True)
        self.classes.clear()
        self.classes.addItems(["All classes", *self._session.classes])
        self.classes.blockSignals(False)
        disable_because(self.classes, None if self._session.classes else "This collection has no labels.")
        self.label_source.clear()
        if collection:
            self.label_source.addItems(collection.label_sources)
            self.label_source.setCurrentText(collection.label_source)
        disable_because(
            self.label_source, None if self.label_source.count() > 1 else "No labels were found here."
        )
        self.filter.clear()
        self._apply_filters()

    def _apply_filters(self) -> None:
        self.grid.select(-1)
        self._list_items()
        self.grid.scrollToTop()

    def _list_items(self) -> None:
        source = self._session.project.manifest if self._session.project else self._session.collection
        items = source.items if source and not self._session.holds_pages else []
        total = len(items)
        if self.classes.currentIndex() > 0:
            chosen = self.classes.currentText()
            items = [item for item in items if item.label == chosen]
        if typed := self.filter.text().strip().casefold():
            items = [item for item in items if typed in f"{item.name}\n{item.label or ''}".casefold()]
        self.items = items
        self._count.setText(f"{total:,}" if len(items) == total else f"{len(items):,} of {total:,}")
        self.grid.show_cards(len(items), self._card, "Nothing matches the filter.")

    def _drop_stale_selection(self) -> None:
        search, at = self._controller.search, self.grid.current
        titles = [example.title for example in search.examples] if search else []
        if 0 <= at < len(self.items) and self.items[at].name not in titles:
            self.grid.select(-1)

    def _card(self, number: int) -> Card:
        item = self.items[number]
        tip = "\n".join(filter(None, (item.name, item.label, "Ctrl+click adds it to the query")))
        return Card(item, item.label or item.name.rpartition("/")[2], tip=tip)

    def _pick(self, number: int) -> None:
        add = bool(QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier)
        self._controller.ask_item(self.items[number], add=add)

    def _offer_menu(self, at: QPoint) -> None:
        if (number := self.grid.number_at(at)) >= 0:
            item_menu(self._controller, self.items[number], self.grid).popup(
                self.grid.viewport().mapToGlobal(at)
            )
