"""The hits of one search, ranked in the light of the user's verdicts, and which of them count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.geometry import Box
from symbrowser.retrieval.feedback import combined_scores
from symbrowser.retrieval.survey import Survey
from symbrowser.spotting.found import Found, overlaps
from symbrowser.spotting.searches import Place, Search

_SAME_BOX = 0.5
_PUSH = 2.0


@dataclass(frozen=True, slots=True)
class Spot:
    """A hit on a page."""

    rank: int
    page: str
    box: Box
    score: float
    position: int
    """Of its page, in `PageIndex.pages`."""
    place: Place
    """The key of its verdict."""
    verdict: bool | None
    row: int | None
    """Where it is in `Review.found`; None for a hit added by hand."""
    in_legend: bool = False
    """Whether it is the legend's own picture of the symbol."""


@dataclass(frozen=True)
class Review:
    search: Search
    found: Found
    spots: list[Spot]
    """The best first."""
    automatic: float
    """The threshold that the program chose."""
    warning: str | None = None

    @property
    def threshold(self) -> float:
        return self.automatic if self.search.threshold is None else self.search.threshold

    def with_threshold(self, threshold: float | None) -> "Review":
        return replace(self, search=replace(self.search, threshold=threshold))

    def counts(self, spot: Spot) -> bool:
        """A verdict always decides; without one, the threshold does."""
        if spot.verdict is not None:
            return spot.verdict
        return spot.score >= self.threshold and not spot.in_legend

    def counted(self) -> list[Spot]:
        return [spot for spot in self.spots if self.counts(spot)]

    def marked(self) -> list[Spot]:
        """Return the hits that get a box: those that count, and those that would but for a reason."""
        return [spot for spot in self.spots if spot.verdict is not None or spot.score >= self.threshold]

    def spot_at(self, page: int, box: Box) -> Spot | None:
        row = _row_at(self.found, page, box)
        return None if row is None else next(spot for spot in self.spots if spot.row == row)

    def per_page(self, pages: int) -> list[int]:
        return np.bincount([spot.position for spot in self.counted()], minlength=pages).tolist()

    def status(self, spot: Spot) -> str:
        if spot.row is None:
            return "added"
        if spot.verdict is not None:
            return "accepted" if spot.verdict else "rejected"
        if spot.in_legend:
            return "in legend"
        return "automatic" if self.counts(spot) else "below threshold"


def rank_spots(survey: Survey, search: Search, found: Found, automatic: float) -> list[Spot]:
    """List the hits added by hand, then those found. A legend's own pictures follow the hits that count."""
    digests = survey.digests[found.pages]
    judged: dict[int, Place] = {}
    added: list[tuple[int, Place]] = []
    for place, accepted in search.verdicts.items():
        for page in np.flatnonzero(survey.digests == place.page).tolist():
            row = _row_at(found, page, place.box)
            if row is not None:
                judged[row] = place
            elif accepted:
                added.append((page, place))

    scores = _with_feedback(found, {row: search.verdicts[place] for row, place in judged.items()})

    top = float(scores.max(initial=1.0))
    spots = [
        Spot(rank, survey.items[page].name, place.box, top, page, place, True, None)
        for rank, (page, place) in enumerate(added, 1)
    ]
    standing = np.where(found.in_legend, np.minimum(scores, np.nextafter(automatic, -np.inf)), scores)
    for row in np.lexsort((digests, -standing)).tolist():
        page, box = int(found.pages[row]), Box(*found.boxes[row].tolist())
        place = judged.get(row) or Place(int(digests[row]), box)
        name, verdict = survey.items[page].name, search.verdicts.get(place)
        spots.append(
            Spot(
                len(spots) + 1,
                name,
                box,
                float(scores[row]),
                page,
                place,
                verdict,
                row,
                bool(found.in_legend[row]),
            )
        )
    return spots


def _row_at(found: Found, page: int, box: Box) -> int | None:
    """Verdicts are matched by overlap, since another pose or version may move a box a little."""
    rows = np.flatnonzero(found.pages == page)
    shares = overlaps(box, found.boxes[rows])
    return int(rows[shares.argmax()]) if shares.max(initial=0) >= _SAME_BOX else None


def _with_feedback(found: Found, verdicts: dict[int, bool]) -> Array:
    """Push down the hits that look more like a rejected hit than like the best or an accepted one."""
    scores = found.scores.astype(float)
    rejected = [row for row, accepted in verdicts.items() if not accepted]
    if not rejected or len(rejected) == len(found):
        return scores
    looks = found.looks.astype(np.float32)

    def likeness(rows: Sequence[int]) -> list[Array]:
        return list(looks[rows] @ looks.T)

    best = next(row for row in np.argsort(-scores, kind="stable").tolist() if verdicts.get(row, True))
    wanted = likeness([best, *(row for row, accepted in verdicts.items() if accepted)])
    penalties = combined_scores(wanted, []) - combined_scores(wanted, likeness(rejected))
    penalties[list(verdicts)] = 0  # what has been judged stays where the user left it
    return scores - _PUSH * penalties
