"""The searches made on the open pages: which is current, its hits, and every change that can be undone."""

import time
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from symbrowser.core.errors import SymbrowserError
from symbrowser.core.geometry import Box
from symbrowser.evaluation.spotting import Judgement, judge_review
from symbrowser.gui.jobs import Job
from symbrowser.gui.pages.sheets import Sheets
from symbrowser.gui.view import Change
from symbrowser.spotting.found import Found
from symbrowser.spotting.index import PageIndex
from symbrowser.spotting.legends import listing_order
from symbrowser.spotting.review import Review, Spot
from symbrowser.spotting.searches import Place, Search, forget_search, resumed, save_search

_SECONDS_BETWEEN_UPDATES = 0.3
_RECENT_FINDINGS = 8

Edit = Callable[[Search], Search]


class PagesState(QObject):
    asked = Signal()
    """Another search is current, or the current one has changed."""
    reviewed = Signal()
    """The hits, or which of them count, have changed."""
    selected = Signal()
    listed = Signal()
    """The saved searches have changed."""
    timed = Signal(float)

    def __init__(self, sheets: Sheets, undo_stack: QUndoStack) -> None:
        super().__init__(sheets)
        self.sheets, self.session = sheets, sheets.session
        self.search: Search | None = None
        self.review: Review | None = None
        self.judgement: Judgement | None = None
        self.spot: Spot | None = None
        self.complete = False
        """Whether `review` covers every page."""
        self.saved: dict[int, Search] = {}
        self.known: dict[object, Found] = {}
        """What finished searches found."""
        self.finder = self.session.jobs.worker("find on pages", shown=True)
        self._ranker = self.session.jobs.worker("rank hits")
        self._asker = self.session.jobs.worker("prepare search")
        self._warmer = self.session.jobs.worker("warm up")
        self._undo_stack = undo_stack
        self._found: Found | None = None
        self._history: list[Search] = []
        self._at = -1
        sheets.changed.connect(self._start_afresh)
        self.session.pose_changed.connect(self._follow_pose)

    def listing(self) -> list[Search]:
        return sorted(self.saved.values(), key=listing_order)

    def ask(self, make: Callable[[PageIndex], Search]) -> None:
        """Start a new search, with whatever was saved for the same query before."""
        if index := self.sheets.index:
            self._asker.start(lambda _: resumed(make(index)), self.open)
        else:
            self.session.tell("The pages are not indexed yet. Ask again once they are shown.")

    def open(self, search: Search) -> None:
        if not (self.search and self.search.key == search.key):
            self._history[self._at + 1 :] = [search]
            self._at += 1
        self._show(search)

    def can_step(self, direction: int) -> bool:
        return 0 <= self._at + direction < len(self._history)

    def step(self, direction: int) -> None:
        if self.can_step(direction):
            self._at += direction
            search = self._history[self._at]
            self._show(self.saved.get(search.key) or Search(search.query, source=search.source))

    def select(self, spot: Spot | None) -> None:
        self.spot = spot
        if spot:
            self.sheets.turn_to(spot.position)
        self.selected.emit()

    def judge(self, place: Place, accepted: bool) -> None:
        """Give a verdict; the same verdict again withdraws it."""
        if self.search:
            before = self.search.verdicts.get(place)
            after = None if before is accepted else accepted
            text = {True: "accepting a hit", False: "rejecting a hit", None: "withdrawing a verdict"}[after]
            self._change(text, lambda it: it.judged({place: after}), lambda it: it.judged({place: before}))

    def add_by_hand(self, box: Box) -> None:
        index, review = self.sheets.index, self.review
        if index is None or review is None:
            self.session.tell("Search for something first. Then you can add the hits that it missed.")
            return
        spot = review.spot_at(self.sheets.page, box)
        if not (spot and spot.verdict):
            self.judge(spot.place if spot else Place(int(index.digests[self.sheets.page]), box), True)

    def rename(self, name: str) -> None:
        if self.search and name != (before := self.search.name):
            self._change(
                "naming a search", lambda it: replace(it, name=name), lambda it: replace(it, name=before)
            )

    def set_threshold(self, threshold: float | None, *, save: bool = True) -> None:
        if self.search and self.review:
            self.search, self.review = (
                replace(self.search, threshold=threshold),
                self.review.with_threshold(threshold),
            )
            self.reviewed.emit()
            if save:
                try:
                    self._keep(self.search)
                except SymbrowserError as error:
                    self.session.jobs.failed.emit(error)

    def add_to_legend(self, searches: list[Search]) -> None:
        before = [self.saved.get(search.key) or Search(search.query) for search in searches]
        self._undo_stack.push(
            Change(
                self.session, "loading a legend", lambda: self._keep(*searches), lambda: self._keep(*before)
            )
        )

    def forget(self) -> None:
        if before := self.search:
            self._change(
                "forgetting a search", lambda it: Search(it.query, source=it.source), lambda _: before
            )

    def _change(self, text: str, do: Edit, undo: Edit) -> None:
        assert self.search is not None
        blank = Search(self.search.query, source=self.search.source)

        def apply(edit: Edit) -> None:
            search = edit(self.saved.get(blank.key, blank))
            self._keep(search)
            self.open(search)

        self._undo_stack.push(Change(self.session, text, lambda: apply(do), lambda: apply(undo)))

    def _keep(self, *searches: Search) -> None:
        """Save the searches that the user has put work into, and forget the others."""
        assert self.sheets.index is not None
        for search in searches:
            if search.name or search.verdicts or search.threshold is not None:
                save_search(search, self.sheets.index.digests)
                self.saved[search.key] = search
            else:
                forget_search(search, self.sheets.index.digests)
                self.saved.pop(search.key, None)
        self.listed.emit()

    def _start_afresh(self) -> None:
        for worker in (self._asker, self.finder, self._ranker, self._warmer):
            worker.cancel()
        self._undo_stack.clear()
        self.saved = {search.key: search for search in self.sheets.saved}
        self.search, self.known, self._history, self._at = None, {}, [], -1
        self._clear_hits()
        self.listed.emit()
        self.asked.emit()
        if self.saved:
            self.open(self.listing()[0])
        elif index := self.sheets.index:
            self._warmer.start(index.spotter.warm_up, lambda _: None)

    def _follow_pose(self) -> None:
        """The switches in the top bar hold for every search."""
        self.listed.emit()
        if self.search:
            self._show(self.search)

    def posed(self, search: Search) -> Search:
        return search.posed(self.session.pose)

    def _show(self, search: Search) -> None:
        before, self.search = self.search, self.posed(search)
        if before and before.finding == self.search.finding and (self.complete or self.finder.busy):
            self._rank()
        else:
            self._find(self.search)
        self.asked.emit()

    def _clear_hits(self) -> None:
        self.review, self.judgement, self._found, self.complete = None, None, None, False
        self.select(None)
        self.reviewed.emit()

    def _find(self, search: Search) -> None:
        index, known, started = self.sheets.index, self.known.get(search.finding), time.monotonic()

        def work(job: Job) -> Found:
            assert index is not None
            job("Searching pages", 0, len(index.pages))
            parts, shown_at = [], time.monotonic()
            for part in index.find(search.query, job):
                parts.append(part)
                if time.monotonic() - shown_at > _SECONDS_BETWEEN_UPDATES:
                    job.deliver(self._receive, Found.join(parts))
                    shown_at = time.monotonic()
            return Found.join(parts)

        def finish(found: Found) -> None:
            wanted = {
                self.posed(each).finding
                for each in [*self.saved.values(), *self._history[-_RECENT_FINDINGS:]]
            }
            self.known = {key: value for key, value in self.known.copy().items() if key in wanted} | {
                search.finding: found
            }
            self._receive(found, complete=True)
            self.timed.emit(time.monotonic() - started)

        self._ranker.cancel()
        self._warmer.cancel()
        self.finder.start(work if known is None else lambda _: known, finish)
        self._clear_hits()

    def _receive(self, found: Found, complete: bool = False) -> None:
        self._found, self.complete = found, complete
        self._rank()

    def _rank(self) -> None:
        index, truth, search, found = self.sheets.index, self.sheets.truth, self.search, self._found
        if index is None or search is None or found is None:
            return

        def work(_: Job) -> tuple[Review, Judgement | None]:
            review = index.reviewed(search, found)
            return review, judge_review(index, review, truth)

        def show(ranked: tuple[Review, Judgement | None]) -> None:
            assert self.search is not None
            self.review, self.judgement = ranked[0].with_threshold(self.search.threshold), ranked[1]
            self.reviewed.emit()

        self._ranker.start(work, show, follow=True)
