"""How the search sees the query and the selected hit, and why they match."""

from PySide6.QtWidgets import QButtonGroup, QToolButton

from symbrowser.core.errors import SymbrowserError
from symbrowser.core.exhibits import Exhibit
from symbrowser.gui.exhibits.tabs import ExhibitTabs
from symbrowser.gui.search.answer import Answer
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.widgets.controls import STRETCH, Panel, label, row

SUBJECTS = ("Query", "Hit", "Why it matches")
_FOLLOW_MS = 25


class Inspector(Panel):
    def __init__(self, controller: SearchController) -> None:
        super().__init__()
        self._controller = controller
        self._shown: tuple[object, ...] = ()
        self.exhibits = ExhibitTabs()
        self.subjects = QButtonGroup(self)
        for number, subject in enumerate(SUBJECTS):
            choice = QToolButton()
            choice.setText(subject)
            choice.setCheckable(True)
            self.subjects.addButton(choice, number)
        self.show_subject("Query")
        self._worker = controller.session.jobs.worker("inspect")
        self.fill(
            row(label("Inspector", "heading"), STRETCH, row(*self.subjects.buttons(), gap=0)),
            (self.exhibits, 1),
        )
        self.subjects.idToggled.connect(self._inspect)
        controller.cursor.moved.connect(controller.session.jobs.deferred(_FOLLOW_MS, self._inspect))

    def show_subject(self, subject: str) -> None:
        self.subjects.button(SUBJECTS.index(subject)).setChecked(True)

    def _inspect(self) -> None:
        answer, cursor = self._controller.answer, self._controller.cursor
        subject, number = SUBJECTS[self.subjects.checkedId()], cursor.number
        if answer is None or (cursor.hit is None and subject != "Query"):
            self._worker.cancel()
            self._shown = ()
            self.exhibits.show_nothing("Once there are hits, this shows how the search sees them.")
            return
        request, region = answer.request, cursor.hit.region if cursor.hit and subject != "Query" else None
        # Beside a page there is no room for the curve's own panel.
        accuracy = answer.judgement if request.searcher.holds_pages else None
        shown = (subject, request.searcher, request.search.finding, request.degradation, region, id(accuracy))

        def work(_: object) -> list[Exhibit]:
            return [*_exhibits(answer, subject, number), *([accuracy.exhibit()] if accuracy else [])]

        if shown != self._shown:  # asking again would forget the point that the user has chosen
            self._shown = shown
            self._worker.start(work, self.exhibits.show_exhibits, failed=self._refuse, follow=True)

    def _refuse(self, error: Exception) -> None:
        self.exhibits.show_nothing(f"This cannot be shown. {error}")
        if not isinstance(error, SymbrowserError):
            self._worker.failed.emit(error)


def _exhibits(answer: Answer, subject: str, number: int) -> list[Exhibit]:
    searcher = answer.request.searcher
    if subject == "Query":
        return searcher.inspect(answer.pictures[0])
    if subject == "Hit":
        hit = answer.review.hit(number)
        return searcher.inspect(searcher.picture(hit.position, hit.box).load())
    return searcher.explain(answer.review, number)
