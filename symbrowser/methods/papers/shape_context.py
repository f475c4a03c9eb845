"""Whole-shape contexts with optimal assignment.

After "Shape Matching and Object Recognition Using Shape Contexts", without its thin-plate warping.
An assignment takes half a millisecond, so only a shortlist gets one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image, best_first, unit_rows
from symbrowser.core.exhibits import Correspondences, Exhibit, SharedPart
from symbrowser.core.method import Matcher, Method, Pose
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.parameters import Stage, parameter
from symbrowser.features.interest_points import LocalFeatures, shape_contexts
from symbrowser.features.log_polar import mean_distances
from symbrowser.features.standard_size import standard_symbol
from symbrowser.matching.assignment import best_assignment

_RINGS = np.geomspace(0.25, 2.5, 5)
"""In mean distances between the points."""
_SECTORS = 12
_REPRESENTATIVES = 20
_TIERS = {"Close matches": 0.15, "Fair matches": 0.3, "Poor matches": np.inf}


@dataclass(frozen=True)
class Contexts:
    turned: LocalFeatures
    """Each in the frame of its contour's normal, so that rotation does not matter."""
    upright: LocalFeatures
    """From the vertical, so that reversing the sectors mirrors left and right."""


@dataclass(frozen=True)
class ShapeContext(Method[Contexts]):
    points: int = parameter(100, "Points", "Samples along the contours.", Stage.DESCRIBE, limits=(20, 400))
    shortlist: int = parameter(
        100,
        "Shortlist",
        "How many items get the optimal assignment; the rest follow in the order of a quick estimate.",
        Stage.SEARCH,
        limits=(1, 1_000_000),
    )

    switches: ClassVar[frozenset[str]] = frozenset({"rotation", "mirror"})

    def describe(self, image: Image) -> Contexts:
        symbol = standard_symbol(image, 64, 12)
        points = symbol.contour(self.points)
        # Little enough blur that the two sides of a stroke keep their own normals.
        down, across = np.gradient(cv2.GaussianBlur(symbol.ink, (0, 0), 2.5))
        x, y = np.rint(points).astype(int).T
        rings = np.tile(_RINGS * mean_distances(points, points).mean(), (len(points), 1))
        frames = np.arctan2(down[y, x], across[y, x]), np.full(len(points), -np.pi / 2)
        return Contexts(*(shape_contexts(symbol, points, points, frame, rings, _SECTORS) for frame in frames))

    def encode(self, features: Sequence[Contexts], dictionary: Arrays) -> Codes:
        return {
            "turned": np.array([_roots(one.turned.histograms) for one in features]),
            "upright": np.array([_roots(one.upright.histograms) for one in features]),
        }

    def matcher(self, codes: Codes, dictionary: Arrays, summary: Arrays) -> Matcher[Contexts]:
        return _AssignmentMatcher(self, codes)


class _AssignmentMatcher(Matcher[Contexts]):
    def __init__(self, method: ShapeContext, codes: Codes) -> None:
        self._method, self._codes = method, codes

    def scores(self, query: Contexts, pose: Pose) -> Array:
        """Return one less the mean cost of the matched pairs."""
        views, items = _views(query, pose), self._codes["turned" if pose.rotation else "upright"]
        parts = parallel_map(lambda span: _estimates(views, items[span]), spans(len(items), 64))
        estimates = np.concatenate(list(parts))
        scores = estimates.max(axis=1).astype(float)
        shortlist = best_first(scores, self._method.shortlist)
        ours = _histograms(views)

        def similarity(item: int) -> float:
            return 1 - best_assignment(ours[estimates[item].argmax()], _histograms(items[item]))[1].mean()

        exact = np.array(list(parallel_map(similarity, shortlist)))
        scores *= 0.99 * exact.min() / max(scores[shortlist[-1]], 1e-9)
        scores[shortlist] = exact
        return scores

    def vectors(self, items: Array) -> Array:
        means = [self._codes["turned"][item].mean(axis=0, dtype=np.float32) for item in items]
        return unit_rows(np.array(means))

    def inspect(self, image: Image) -> list[Exhibit]:
        caption = "Each contour point records where all the others lie, turned to the contour's normal."
        return [self._method.describe(image).turned.exhibit(image, "Shape contexts", caption)]

    def compare(self, query: Image, hit: Image, pose: Pose) -> list[Exhibit]:
        ours, theirs = self._method.describe(query), self._method.describe(hit)
        views, item = _views(ours, pose), _views(theirs, pose)[0]
        view = _estimates(views, item[None]).argmax()
        partners, costs = best_assignment(_histograms(views[view]), _histograms(item))
        links = np.hstack([ours.turned.points, theirs.turned.points[partners]])
        tiers = np.searchsorted(list(_TIERS.values()), costs)
        parts = [
            SharedPart(name, float((1 - costs[tiers == tier]).sum() / len(costs)), links[tiers == tier])
            for tier, name in enumerate(_TIERS)
            if tier in tiers
        ]
        parts.sort(key=lambda part: -part.share)
        caption = (
            f"Each point of the {'mirrored ' if view else ''}query is paired with one of the hit's, for the "
            f"least chi-squared cost. The pairs' shares add up to {1 - costs.mean():.3f}."
        )
        return [Correspondences(title="Matched points", caption=caption, query=query, hit=hit, parts=parts)]


def _roots(histograms: Array) -> Array:
    """Square roots as bytes, (points, bins): small to keep, and their dot products compare histograms."""
    return np.rint(255 * np.sqrt(histograms)).astype(np.uint8).reshape(len(histograms), -1)


def _histograms(roots: Array) -> Array:
    return unit_rows(roots.astype(np.float32)) ** 2


def _views(contexts: Contexts, pose: Pose) -> Array:
    """Return the roots as they are and, if allowed, mirrored."""
    histograms = (contexts.turned if pose.rotation else contexts.upright).histograms
    return np.array([_roots(histograms), _roots(histograms[..., ::-1])][: 1 + pose.mirror])


def _estimates(views: Array, items: Array) -> Array:
    """Return (items, views): how well a few of the query's points match when each takes its best partner."""
    few = unit_rows(views[:, :: views.shape[1] // _REPRESENTATIVES].astype(np.float32))
    bins = items.shape[-1]
    overlaps = items.reshape(-1, bins).astype(np.float32) @ few.reshape(-1, bins).T
    return overlaps.reshape(*items.shape[:2], *few.shape[:2]).max(axis=1).mean(axis=2) / 255
