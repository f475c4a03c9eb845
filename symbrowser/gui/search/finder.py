"""Keeps an answer up to date with a request, doing no more than has changed."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from symbrowser.core.errors import SymbrowserError
from symbrowser.gui.jobs import Job, Jobs
from symbrowser.gui.search.answer import Answer, Request, answer_to, find_answers
from symbrowser.search.candidates import Candidates
from symbrowser.search.model import Search
from symbrowser.search.searcher import Searcher
from symbrowser.synthesis.degradation import Degradation


class Finder(QObject):
    answered = Signal()
    """`answer` is new, or None: with a `failure`, or while pages are searched."""
    busy_changed = Signal()

    def __init__(self, jobs: Jobs, worth_keeping: Callable[[], Iterable[Search]]) -> None:
        super().__init__(jobs)
        self.answer: Answer | None = None
        self.failure = ""
        self.known: dict[object, Candidates] = {}
        """What finished searches have found with the present searcher, by their `finding`."""
        self._request: Request | None = None
        self._newest: Answer | None = None
        """It may have more pages than `answer`, while it is being ranked again."""
        self._searcher: Searcher | None = None
        self._worth_keeping = worth_keeping
        # Among cut-outs a progress bar would only flicker.
        self._quiet, self._shown = jobs.worker("find"), jobs.worker("find on pages", shown=True)
        self._ranker = jobs.worker("rank")
        self._shown.busy_changed.connect(self.busy_changed)

    @property
    def busy(self) -> bool:
        return self._quiet.busy or self._shown.busy or self._ranker.busy

    def use(self, searcher: Searcher | None) -> None:
        if searcher is not self._searcher:
            self._searcher, self.known = searcher, {}

    def ask(self, request: Request | None, *, follow: bool = False) -> None:
        """With `follow`, the request before may still be answered, so that a slider is never starved."""
        before, self._request, answer = self._request, request, self._newest
        finding = self._quiet.busy or self._shown.busy
        if request and before and request.finds_like(before) and (finding or (answer and answer.complete)):
            if answer and answer.request.finds_like(request):
                self._receive(answer)
            return
        self._ranker.cancel()
        self._newest = None
        pages = request is not None and request.searcher.holds_pages
        for worker in (self._shown, *([] if request and not pages else [self._quiet])):
            worker.cancel()
        if request:
            self._find(request, follow)
        if request is None or pages:  # cut-outs answer so soon that the old hits may stay until then
            self._show(None)

    def preview_threshold(self, threshold: float) -> None:
        if self.answer:
            self._show(replace(self.answer, review=self.answer.review.with_threshold(threshold)))

    def _find(self, request: Request, follow: bool) -> None:
        plain = request.degradation == Degradation()
        known = self.known.get(request.search.finding) if plain else None

        def work(job: Job) -> None:
            for example in request.search.examples:
                example.png  # noqa: B018 - encoded here, since saving it would do so on the GUI thread
            for answer in find_answers(request, known, job):
                job.deliver(keep if plain and answer.complete else self._receive, answer)

        def keep(answer: Answer) -> None:
            wanted = {search.finding for search in self._worth_keeping()}
            self.known = {key: found for key, found in self.known.copy().items() if key in wanted}
            self.known[request.search.finding] = answer.found
            self._receive(answer)

        worker = self._shown if request.searcher.holds_pages else self._quiet
        worker.start(work, lambda _: None, failed=self._refuse, follow=follow)

    def _receive(self, answer: Answer) -> None:
        """Show an answer, unless verdicts have been given since it was asked for."""
        request, self._newest = self._request, answer
        if request is None or not request.finds_like(answer.request):
            self._show(answer)
        elif request.ranks_like(answer.request):
            self._ranker.cancel()
            review = answer.review.with_threshold(request.search.threshold, request.search.threshold_method)
            self._show(replace(answer, request=request, review=review))
        else:
            started = time.monotonic()
            self._ranker.start(
                lambda job: answer_to(request, answer.found, answer.complete, started, job),
                self._receive,
                failed=self._refuse,
            )

    def _show(self, answer: Answer | None, failure: str = "") -> None:
        self.answer, self.failure = answer, failure
        self.answered.emit()

    def _refuse(self, error: Exception) -> None:
        self._newest = None
        self._show(None, str(error) if isinstance(error, SymbrowserError) else "The search failed.")
        if not isinstance(error, SymbrowserError):
            self._quiet.failed.emit(error)
