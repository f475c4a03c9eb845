"""A search as it is put to a searcher, and all that the Search view shows in reply. Made on a worker."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from symbrowser.collection.boxes import Annotation
from symbrowser.core.arrays import Array, Image
from symbrowser.core.progress import Progress
from symbrowser.evaluation.judgement import Judgement, judge_cutouts, judge_pages, own_position
from symbrowser.export.hits import Results
from symbrowser.search.candidates import Candidates
from symbrowser.search.counting import questions_of
from symbrowser.search.model import Region, Remark, Search, query_image
from symbrowser.search.review import Review
from symbrowser.search.searcher import Searcher
from symbrowser.search.voting import Guess, likeliest_class
from symbrowser.synthesis.degradation import Degradation, degrade

_SECONDS_BETWEEN_UPDATES = 0.3
_VOTING_DEPTH = 200


@dataclass(frozen=True, eq=False)
class Request:
    searcher: Searcher
    search: Search
    degradation: Degradation
    remarks: Mapping[Region, Remark]
    names: Mapping[int, str]
    truth: Sequence[Annotation]

    def finds_like(self, other: "Request") -> bool:
        """Whether the two have the same candidates."""
        return all(a == b for a, b in zip(self._finding, other._finding, strict=True))

    def ranks_like(self, other: "Request") -> bool:
        """Whether the two can differ only in the threshold."""
        return self.finds_like(other) and self._teaching == other._teaching

    @property
    def _finding(self) -> tuple[object, ...]:
        return self.searcher, self.search.finding, self.degradation

    @property
    def _teaching(self) -> tuple[object, ...]:
        return self.search.id, self.search.verdicts, self.search.name, self.remarks, self.names

    @cached_property
    def degraded(self) -> Search:
        """The search after the sliders. The noise is always the same, so one slider changes one thing."""
        examples = self.search.examples
        if self.degradation != Degradation():
            examples = tuple(
                replace(it, image=degrade(it.image, self.degradation, np.random.default_rng(0)))
                for it in examples
            )
        for example in examples:
            query_image(example.image)  # erasing or noise may have left no ink
        return replace(self.search, examples=examples)


@dataclass(frozen=True, eq=False)
class Answer:
    request: Request
    found: Candidates
    complete: bool
    """Whether it covers every page."""
    review: Review
    pictures: list[Image]
    """What was searched with: the examples after the sliders, or a typed word's renderings."""
    own: int | None
    """The query's own position, if it is one of the cut-outs."""
    judgement: Judgement | None
    guess: Guess | None
    seconds: float

    def listed(self, top: int) -> Array:
        """Return the numbers of the hits to list: the best, and all that count or were judged."""
        return np.union1d(np.arange(min(top, len(self.review))), self.review.marked())

    def is_right(self, number: int) -> bool | None:
        judgement = self.judgement
        if judgement is None or (self.request.searcher.holds_pages and judgement.left_out[number]):
            return None
        unlabelled = not self.request.searcher.holds_pages and self.review.hit(number).item.label is None
        return None if unlabelled else bool(judgement.right[number])

    def results(self, top: int) -> Results:
        """Return what to export: the list of cut-outs or, on pages, what is boxed and what is doubtful."""
        review, searcher = self.review, self.request.searcher
        hits = review.reportable() if searcher.holds_pages else review.hits(self.listed(top))
        name = review.search.title
        hits = [hit._replace(name=hit.name or name) for hit in hits]
        right = {hit.rank: self.is_right(hit.rank - 1) for hit in hits[:_VOTING_DEPTH]}
        return Results(searcher, hits, questions_of([(review, hits)]), self.pictures[0], right, [name])


def find_answers(request: Request, known: Candidates | None, progress: Progress) -> Iterator[Answer]:
    """Yield answers for the pages searched so far, now and then, and last the whole."""
    started = shown_at = time.monotonic()
    parts = []
    for part in request.searcher.find(request.degraded.query, progress) if known is None else [known]:
        parts.append(part)
        if time.monotonic() - shown_at > _SECONDS_BETWEEN_UPDATES and len(parts) > 1:
            yield answer_to(request, Candidates.join(parts), False, started, progress)
            shown_at = time.monotonic()
    yield answer_to(request, Candidates.join(parts), True, started, progress)


def answer_to(
    request: Request, found: Candidates, complete: bool, started: float, progress: Progress
) -> Answer:
    searcher = request.searcher
    review = searcher.reviewed(request.degraded, found, request.remarks, progress)
    nearest = review.candidates.positions[review.order[:_VOTING_DEPTH]].tolist()
    seconds = time.monotonic() - started
    own, guess = None, None
    if searcher.holds_pages:
        judgement = judge_pages(review, request.truth)
    else:
        judgement, own, page_ids = judge_cutouts(review), own_position(review), searcher.manifest.page_ids
        guess = likeliest_class(
            request.names.get(int(page_ids[at])) or searcher.items[at].label for at in nearest if at != own
        )
    pictures = searcher.pictures(request.degraded.query)
    return Answer(request, found, complete, review, pictures, own, judgement, guess, seconds)
