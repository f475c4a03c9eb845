"""What a search finds, before anyone has judged it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from symbrowser.core.arrays import Array, Arrays
from symbrowser.core.geometry import Box, same_box, shared_areas
from symbrowser.indexing.manifest import Manifest
from symbrowser.search.model import Region

_COLUMNS = ("positions", "boxes", "scores", "in_legend", "is_example")
_SAME_PLACE = 0.6
"""Two boxes mark one place if they share this much of the smaller."""


@dataclass(frozen=True)
class Candidates:
    """One row for each region. Of two with equal scores, the earlier ranks first."""

    positions: Array
    """Of their pages, in the manifest."""
    boxes: Array
    """(rows, 4) whole pixels: x, y, width, height. All zero for the whole of a cut-out."""
    scores: Array
    in_legend: Array
    """Whether each is a picture in the sheet's own legend."""
    is_example: Array
    """Whether each is an exact copy of one of the query's examples."""
    details: Arrays = field(default_factory=dict)
    """The searcher's own columns, with which it compares and explains candidates."""

    @classmethod
    def of(cls, positions: Array, boxes: Array, scores: Array, **details: Array) -> "Candidates":
        nowhere = np.zeros(len(scores), bool)
        return cls(positions, boxes, scores, nowhere, nowhere, details)

    @classmethod
    def join(cls, parts: Sequence["Candidates"]) -> "Candidates":
        if len(parts) == 1:
            return parts[0]
        columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS}
        details = {name: np.concatenate([part.details[name] for part in parts]) for name in parts[0].details}
        return cls(**columns, details=details)

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, rows: Array) -> "Candidates":
        details = {name: column[rows] for name, column in self.details.items()}
        return Candidates(**{name: getattr(self, name)[rows] for name in _COLUMNS}, details=details)

    def locate(
        self, regions: Mapping[Region, object], manifest: Manifest, *, loosely: bool = False
    ) -> list[tuple[Region, int, int | None]]:
        """Return the regions that are in the collection, each with its page's position and its row, if any.

        Boxes are matched by overlap, since another pose or version may move one a little. With `loosely`, a
        box that the user has made much longer or shorter still stands for the best candidate in its place.
        """
        whole = bool(len(self)) and not self.boxes[0].any()
        wanted = [region for region in regions if (region.box is None) == whole]
        order = np.argsort(self.positions, kind="stable") if wanted else self.positions[:0]
        ordered, located = self.positions[order], []
        for region in wanted:
            for position in manifest.positions_of(region.page_id):
                rows = order[ordered.searchsorted(position) : ordered.searchsorted(position, "right")]
                best = 0 if region.box is None else same_box(region.box, self.boxes[rows])
                if best is None and loosely and region.box and regions[region]:
                    best = self._best_within(region.box, rows)
                located.append((region, position, None if best is None else int(rows[best])))
        return located

    def _best_within(self, box: Box, rows: Array) -> int | None:
        smaller = np.minimum(box.width * box.height, self.boxes[rows, 2:].prod(axis=1))
        shares = shared_areas(np.array(box), self.boxes[rows]) >= _SAME_PLACE * smaller
        return int(np.where(shares, self.scores[rows], -np.inf).argmax()) if shares.any() else None


def holders(positions: Array, boxes: Array, order: Array, same: float = _SAME_PLACE) -> Array:
    """Give each place to the first row in `order` that claims it; return who holds each row's place."""
    holder, areas = np.arange(len(order)), boxes[:, 2:].prod(axis=1)
    by_page = order[np.argsort(positions[order], kind="stable")]
    for rows in np.split(by_page, np.flatnonzero(np.diff(positions[by_page])) + 1):
        while len(rows) > 1:
            best, rows = rows[0], rows[1:]
            covered = shared_areas(boxes[best], boxes[rows]) >= same * np.minimum(areas[best], areas[rows])
            holder[rows[covered]] = best
            rows = rows[~covered]
    return holder


def one_per_place(positions: Array, boxes: Array, scores: Array, same: float = _SAME_PLACE) -> Array:
    """Return the rows that no better row covers, the best first."""
    order = np.argsort(-scores, kind="stable")
    return order[holders(positions, boxes, order, same)[order] == order]
