"""What a search finds, before anyone has judged it, and what every kind of search provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.exhibits import Exhibit
from symbrowser.core.progress import Progress
from symbrowser.retrieval.query import Query

SAME_PLACE = 0.6
"""Two boxes mark one place if they share this much of the smaller."""


@dataclass(frozen=True)
class Found:
    """One row for each place."""

    pages: Array
    """Positions among the index's pages."""
    boxes: Array
    """(places, 4) whole pixels: x, y, width, height."""
    scores: Array
    looks: Array
    """(places, features) unit vectors, by which places are compared with each other."""
    origins: Array
    """What the spotter needs to explain each place."""
    in_legend: Array
    """Whether each is a picture in the sheet's own legend."""

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, rows: Array) -> "Found":
        return Found(*(getattr(self, column.name)[rows] for column in fields(self)))

    @staticmethod
    def join(parts: Sequence["Found"]) -> "Found":
        return Found(
            *(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(Found))
        )


class Spotter(ABC):
    """Searches pages for one kind of thing. It never changes, so any thread may use it."""

    @abstractmethod
    def find(self, query: Query, progress: Progress) -> Iterator[Found]:
        """Yield the places found, each once, as soon as their pages are done. At least one part comes."""

    def warm_up(self, progress: Progress) -> None:  # noqa: B027 - most searches have nothing to prepare
        """Compile the kernels that indexing did not need, so that the first query does not wait."""

    def scores(self, found: Found) -> Array:
        """Return the places' scores in the light of each other."""
        return found.scores

    @abstractmethod
    def threshold(self, scores: Array) -> float:
        """Return the score from which hits are probably right, given all the scores, highest first."""

    def warning(self, query: Query) -> str | None:
        """Say why no hit for this query can be trusted without a look, if that is so."""
        return None

    @abstractmethod
    def explain(self, query: Query, page: int, origin: Array) -> list[Exhibit]:
        """Show why a place matches the query."""

    @abstractmethod
    def inspect(self, image: Image) -> list[Exhibit]:
        """Show how the search sees an example."""


def shared_areas(box: Array, boxes: Array) -> Array:
    corners = np.maximum(box[:2], boxes[:, :2]), np.minimum(box[:2] + box[2:], boxes[:, :2] + boxes[:, 2:])
    return np.maximum(corners[1] - corners[0], 0).prod(axis=1)


def overlaps(box: Sequence[int] | Array, boxes: Array) -> Array:
    """Return the intersection over union of a box with each of (boxes, 4)."""
    box = np.asarray(box)
    shared = shared_areas(box, boxes)
    return shared / np.maximum(box[2:].prod() + boxes[:, 2:].prod(axis=1) - shared, 1)


def one_per_place(pages: Array, boxes: Array, scores: Array, same: float = SAME_PLACE) -> Array:
    """Return the rows that no better row covers, the best first."""
    order = np.argsort(-scores, kind="stable")
    kept = np.zeros(len(order), bool)
    areas = boxes[:, 2:].prod(axis=1)
    for page in np.unique(pages):
        rows = order[pages[order] == page]
        while len(rows):
            best, rows = rows[0], rows[1:]
            kept[best] = True
            rows = rows[shared_areas(boxes[best], boxes[rows]) < same * np.minimum(areas[best], areas[rows])]
    return order[kept[order]]
