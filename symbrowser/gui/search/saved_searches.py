"""The project's searches. Those with a name are the legend."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QPushButton, QToolButton

from symbrowser.collection.model import Skipped
from symbrowser.collection.references import some_of
from symbrowser.core.files import LEGEND_SUFFIX, PROJECT_SUFFIX
from symbrowser.gui.jobs import Job
from symbrowser.gui.pictures import thumbnail_of, word_thumbnail
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.theme import icon
from symbrowser.gui.widgets.card import Card
from symbrowser.gui.widgets.card_grid import CardGrid
from symbrowser.gui.widgets.controls import (
    STRETCH,
    Panel,
    counted,
    disable_because,
    label,
    row,
    shortcut,
    tipped,
    tool,
)
from symbrowser.gui.widgets.dialogs import ask_text, choose_file, choose_folder
from symbrowser.project.legend_files import load_legend, save_legend
from symbrowser.search.model import Search

_EMPTY = "Searches that you name or review are kept here."


class SavedSearches(Panel):
    def __init__(self, controller: SearchController) -> None:
        super().__init__()
        self._controller, self._session = controller, controller.session
        self.searches: list[Search] = []
        self._loader = self._session.jobs.worker("load legend", shown=True)
        self.grid = CardGrid(self._session.thumbnails, size=56)
        self.grid.set_card_size(aspect=1.9)  # room for the names
        self.grid.setAccessibleName("Saved searches")
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._import = tool("folder", "Import a legend")
        self._import.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._import.setMenu(menu := QMenu(self._import))
        menu.addAction("From a folder of named images…", self.import_folder)
        menu.addAction("From a legend file or another project…", self.import_file)
        self._export = tool("export", "Export the legend, for another project…", self.export)
        self.bin = tool("bin", "Delete this search, with its verdicts (Delete)", controller.delete)
        self.counter = tipped(
            QPushButton(icon("table"), "Count the legend"), "Count everything that has a name"
        )
        self.counter.setCheckable(True)
        self.fill(
            row(label("Searches", "heading"), STRETCH, self._import, self._export, self.bin, gap=0),
            (self.grid, 1),
            self.counter,
        )
        shortcut(self.grid, Qt.Key.Key_Delete, self.bin.click)
        self.grid.picked.connect(lambda number: controller.open(self.searches[number]))
        self.grid.customContextMenuRequested.connect(self._offer_menu)
        self._session.collection_changed.connect(self._loader.cancel)
        for signal in (self._session.edited, controller.changed):
            signal.connect(self._follow)

    def import_folder(self) -> None:
        if path := choose_folder(self, "Choose a folder with one named image for each symbol"):
            self.load(path)

    def import_file(self) -> None:
        if path := choose_file(
            self, "Import a legend", f"Legends (*{LEGEND_SUFFIX} *{PROJECT_SUFFIX} *.zip)"
        ):
            self.load(path)

    def load(self, path: Path) -> None:
        def work(job: Job) -> tuple[list[Search], list[Skipped]]:
            job("Reading the legend", 0, 0)
            return load_legend(path, progress=job)

        def add(loaded: tuple[list[Search], list[Skipped]]) -> None:
            entries, skipped = loaded
            self._controller.add_to_legend(entries)
            trouble = (
                f" Skipped {some_of([f'{it.name} ({it.reason})' for it in skipped])}." if skipped else ""
            )
            self._session.tell(f"Imported {counted(len(entries), 'entry', 'entries')}.{trouble}")

        if self._session.project:
            self._loader.start(work, add)
        else:
            self._session.tell("The collection is still being read. Import the legend once it is open.")

    def export(self) -> None:
        if legend := [search for search in self.searches if search.name]:
            formats = {LEGEND_SUFFIX: "Legend"}
            self._session.exporter.offer(
                self, "Export the legend", "legend", formats, lambda path, _: save_legend(path, legend)
            )
        else:
            self._session.tell("The legend is empty. Name a search first, with F2.")

    def note(self) -> None:
        search = self._controller.search
        if search and (text := ask_text(self, "The search's note", "Your note:", search.note)) is not None:
            self._controller.edit("a search's note", note=text)

    def _follow(self) -> None:
        project, search = self._session.project, self._controller.search
        self.searches = project.searches if project else []
        self.grid.show_cards(len(self.searches), self._card, _EMPTY)
        current = next((at for at, saved in enumerate(self.searches) if search and saved.id == search.id), -1)
        if current != self.grid.current:
            self.grid.select(current)
        disable_because(self._import, None if project else "The collection is still being read.")
        supplied = (
            search and search.legend_file and f"It comes from {search.legend_file}. Delete that file instead."
        )
        disable_because(self.bin, (supplied or None) if current >= 0 else "Choose a saved search first.")
        named = any(search.name for search in self.searches)
        disable_because(self._export, None if named else "Name a search first.")
        named |= project is not None and any(remark.name for remark in project.remarks.values())
        disable_because(self.counter, None if named else "Name a search first, or import a legend.")
        self.counter.setChecked(self.counter.isChecked() and named)

    def _card(self, number: int) -> Card:
        search = self.searches[number]
        facts = (
            search.title,
            "" if search.name else "With no name, it is not counted",
            counted(len(search.verdicts), "verdict"),
            search.note and f"Your note: {search.note}",
        )
        picture = (
            partial(thumbnail_of, search.examples[0].image)
            if search.examples
            else partial(word_thumbnail, search.text)
        )
        return Card(
            picture, search.name or "(no name)", noted=bool(search.note), tip="\n".join(filter(None, facts))
        )

    def _offer_menu(self, at: QPoint) -> None:
        number = self.grid.number_at(at)
        if (number := number if number >= 0 else self.grid.current) < 0:
            return
        self._controller.open(self.searches[number])
        menu = QMenu(self.grid)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(icon("note"), "Note on this search…", self.note)
        if self._session.kind == "symbols":
            menu.addAction("Use its rotation, mirroring and sizes for all", self._controller.share_pose)
        menu.addSeparator()
        menu.addAction(icon("bin"), "Delete, with its verdicts", self.bin.click).setEnabled(
            self.bin.isEnabled()
        )
        menu.popup(self.grid.viewport().mapToGlobal(at))
