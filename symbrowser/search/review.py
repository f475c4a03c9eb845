"""The hits of one search, ranked in the light of the user's verdicts, and which of them count."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from symbrowser.core.arrays import Array, best_first
from symbrowser.core.geometry import Box, in_reading_order
from symbrowser.core.item import Item
from symbrowser.indexing.manifest import Manifest
from symbrowser.search.candidates import Candidates
from symbrowser.search.model import Region, Remark, Search

_FAINT_HOPE = 0.2
"""Of the threshold."""
_DOUBTFUL = 10
"""How many hits below the threshold are worth a look: about a row or two of cards."""


class Status(StrEnum):
    AUTOMATIC = "automatic"
    ACCEPTED = "accepted"
    ADDED = "added"
    NAMED = "named"
    BELOW_THRESHOLD = "below threshold"
    IN_LEGEND = "in legend"
    REJECTED = "rejected"
    OTHER_NAME = "other name"


_COUNTED = frozenset({Status.AUTOMATIC, Status.ACCEPTED, Status.ADDED, Status.NAMED})


class Hit(NamedTuple):
    """A cut-out, or a box on a page, as a search has found it.

    Attributes:
        rank: From 1.
        item: The cut-out or the page, with its `name` and `label`.
        score: Higher is better.
        position: Where the item is among the searcher's `items`.
        digest: Stands for the item's pixels, whatever it is called.
        verdict: True if it was accepted, False if rejected, else None.
        region: What verdicts, names and notes are kept under.
        status: Why it counts, or does not.
        name: That of its search, or the one that the user gave this hit.
        note: The user's note on it.
        word: What it says, if it is right and the user has typed or named that.
    """

    rank: int
    item: Item
    score: float
    position: int
    digest: int
    verdict: bool | None
    region: Region
    status: Status
    name: str = ""
    note: str = ""
    word: str = ""

    @property
    def page(self) -> str:
        """The name of the page or cut-out."""
        return self.item.name

    @property
    def box(self) -> Box | None:
        """In the page's pixels; None for a cut-out."""
        return self.region.box

    @property
    def counted(self) -> bool:
        return self.status in _COUNTED

    @property
    def is_confirmed(self) -> bool:
        """Whether it counts on the user's word, as opposed to by its score."""
        return self.counted and self.status is not Status.AUTOMATIC


