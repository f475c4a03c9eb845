"""Aligns coded symbols, and weighs each pose by what a query allows.

A flag `mirrored` is 0 for the symbol as it is, and 1 for its mirror image.
"""

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes
from symbrowser.core.method import Pose
from symbrowser.features.outline import mirror_points
from symbrowser.matching.neighbours import nearest_first
from symbrowser.matching.point_alignment import Fit, align
from symbrowser.methods.dense_shape.shape_codes import DESCRIPTOR_UNIT, POINT_UNITS

_TURN_COST = 0.2
_MIRROR_COST = 0.1
_LEAST_DOUBT = 0.03
"""The costs are shares of what a score lacks of 1, plus this, so that even a copy is best upright."""

_TILT_FADE = (15, 35)
"""With rotation off, a score fades between these tilts, in degrees."""

_MIRROR_HANDICAP = 0.02
_SECOND_POSE_HANDICAP = 0.2
"""In signature cosines. Most symbols are nearly symmetric, and would otherwise take two places each."""


def worth_aligning(candidates: Array, cosines: Array, total: int, count: int) -> tuple[Array, Array]:
    """Keep `count` candidates a row, as items and flags. Candidate `total + i` is item i mirrored."""
    cosines = cosines - _MIRROR_HANDICAP * (candidates >= total)
    cosines -= _SECOND_POSE_HANDICAP * is_second_pose(candidates % total, cosines)
    mirrored, items = np.divmod(nearest_first(candidates, cosines, count)[0], total)
    return items, mirrored


def is_second_pose(items: Array, scores: Array) -> Array:
    """Where a row lists an item twice, mark the place with the lower score."""
    order = np.lexsort((-scores, items))
    ordered = np.take_along_axis(items, order, 1)
    second = np.zeros(items.shape, bool)
    np.put_along_axis(second, order[:, 1:], ordered[:, 1:] == ordered[:, :-1], 1)
    return second


def fit_items(
    query: Codes, codes: Codes, items: Array, mirrored: Array, dictionary: Arrays, rounds: int = 1
) -> Fit:
    """Align the first symbol in `query` with each of the items, mirrored where flagged."""
    points, descriptors = codes["points"][items] / POINT_UNITS, codes["descriptors"][items]
    flipped = np.flatnonzero(mirrored)
    points[flipped] = mirror_points(points[flipped])
    descriptors[flipped] *= dictionary["parities"]
    ours = query["descriptors"][0].T / np.float32(DESCRIPTOR_UNIT**2)
    cosines = descriptors.reshape(-1, len(ours)).astype(np.float32) @ ours
    cosines = cosines.reshape(len(items), -1, ours.shape[1])
    return align(cosines, query["points"][0] / POINT_UNITS, points, rounds)


def allowed_scores(scores: Array, tilts: Array, mirrored: Array, pose: Pose) -> Array:
    """Charge `Fit.scores` for turning and mirroring, and zero the poses that are not allowed.

    A close match pays little. A loose one pays more, since with free poses chance finds many such.
    """
    mirrors, turns = np.asarray(mirrored, np.float32)[..., None], np.array([0, 1], np.float32)
    charged = scores - (_TURN_COST * turns + _MIRROR_COST * mirrors) * (1 + _LEAST_DOUBT - scores)
    if not pose.rotation:
        # An affine fit that starts upright can still follow a turn of 45 degrees.
        charged *= np.interp(tilts, _TILT_FADE, [1, 0.6])[..., None]
    return np.maximum(charged, 0) * (turns <= pose.rotation) * (mirrors <= pose.mirror)
