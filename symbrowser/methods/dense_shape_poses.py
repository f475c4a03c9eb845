"""Scores a pair of coded symbols upright and turned, and picks the best pose that a query allows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes
from symbrowser.core.method import Pose
from symbrowser.features.outline import mirrored
from symbrowser.matching.point_alignment import Fit, align, likeliest_turns
from symbrowser.methods.dense_shape_codes import DESCRIPTOR_UNIT, POINT_UNITS

_TURNED = 0.96
_MIRRORED = 0.98
"""What is left of the score of a hit that had to be turned, or mirrored."""
_UPRIGHT = np.radians(20)
"""The alignment finds smaller turns by itself."""


class Shapes(NamedTuple):
    points: Array
    """(symbols, 4, points)."""
    descriptors: Array
    """(symbols, points, dimensions), of length `DESCRIPTOR_UNIT`."""


def shapes_in(
    codes: Codes, items: Sequence[int] | Array, mirrors: Sequence[int] | Array, dictionary: Arrays
) -> Shapes:
    """Unpack items' codes, mirroring those for which `mirrors` is 1."""
    points, descriptors = codes["points"][items] / POINT_UNITS, codes["descriptors"][items]
    flipped = np.flatnonzero(mirrors)
    points[flipped] = mirrored(points[flipped])
    descriptors[flipped] *= dictionary["parities"]
    return Shapes(points, descriptors.astype(np.float32))


def pose_fits(query: Shapes, hits: Shapes) -> tuple[Fit, Array]:
    """Align one query with each hit upright, then with those that seem turned; return whose each fit is."""
    count, size, dimensions = hits.descriptors.shape
    ours = query.descriptors[0].T / DESCRIPTOR_UNIT**2
    cosines = (hits.descriptors.reshape(-1, dimensions) @ ours).reshape(count, size, size)
    turns = likeliest_turns(cosines, query.points[0], hits.points)
    turned = np.flatnonzero(np.cos(turns) < np.cos(_UPRIGHT))
    owners = np.concatenate([np.arange(count), turned])
    starts = np.concatenate([np.zeros(count), turns[turned]])
    return align(cosines, query.points[0], hits.points, owners, starts), owners


def pose_scores(query: Shapes, hits: Shapes) -> Array:
    """Return (hits, 2): each hit's score upright and turned, the latter 0 if it does not seem turned."""
    fit, owners = pose_fits(query, hits)
    scores = np.zeros((len(hits.points), 2), np.float32)
    scores[owners, (np.arange(len(owners)) >= len(scores)).astype(int)] = fit.scores
    return scores


def allowances(mirrors: Array, pose: Pose) -> Array:
    """Return (..., 2): the share of its score that each hit keeps, upright and turned."""
    return np.multiply.outer(np.where(mirrors, _MIRRORED * pose.mirror, 1), [1, _TURNED * pose.rotation])


def best_allowed(scores: Array, mirrors: Array, pose: Pose) -> Array:
    return np.max(scores * allowances(mirrors, pose), axis=-1).astype(np.float32)