@dataclass(frozen=True, eq=False)
class Review:
    """Stays columnar, since there may be a million rows. A hit's *number* is its rank less one."""

    search: Search
    manifest: Manifest
    method_name: str
    candidates: Candidates
    """Those found, then those added by hand."""
    found: int
    """How many of them were found."""
    scores: Array
    """After feedback."""
    judged: Mapping[int, Region]
    """For the rows with a verdict, the region that it is kept under."""
    remarks: Mapping[int, tuple[Region, Remark]]
    automatic: float
    """The threshold that the program chose."""
    warning: str | None = None

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def is_automatic(self) -> bool:
        return self.search.threshold is None or self.search.threshold_method not in ("", self.method_name)

    @property
    def threshold(self) -> float:
        return self.automatic if self.is_automatic or self.search.threshold is None else self.search.threshold

    def with_threshold(self, threshold: float | None, method_name: str = "") -> "Review":
        """Return a copy that shares the ranking, so that a slider can be followed at once."""
        moved = replace(self, search=replace(self.search, threshold=threshold, threshold_method=method_name))
        vars(moved)["order"] = self.order
        return moved

    @cached_property
    def order(self) -> Array:
        """The rows, best first."""
        return self._best_rows(len(self))

    @cached_property
    def counts(self) -> Array:
        """For each row, whether it counts. The user's word decides; without one, the threshold does."""
        counts = (self.scores >= self.threshold) & ~self.candidates.in_legend
        for row in (*self.judged, *self.remarks):
            counts[row] = self._status(row, self._verdict(row)) in _COUNTED
        return counts

    def best(self, count: int) -> list[Hit]:
        return self._hits(range(count), self._best_rows(count))

    def hits(self, numbers: Iterable[int] | Array) -> list[Hit]:
        numbers = np.fromiter(numbers, int)
        return self._hits(numbers.tolist(), self.order[numbers])

    def hit(self, number: int) -> Hit:
        return self.hits([number])[0]

    def counted(self) -> list[Hit]:
        return self.hits(np.flatnonzero(self.counts[self.order]))

    def marked(self) -> Array:
        """Return the numbers of the hits that count, and of those that would but for a reason."""
        marked = self.scores >= self.threshold
        marked[[*self.judged, *self.remarks]] = True
        return np.flatnonzero(marked[self.order])

    def in_page_order(self, numbers: Array) -> Array:
        rows = self.order[numbers]
        return numbers[in_reading_order(self.candidates.positions[rows], self.candidates.boxes[rows])]

    def reportable(self) -> list[Hit]:
        """Return the marked hits, and the doubtful ones just below the threshold."""
        marked = self.marked()
        others = np.setdiff1d(np.arange(min(len(marked) + _DOUBTFUL, len(self))), marked)
        return self.hits(np.union1d(marked, others[:_DOUBTFUL]))

    @property
    def is_hopeless(self) -> bool:
        """Whether nothing counts, and nothing comes near the threshold either."""
        return not self.counts.any() and self.scores.max(initial=0) < _FAINT_HOPE * self.threshold

    def per_page(self) -> Array:
        return np.bincount(self.candidates.positions[self.counts], minlength=len(self.manifest.items))

    def number_of(self, region: Region, position: int) -> int | None:
        """Return the number of the hit at a region of the page at a position."""
        located = self.candidates.locate({region: None}, self.manifest)
        rows = [
            row
            for row, it in self.judged.items()
            if it == region and self.candidates.positions[row] == position
        ]
        row = next(chain(rows, (row for _, where, row in located if where == position)), None)
        return None if row is None else int(np.argmax(self.order == row))

    def remark_on(self, number: int) -> tuple[Region, Remark]:
        """Return what was said about a hit, with the region that it is kept under."""
        return self.remarks.get(int(self.order[number])) or (self.hit(number).region, Remark())

    def _best_rows(self, count: int) -> Array:
        """A legend's own pictures follow the hits that count."""
        standing, demoted = self.scores, self.candidates.in_legend.copy()
        demoted[list(self.judged)] = False
        if demoted.any():
            standing = np.where(
                demoted, np.minimum(standing, np.nextafter(self.automatic, -np.inf)), standing
            )
        return best_first(standing, count)

    def _verdict(self, row: int) -> bool | None:
        return self.search.verdicts[self.judged[row]] if row in self.judged else None

    def _status(self, row: int, verdict: bool | None) -> Status:
        name = self.remarks[row][1].name if row in self.remarks else ""
        if verdict is False:
            return Status.REJECTED
        if name and self.search.name and name != self.search.name:
            return Status.OTHER_NAME
        if verdict:
            return Status.ACCEPTED if row < self.found else Status.ADDED
        if name and self.search.name:
            return Status.NAMED
        if self.candidates.in_legend[row]:
            return Status.IN_LEGEND
        return Status.AUTOMATIC if self.scores[row] >= self.threshold else Status.BELOW_THRESHOLD

    def _hits(self, numbers: Iterable[int], rows: Array) -> list[Hit]:
        manifest, positions = self.manifest, self.candidates.positions[rows]
        columns = (rows, positions, self.scores[rows], self.candidates.boxes[rows])
        columns += (manifest.digests[positions], manifest.page_ids[positions])  # type: ignore[assignment]
        hits, unsaid, word = [], (None, Remark()), self.search.word
        for number, row, position, score, box, digest, page_id in zip(
            numbers, *(column.tolist() for column in columns), strict=False
        ):
            verdict, remark = self._verdict(row), self.remarks.get(row, unsaid)[1]
            hits.append(
                Hit(
                    rank=number + 1,
                    item=manifest.items[position],
                    score=score,
                    position=position,
                    digest=digest,
                    verdict=verdict,
                    region=self.judged.get(row) or Region(page_id, Box(*box) if box[2] else None),
                    status=self._status(row, verdict),
                    name=remark.name or self.search.name,
                    note=remark.note,
                    word=remark.name or word,
                )
            )
        return hits
