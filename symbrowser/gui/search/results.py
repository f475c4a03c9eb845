"""The ranked hits, where the user accepts, rejects and names them."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QComboBox, QInputDialog, QStackedWidget

from symbrowser.gui.search.answer import Answer
from symbrowser.gui.search.gallery import item_menu
from symbrowser.gui.search.map import MapCanvas
from symbrowser.gui.search.state import SearchState
from symbrowser.gui.search.waiting import Waiting
from symbrowser.gui.widgets.card import Card, short_name
from symbrowser.gui.widgets.card_grid import CardGrid
from symbrowser.gui.widgets.controls import ElidedLabel, Panel, allow, counted, label, row, tipped, tool

_LENGTHS = {"Best 20": 20, "Best 200": 200, "Best 2,000": 2000, "All": 1 << 30}


class ResultsPanel(Panel):
    selected = Signal()

    def __init__(self, state: SearchState, export: Callable[[], object]) -> None:
        super().__init__()
        self._state = state
        self._answer: Answer | None = None
        self._resume_at: int | None = None
        self.grid = CardGrid(state.session.thumbnails, lines=2, judging=True)
        self.grid.setAccessibleName("Results")
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._waiting = Waiting(state.session)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.grid)
        self._stack.addWidget(self._waiting)
        self.map = MapCanvas(state)
        self._stack.addWidget(self.map)
        self.map_switch = tool("map", "Show the hits on a map of the whole collection (Ctrl+M)", text="Map")
        self.map_switch.setCheckable(True)
        self.map_switch.toggled.connect(self._choose_page)
        self._summary = ElidedLabel(role="muted")
        length = tipped(QComboBox(), "How many hits to list")
        length.addItems(list(_LENGTHS))
        length.setCurrentIndex(list(_LENGTHS.values()).index(state.top))
        self._judges = (
            tool("accept", "Accept the selected hit (Enter)", lambda: self.judge(self.grid.current, True)),
            tool("reject", "Reject the selected hit (X)", lambda: self.judge(self.grid.current, False)),
        )
        self._name = tool("tag", "Name the query and its accepted hits… (F2)", self.name_accepted)
        self._export = tool("export", "Export the ranking as a table, crops or a figure… (Ctrl+E)", export)
        tools = row(*self._judges, self._name, self._export, self.map_switch, gap=0)
        self.fill(row(label("Results", "heading"), (self._summary, 1), tools, length), (self._stack, 1))

        length.currentTextChanged.connect(lambda text: state.set_top(_LENGTHS[text]))
        self.grid.picked.connect(self._announce)
        self.grid.judged.connect(self.judge)
        self.grid.opened.connect(self._ask)
        self.grid.customContextMenuRequested.connect(self._offer_menu)
        state.answered.connect(self._follow_answer)
        state.judged.connect(self.grid.redraw)

    def judge(self, number: int, accepted: bool) -> None:
        """Give a verdict and, if it was on the selected hit, move on to the next that has none."""
        answer = self._answer
        if answer is None or number < 0 or answer.ask is not self._state.ask:
            return
        self._state.judge(answer.hit(number).digest, accepted)
        if number == self.grid.current:
            self._resume_at = number
            self._select_unjudged(answer, number + 1)

    def _select_unjudged(self, answer: Answer, first: int) -> None:
        later = range(first, self.grid.count)
        unjudged = (it for it in later if answer.hit(it).digest not in self._state.verdicts)
        self.grid.select(next(unjudged, self.grid.count - 1))

    def name_accepted(self) -> None:
        if digests := self._state.nameable():
            prompt = f"Name for {counted(len(digests), 'image')}:"
            name, confirmed = QInputDialog.getText(
                self, "Name the accepted hits", prompt, text=self._state.names.get(digests[0], "")
            )
            if confirmed:
                self._state.name_accepted(name)

    def _follow_answer(self) -> None:
        before, answer = self._answer, self._state.answer
        kept = before.positions[self.grid.current] if before and self.grid.current >= 0 else None
        self._answer, resume_at, self._resume_at = answer, self._resume_at, None
        self._choose_page()
        if answer is None:
            self.grid.show_nothing(self._state.obstacle)
            self._summary.setText("")
        else:
            self.grid.show_cards(len(answer.positions), self._card)
            refined = before and before.ask is answer.ask and before.is_like(answer)
            if refined and resume_at is not None:  # the next best may have moved into that place
                self._select_unjudged(answer, resume_at)
            elif refined and kept in answer.positions:
                self.grid.select(answer.positions.index(kept))
            else:
                self.grid.select(int(answer.positions[0] == answer.own and self.grid.count > 1))
                self.grid.scrollToTop()
            verdicts = list(answer.query.verdicts.values())
            tally = f"{sum(verdicts)} accepted, {verdicts.count(False)} rejected"
            self._summary.setText(tally if verdicts else "Enter accepts, X rejects")
        allow(self._name, None if self._state.nameable() else "Accept some hits first.")
        allow(self._export, None if answer else "There is no ranking to export yet.")
        self._announce()

    def _choose_page(self) -> None:
        page = self.map if self.map_switch.isChecked() else self.grid
        self._stack.setCurrentWidget(page if self._state.session.index else self._waiting)

    def _announce(self) -> None:
        for each in self._judges:
            allow(each, None if self.grid.current >= 0 else "Select a hit first.")
        self.selected.emit()

    def _card(self, number: int) -> Card:
        assert self._answer is not None
        hit, right = self._answer.hit(number), self._answer.is_right(number)
        name = self._state.names.get(hit.digest)
        facts = (
            hit.item.name,
            hit.item.label and f"Class: {hit.item.label}",
            name and f"Your name for it: {name}",
            {True: "Right: the query's class", False: "Wrong: another class", None: ""}[right],
            "Double-click to search with it",
        )
        return Card(
            hit.item,
            title=f"{hit.rank:,}",
            detail=f"{hit.score:.3f}",
            subtitle=f"“{name}”" if name else short_name(hit.item.name, hit.item.label),
            right=right,
            verdict=self._state.verdicts.get(hit.digest),
            tip="\n".join(filter(None, facts)),
        )

    def _ask(self, number: int) -> None:
        if self._answer:
            self._state.ask_item(self._answer.hit(number).item)

    def _offer_menu(self, at: QPoint) -> None:
        if self._answer and (number := self.grid.number_at(at)) >= 0:
            menu = item_menu(self._state, self._answer.hit(number).item, self.grid)
            menu.popup(self.grid.viewport().mapToGlobal(at))
