"""The ranked hits and their threshold, where the user accepts, rejects and names them."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QComboBox, QMenu, QStackedWidget, QWidget

from symbrowser.core.arrays import Array
from symbrowser.core.item import Item
from symbrowser.gui.search.answer import Answer
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.search.hit_cards import LINE_ASPECT, hit_card
from symbrowser.gui.search.threshold import ThresholdSlider
from symbrowser.gui.search.waiting import Waiting
from symbrowser.gui.theme import icon
from symbrowser.gui.widgets.card import Card
from symbrowser.gui.widgets.card_grid import CardGrid
from symbrowser.gui.widgets.controls import (
    ElidedLabel,
    Panel,
    counted,
    disable_because,
    label,
    row,
    tipped,
    tool,
)
from symbrowser.gui.widgets.dialogs import ask_text

_ALL = 1 << 30
_LENGTHS = {"Best 20": 20, "Best 200": 200, "Best 2,000": 2000, "All": _ALL}
_ARRANGEMENTS = ("Words", "Lines", "Page order")
_WORDS, _LINES, _PAGE_ORDER = range(3)


class HitList(Panel):
    """A card's place in the list is its *slot*; far down, that differs from its hit's number."""

    def __init__(
        self,
        controller: SearchController,
        map_view: QWidget,
        export: Callable[[], object],
        context: Callable[[], object],
    ) -> None:
        super().__init__()
        self._controller, self._session, self._map = controller, controller.session, map_view
        self.numbers: Array = np.empty(0, int)
        """By slot."""
        self.grid = CardGrid(self._session.thumbnails, lines=2, judging=True)
        self.grid.setAccessibleName("Hits")
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.threshold = ThresholdSlider(controller)
        self.summary, self.warning = ElidedLabel(), label(role="chip", wrap=True)
        self._waiting = Waiting(self._session)
        self._stack = QStackedWidget()
        for page in (self.grid, self._waiting, map_view):
            self._stack.addWidget(page)
        self.map_switch = tool("map", "Show the hits on a map of the whole collection (Ctrl+M)", text="Map")
        self.map_switch.setCheckable(True)
        self.length = tipped(QComboBox(), "How many hits to list, besides those that count")
        self.length.addItems(list(_LENGTHS))
        self.length.setCurrentIndex(1)
        self.arrangement = tipped(
            QComboBox(),
            "Show the words, the best first; the same in their lines; or those that count, in page order",
        )
        self.arrangement.addItems(_ARRANGEMENTS)
        self.arrangement.setCurrentIndex(_LINES)
        self._context = tool("search", "See the selected hit in its context, and come back (Space)", context)
        self._on_hit = (
            tool(
                "accept",
                "Accept the selected hit (Enter)",
                lambda: controller.judge(controller.cursor.number, True),
            ),
            tool(
                "reject",
                "Reject the selected hit (X)",
                lambda: controller.judge(controller.cursor.number, False),
            ),
            tool("tag", "Give the selected hit a name of its own… (Shift+F2)", lambda: self.remark("name")),
            self._context,
        )
        self._export = tool("export", "Export the hits… (Ctrl+E)", export)
        tools = row(*self._on_hit, self._export, self.map_switch, gap=0)
        heading = row(label("Hits", "heading"), (self.summary, 1), tools, self.length)
        self.fill(heading, row((self.threshold, 1), self.arrangement), self.warning, (self._stack, 1))

        self.map_switch.toggled.connect(self._choose_page)
        self.length.currentIndexChanged.connect(self._follow_answer)
        self.length.currentIndexChanged.connect(self._follow_cursor)
        for follow in (self._follow_setup, self._follow_answer, self._follow_cursor):
            self.arrangement.currentIndexChanged.connect(follow)
        for each in self._on_hit:  # or Undo would still go to the typed word
            each.clicked.connect(lambda: self.grid.setFocus())
        self.grid.picked.connect(lambda slot: controller.cursor.select(int(self.numbers[slot])))
        self.grid.judged.connect(lambda slot, accepted: controller.judge(int(self.numbers[slot]), accepted))
        self.grid.opened.connect(lambda slot: controller.ask_item(self._picture(slot)))
        self.grid.customContextMenuRequested.connect(self._offer_menu)
        controller.answered.connect(self._follow_answer)
        controller.finder.busy_changed.connect(self._describe)
        controller.changed.connect(self.grid.redraw)
        controller.cursor.moved.connect(self._follow_cursor)
        self._session.setup_changed.connect(self._follow_setup)
        self._follow_setup()

    @property
    def top(self) -> int:
        return _ALL if self._session.holds_pages else _LENGTHS[self.length.currentText()]

    @property
    def _arrangement(self) -> int:
        written = self._session.holds_pages and self._session.kind == "words"
        return self.arrangement.currentIndex() if written else _WORDS

    def remark(self, field: str) -> None:
        """Ask for the selected hit's 'name' or 'note'."""
        answer, number = self._controller.answer, self._controller.cursor.number
        if answer is None or number < 0:
            self._session.tell("Select a hit first.")
            return
        region, remark = answer.review.remark_on(number)
        prompt = "Count this hit as:" if field == "name" else "Your note:"
        if (text := ask_text(self, f"The hit's {field}", prompt, getattr(remark, field))) is not None:
            self._controller.remark(region, field, text)

    def mark(self, number: int) -> None:
        """Ring a hit if it is listed, or none for -1."""
        self.grid.mark(self._slot_of(number))

    def _slot_of(self, number: int) -> int:
        slots = np.flatnonzero(self.numbers == number)
        return int(slots[0]) if len(slots) else -1

    def _follow_setup(self) -> None:
        pages = self._session.holds_pages
        self.map_switch.setChecked(self.map_switch.isChecked() and not pages)
        self._context.setVisible(pages)
        for widget in (self.map_switch, self.length):
            widget.setHidden(pages)
        self.arrangement.setVisible(pages and self._session.kind == "words")
        self.grid.set_row_aspect(None if self._arrangement == _WORDS else LINE_ASPECT)
        self._controller.cursor.in_page_order = self._arrangement == _PAGE_ORDER

    def _follow_answer(self) -> None:
        answer = self._controller.answer
        self.numbers = answer.listed(self.top) if answer else np.empty(0, int)
        scores = np.empty(0)
        if answer:
            rows = answer.review.order[self.numbers]
            scores = answer.review.scores[rows[~np.isin(rows, list(answer.review.judged))]]
        if answer and self._arrangement == _PAGE_ORDER:
            self.numbers = answer.review.in_page_order(answer.review.marked())
        self.threshold.show_scores(scores)
        self._choose_page()
        self._describe()

    def _follow_cursor(self) -> None:
        number = self._controller.cursor.number
        if self._arrangement == _PAGE_ORDER and number >= 0 and number not in self.numbers:
            self._controller.cursor.select(int(self.numbers[0]) if len(self.numbers) else -1)
            return
        if (slot := self._slot_of(number)) != self.grid.current:
            self.grid.select(slot)
        for each in self._on_hit:
            disable_because(each, None if number >= 0 else "Select a hit first.")

    def _choose_page(self) -> None:
        page = self._map if self.map_switch.isChecked() else self.grid
        ready = self._session.searcher is not None or self._session.holds_pages
        self._stack.setCurrentWidget(page if ready else self._waiting)
        self.threshold.setVisible(ready and page is self.grid)

    def _describe(self) -> None:
        controller, answer = self._controller, self._controller.answer
        finding = controller.finder.busy
        if answer and len(answer.review) and not len(self.numbers):
            empty = "No hit counts. Choose Lines to see the nearest."
        elif answer or controller.finder.failure or finding:
            empty = controller.finder.failure or (
                "Searching…" if finding else "Nothing on these pages is like it."
            )
        elif controller.search and self._session.searcher:
            empty = "The search was stopped."
        elif self._session.holds_pages:
            way = "Type a word or drag" if self._session.kind == "words" else "Drag"
            empty = f"{way} a box on the page, and everything like it is listed here."
        else:
            empty = "Click an image, or drop, paste or draw one, to see its closest matches."
        self.grid.show_cards(len(self.numbers), self._card, empty)
        self.summary.setText(self._summary())
        stopped = answer and not answer.complete and not finding
        warning = (
            "The search was stopped before the last page." if stopped else answer and answer.review.warning
        )
        if answer and answer.complete and not warning and _is_not_found(answer):
            outcome = "was not found" if answer.review.is_hopeless else "has no sure hit"
            warning = f"“{answer.review.search.text}” {outcome}." + " These come nearest." * bool(
                len(self.numbers)
            )
        self.warning.setText(warning or "")
        self.warning.setVisible(bool(warning))
        disable_because(
            self._export, None if answer and answer.complete else "There is no finished search to export."
        )

    def _summary(self) -> str:
        if (answer := self._controller.answer) is None:
            return ""
        review = answer.review
        total = np.count_nonzero(review.counts)
        if self._session.holds_pages:
            pages = counted(int(np.count_nonzero(review.per_page())), "page")
            return f"{total:,} on {pages}{'' if answer.complete else ' so far'}"
        verdicts = [review.search.verdicts[region] for region in review.judged.values()]
        judged = f"{sum(verdicts)} accepted, {verdicts.count(False)} rejected"
        return f"{total:,} counted  ·  {judged if verdicts else 'Enter accepts, X rejects'}"

    def _picture(self, slot: int) -> Item:
        answer = self._controller.answer
        assert answer is not None
        hit = answer.review.hit(int(self.numbers[slot]))
        return answer.request.searcher.picture(hit.position, hit.box)

    def _card(self, slot: int) -> Card:
        assert self._controller.answer is not None
        number, in_line = int(self.numbers[slot]), self._arrangement != _WORDS
        return hit_card(self._controller.answer, number, self._controller.search, in_line=in_line)

    def _offer_menu(self, at: QPoint) -> None:
        slot = self.grid.number_at(at)
        if (slot := slot if slot >= 0 else self.grid.current) >= 0:
            self._controller.cursor.select(int(self.numbers[slot]))
            menu = item_menu(self._controller, self._picture(slot), self.grid)
            menu.addSeparator()
            menu.addAction(icon("tag"), "Name this hit…", lambda: self.remark("name"))
            menu.addAction(icon("note"), "Note on this hit…", lambda: self.remark("note"))
            menu.popup(self.grid.viewport().mapToGlobal(at))


def _is_not_found(answer: Answer) -> bool:
    return bool(answer.review.search.text) and not answer.review.counts.any()


def item_menu(controller: SearchController, item: Item, parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.addAction(icon("search"), "Search with this", lambda: controller.ask_item(item))
    menu.addAction(icon("plus"), "Add to the query", lambda: controller.ask_item(item, add=True))
    return menu
