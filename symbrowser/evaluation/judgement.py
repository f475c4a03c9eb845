"""One search against the truth: the labels of cut-outs, or the boxes that people have drawn on pages.

On a page, a hit is right if it overlaps (IoU of at least a half) a box of the query's label that no better
hit has taken. The query's own image or box, and hits on it or on a sheet's legend, are left out.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.collection.boxes import Annotation
from symbrowser.core.arrays import Array
from symbrowser.core.exhibits import Curves
from symbrowser.core.geometry import Box, same_box
from symbrowser.evaluation.metrics import RECALL_LEVELS, Curve
from symbrowser.search.review import Review


@dataclass(frozen=True)
class Judgement:
    """The arrays have an entry for each hit, by its number."""

    label: str
    right: Array
    left_out: Array
    curve: Curve
    """A box that was never found has an infinite rank."""
    found: Sequence[Annotation] = ()
    """On pages, the box of each right hit."""
    missed: Sequence[Annotation] = ()

    def exhibit(self) -> Curves:
        caption = (
            f"The hits against the {len(self.curve.ranks)} others labelled “{self.label}”: "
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

    def number_at(self, rank: int) -> int:
        """Return the number of the hit at a rank of the curve, which skips those that are left out."""
        return int(np.flatnonzero(~self.left_out)[rank - 1])


def judge_cutouts(review: Review) -> Judgement | None:
    """The label is the typed word, else that of the first example, else the search's name."""
    search, manifest = review.search, review.manifest
    positions, own = review.candidates.positions[review.order], own_position(review)
    label = search.text or (None if own is None else manifest.items[own].label)
    if label is None and search.name not in manifest.labels:
        return None
    label = label or search.name
    if search.text:
        right = np.array([(other or "").casefold() == label.casefold() for other in manifest.labels])[
            positions
        ]
    else:
        right = (manifest.labels == label)[positions]
    left_out = positions == own
    return Judgement(label, right, left_out, Curve(np.flatnonzero(right[~left_out]) + 1))


def own_position(review: Review) -> int | None:
    """Return where the first example is among the cut-outs, if it is one of them."""
    manifest = review.manifest
    for example in review.search.examples[:1]:
        sources = manifest.positions_of(example.source.page_id) if example.source else []
        positions = sources or np.flatnonzero(manifest.digests == example.digest).tolist()
        named = (position for position in positions if manifest.items[position].name == example.title)
        return next(named, positions[0] if positions else None)
    return None


def judge_pages(review: Review, truth: Sequence[Annotation], *, exact: bool = False) -> Judgement | None:
    """The label is that of the example's box, else the search's word or name. `exact` heeds case."""
    search, own = review.search, _own_box(review, truth)
    label = (own and own.label) or search.text or search.name
    fold = str if exact else str.casefold
    wanted = [box for box in truth if box.label and fold(box.label) == fold(label) and box != own]
    if not wanted:
        return None
    names = [review.manifest.items[at].name for at in review.candidates.positions[review.order].tolist()]
    boxes = review.candidates.boxes[review.order]
    left_out = review.candidates.in_legend[review.order].copy()
    for number in (number for number, name in enumerate(names) if own and name == own.page):
        left_out[number] |= own is not None and same_box(boxes[number], [own.box]) is not None
    kept = np.flatnonzero(~left_out).tolist()
    matches = match_boxes([(names[number], Box(*boxes[number])) for number in kept], wanted)
    right = np.zeros(len(review), bool)
    right[kept] = [match is not None for match in matches]
    found = list(filter(None, matches))
    ranks = np.append(np.flatnonzero(right[kept]) + 1, [np.inf] * (len(wanted) - len(found)))
    return Judgement(label, right, left_out, Curve(ranks), found, list(set(wanted) - set(found)))


def match_boxes(hits: Sequence[tuple[str, Box]], wanted: Sequence[Annotation]) -> list[Annotation | None]:
    """Give each hit (a page's name and a box) the wanted box under it, unless an earlier hit has that."""
    free = defaultdict(list)
    for annotation in wanted:
        free[annotation.page].append(annotation)
    matches = []
    for page, box in hits:
        best = same_box(box, [annotation.box for annotation in free[page]]) if free[page] else None
        matches.append(None if best is None else free[page].pop(best))
    return matches


def _own_box(review: Review, truth: Sequence[Annotation]) -> Annotation | None:
    for example in review.search.examples[:1]:
        if example.source and example.source.box:
            pages = [
                review.manifest.items[at].name for at in review.manifest.positions_of(example.source.page_id)
            ]
            page = example.title if example.title in pages else next(iter(pages), "")
            return match_boxes([(page, example.source.box)], truth)[0]
    return None
