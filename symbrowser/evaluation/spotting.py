"""Measures page search against boxes that people have drawn.

A hit is right if it overlaps (IoU of at least a half) a box of the query's label that no better hit has
taken. The query's own box, and hits on it or on a sheet's legend, are left out.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.collection.boxes import Annotation
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.exhibits import Curves
from symbrowser.core.progress import SILENT, Progress
from symbrowser.evaluation.metrics import RECALL_LEVELS, Curve
from symbrowser.spotting.counting import Counts
from symbrowser.spotting.found import overlaps
from symbrowser.spotting.index import PageIndex
from symbrowser.spotting.review import Review, Spot
from symbrowser.spotting.searches import Search

_RIGHT_OVERLAP = 0.5


@dataclass(frozen=True)
class Judgement:
    """One search against the truth."""

    label: str
    right: list[bool | None]
    """For each hit; None for one that is left out."""
    curve: Curve
    """A box that was never found has an infinite rank."""

    def exhibit(self) -> Curves:
        caption = (
            f"The hits against the {len(self.curve.ranks)} other boxes labelled “{self.label}”: "
            f"average precision {self.curve.average_precision:.3f}."
        )
        series = {"Precision": self.curve.interpolated}
        return Curves(
            title="Accuracy",
            caption=caption,
            series=series,
            x=RECALL_LEVELS,
            x_label="Recall",
            y_label="Precision",
        )


@dataclass(frozen=True)
class SpottingEvaluation:
    map: float
    precision: float
    """Of all the hits that reach the automatic threshold, over all queries."""
    recall: float
    queries: int


def judge_review(index: PageIndex, review: Review, truth: Sequence[Annotation]) -> Judgement | None:
    """Return None if the truth has no other box of the search's label: its box's, else its name or text."""
    search = review.search
    own = _own_box(index, search, truth)
    label = (own and own.label) or search.name or search.query.text
    wanted = [box for box in truth if box.label and box.label.casefold() == label.casefold() and box != own]
    if not wanted:
        return None
    kept = [
        not spot.in_legend and not (own and own.page == spot.page and _matches([spot], [own])[0])
        for spot in review.spots
    ]
    verdicts = _matches([spot for spot, keep in zip(review.spots, kept, strict=True) if keep], wanted)
    ranks = np.append(np.flatnonzero(verdicts) + 1, [np.inf] * (len(wanted) - sum(verdicts)))
    remaining = iter(verdicts)
    return Judgement(label, [next(remaining) if keep else None for keep in kept], Curve(ranks))


def sample_queries(index: PageIndex, truth: Sequence[Annotation], count: int, seed: int = 0) -> list[Search]:
    """Box one example each of up to `count` labels, among those that occur at least three times."""
    positions = {page.name: position for position, page in enumerate(index.pages)}
    groups = defaultdict(list)
    for box in truth:
        if box.label and box.page in positions:
            groups[box.label].append(box)
    rng = np.random.default_rng(seed)
    labels = sorted(label for label, boxes in groups.items() if len(boxes) > 2)
    if not labels:
        raise SymbrowserError(
            "No label has three boxes on these pages. Add ground truth, such as a boxes.csv."
        )
    chosen = (groups[labels[at]] for at in rng.permutation(len(labels))[:count])
    examples = [boxes[rng.integers(len(boxes))] for boxes in chosen]
    return [index.boxed(positions[box.page], box.box, name=box.label or "") for box in examples]


def evaluate_spotting(
    index: PageIndex,
    truth: Sequence[Annotation],
    *,
    queries: int = 40,
    seed: int = 0,
    progress: Progress = SILENT,
) -> SpottingEvaluation:
    precisions, counted, relevant = [], [], 0
    for search in sample_queries(index, truth, queries, seed):
        review = index.review(search, progress)
        if judgement := judge_review(index, review, truth):
            precisions.append(judgement.curve.average_precision)
            pairs = zip(review.spots, judgement.right, strict=True)
            counted += [right for spot, right in pairs if right is not None and review.counts(spot)]
            relevant += len(judgement.curve.ranks)
    right = sum(counted)
    return SpottingEvaluation(
        float(np.mean(precisions)), right / max(len(counted), 1), right / relevant, len(precisions)
    )


def count_accuracy(counts: Counts, truth: Sequence[Annotation]) -> tuple[float, float]:
    """Return the precision and recall of a legend's counted places, which must also have the right name."""
    right = relevant = 0
    for name in counts.names:
        wanted = [box for box in truth if box.label == name]
        right += sum(_matches([mark.spot for mark in counts.marks if mark.name == name], wanted))
        relevant += len(wanted)
    return right / max(len(counts.marks), 1), right / max(relevant, 1)


def _own_box(index: PageIndex, search: Search, truth: Sequence[Annotation]) -> Annotation | None:
    position = index.position_of(search.source)
    if search.source is None or position is None:
        return None
    beside = [box for box in truth if box.page == index.pages[position].name]
    shares = overlaps(search.source.box, np.array([box.box for box in beside]).reshape(-1, 4))
    return beside[shares.argmax()] if shares.max(initial=0) >= _RIGHT_OVERLAP else None


def _matches(spots: Sequence[Spot], wanted: Sequence[Annotation]) -> list[bool]:
    missing = defaultdict(list)
    for box in wanted:
        missing[box.page].append(box.box)
    verdicts = []
    for spot in spots:
        boxes = missing[spot.page]
        shares = overlaps(spot.box, np.array(boxes)) if boxes else np.zeros(1)
        verdicts.append(bool(shares.max() >= _RIGHT_OVERLAP))
        if verdicts[-1]:
            del boxes[shares.argmax()]
    return verdicts
