"""From the reviews of a legend's entries to a table of symbols by page, with one name for each place."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.progress import SILENT, Progress
from symbrowser.core.tally import Tally
from symbrowser.spotting.found import Found, one_per_place
from symbrowser.spotting.index import PageIndex
from symbrowser.spotting.review import Review, Spot
from symbrowser.spotting.searches import Search

_SIZE_BONUS = 0.06
"""For each doubling of area: a valve with a stem also holds a perfect plain valve."""


@dataclass(frozen=True)
class Mark:
    """A hit as it is counted and exported."""

    name: str
    spot: Spot
    status: str
    counted: bool = True


@dataclass(frozen=True)
class Counts:
    names: list[str]
    pages: list[str]
    table: Array
    """(names, pages)."""
    marks: list[Mark]
    warnings: list[str]

    @property
    def header(self) -> list[str]:
        return ["name", "total", *self.pages]

    def rows(self) -> list[list[object]]:
        return [[name, sum(row), *row] for name, row in zip(self.names, self.table.tolist(), strict=True)]


def marks_of(review: Review, name: str, spots: Sequence[Spot]) -> list[Mark]:
    return [Mark(name, spot, review.status(spot), review.counts(spot)) for spot in spots]


def count_legend(
    index: PageIndex,
    legend: Sequence[Search],
    progress: Progress = SILENT,
    known: dict[object, Found] | None = None,
) -> Counts:
    """Search for every entry, and count. `known` keeps what is found, so that counting again is quick."""
    if not legend:
        raise UsageError("The legend is empty: give it at least one named example.")
    reviews, tally = [], Tally(progress, "Counting the legend", len(legend))
    for search in legend:
        found = None if known is None else known.get(search.finding)
        try:
            reviews.append(index.review(search, tally) if found is None else index.reviewed(search, found))
        except SymbrowserError as error:
            raise type(error)(f"{search.name}: {error}") from error
        if known is not None:
            known[search.finding] = reviews[-1].found
        tally.advance()
    return _tabulate([page.name for page in index.pages], reviews)


def _tabulate(pages: list[str], reviews: Sequence[Review]) -> Counts:
    marks = [mark for review in reviews for mark in marks_of(review, review.search.name, review.counted())]
    positions = np.array([mark.spot.position for mark in marks], int)
    boxes = np.array([mark.spot.box for mark in marks], int).reshape(-1, 4)
    claims = np.array(
        [mark.spot.score + 10 * bool(mark.spot.verdict) for mark in marks]
    )  # the user's word wins
    claims += _SIZE_BONUS * np.log2(np.maximum(boxes[:, 2:].prod(axis=1), 1))
    marks = [marks[row] for row in sorted(one_per_place(positions, boxes, claims))]

    names = list(dict.fromkeys(review.search.name for review in reviews))
    table = np.zeros((len(names), len(pages)), int)
    for mark in marks:
        table[names.index(mark.name), mark.spot.position] += 1
    warnings = [f"{review.search.name}: {review.warning}" for review in reviews if review.warning]
    return Counts(names, pages, table, marks, warnings)
