"""Where the user is among the hits, and among the pages."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from symbrowser.core.arrays import Array
from symbrowser.gui.search.answer import Answer
from symbrowser.search.model import Region
from symbrowser.search.review import Hit


class Cursor(QObject):
    moved = Signal()
    turned = Signal()
    """Another page is on show."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.number = -1
        self.hit: Hit | None = None
        self.page = 0
        """A position among the searcher's items."""
        self.awaited: Region | None = None
        """The hit to select once it is found: where the user stopped last time."""
        self.in_page_order = False
        """Whether a verdict moves on to the next hit on the pages, as opposed to the next best."""
        self._answer: Answer | None = None
        self._chosen = False
        """Whether the user has picked the hit, which then stays selected as more come in."""
        self._passed: Array | None = None
        """After a verdict, the rows up to the judged one. The next is the best that is not among them."""

    @property
    def chosen_region(self) -> Region | None:
        return self.hit.region if self._chosen and self.hit else None

    def turn_to(self, page: int) -> None:
        if page != self.page:
            self.page = page
            self.turned.emit()

    def select(self, number: int) -> None:
        self._chosen, self._passed, self.awaited = True, None, None
        self._move_to(number)

    def move_on(self, judged: set[Region]) -> None:
        """Go to the next hit that has no verdict, and again once the verdict has changed the ranking."""
        if (answer := self._answer) and self.in_page_order:
            listed = answer.review.in_page_order(answer.review.marked()).tolist()
            later = listed[listed.index(self.number) + 1 :] if self.number in listed else listed
            self.select(next((it for it in later if answer.review.hit(it).region not in judged), self.number))
        elif answer:
            self._chosen, self._passed = True, answer.review.order[: self.number + 1]
            self._move_to(self._next_open(answer, judged))

    def follow(self, answer: Answer | None) -> None:
        before, self._answer = self._answer, answer
        if not (before and answer and before.request.finds_like(answer.request)):
            self._chosen, self._passed = False, None
        if answer is None or not len(answer.review):
            self._move_to(-1)
        elif before and before.review.order is answer.review.order:
            self._move_to(self.number, turn=False)
        elif self._passed is not None:
            self._move_to(self._next_open(answer, set()))
            self._passed = None
        else:
            number = self._kept(answer)
            self._move_to(self._first(answer) if number is None else number, turn=number is None)

    def _kept(self, answer: Answer) -> int | None:
        if self.awaited:
            for position in answer.review.manifest.positions_of(self.awaited.page_id)[:1]:
                if (number := answer.review.number_of(self.awaited, position)) is not None:
                    self._chosen, self.awaited = True, None
                    return number
            self.awaited = None if answer.complete else self.awaited
        return (
            answer.review.number_of(self.hit.region, self.hit.position) if self._chosen and self.hit else None
        )

    def _first(self, answer: Answer) -> int:
        """Among cut-outs, the best that needs a look; on pages, one that is in sight if there is any."""
        review = answer.review
        positions = review.candidates.positions[review.order]
        if not answer.request.searcher.holds_pages:
            return int(np.argmax((positions != answer.own) & ~np.isin(review.order, list(review.judged))))
        here = np.flatnonzero((positions == self.page) & review.counts[review.order])
        return int(here[0]) if len(here) else 0 if answer.complete else -1

    def _next_open(self, answer: Answer, judged: set[Region]) -> int:
        review = answer.review
        closed = np.isin(review.order, [*review.judged, *(() if self._passed is None else self._passed)])
        for number in np.flatnonzero(~closed)[: len(judged) + 1].tolist():
            if review.hit(number).region not in judged:
                return number
        return min(max(self.number, 0), len(review) - 1)

    def _move_to(self, number: int, *, turn: bool = True) -> None:
        answer = self._answer
        self.number, self.hit = number, answer.review.hit(number) if answer and number >= 0 else None
        if turn and self.hit and self.hit.box:
            self.turn_to(self.hit.position)
        self.moved.emit()
