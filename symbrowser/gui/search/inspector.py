"""How the method sees the query and the selected hit, and why they match."""

from PySide6.QtWidgets import QButtonGroup, QToolButton

from symbrowser.collection.model import Item
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.exhibits import Exhibit
from symbrowser.core.parallel import one_native_thread
from symbrowser.gui.exhibits.tabs import ExhibitTabs
from symbrowser.gui.search.answer import Answer
from symbrowser.gui.search.state import SearchState
from symbrowser.gui.widgets.controls import STRETCH, Panel, label, row

SUBJECTS = ("Query", "Hit", "Why it matches")


class InspectorPanel(Panel):
    def __init__(self, state: SearchState) -> None:
        super().__init__()
        self._state = state
        self._number = -1
        self._shown: tuple[object, ...] = ()
        self.exhibits = ExhibitTabs()
        self.subjects = QButtonGroup(self)
        for number, subject in enumerate(SUBJECTS):
            choice = QToolButton()
            choice.setText(subject)
            choice.setCheckable(True)
            self.subjects.addButton(choice, number)
        self.show_subject("Query")
        self._worker = state.session.jobs.worker("inspect")
        self.fill(
            row(label("Inspector", "heading"), STRETCH, row(*self.subjects.buttons(), gap=0)),
            (self.exhibits, 1),
        )
        self.subjects.idToggled.connect(lambda *_: self.inspect(self._number))

    def show_subject(self, subject: str) -> None:
        self.subjects.button(SUBJECTS.index(subject)).setChecked(True)

    def inspect(self, number: int) -> None:
        """Follow the answer, in which the hit with this number is selected."""
        answer, subject = self._state.answer, SUBJECTS[self.subjects.checkedId()]
        self._number = number = min(number, len(answer.positions) - 1) if answer else -1
        if answer is None or (number < 0 and subject != "Query"):
            self._worker.cancel()
            self._shown = ()
            self.exhibits.show_nothing("Once there are results, this shows how the method sees them.")
            return
        item = None if subject == "Query" else answer.hit(number).item
        shown = (subject, answer.index, answer.ask, answer.degradation, answer.query.pose, item)
        # Asking again would forget the point that the user has chosen.
        if shown != self._shown:
            self._shown = shown
            self._worker.start(
                lambda _: _exhibits(answer, subject, item),
                self.exhibits.show_exhibits,
                failed=self._refuse,
                follow=True,
            )

    def _refuse(self, error: Exception) -> None:
        self.exhibits.show_nothing(f"This cannot be shown: {error}.")
        if not isinstance(error, SymbrowserError):
            self._worker.failed.emit(error)


def _exhibits(answer: Answer, subject: str, item: Item | None) -> list[Exhibit]:
    matcher, query = answer.index.matcher, answer.pictures[0]
    with one_native_thread():
        if item is None:
            return matcher.inspect(query)
        if subject == "Hit":
            return matcher.inspect(item.load())
        return matcher.compare(query, item.load(), answer.query.pose)
