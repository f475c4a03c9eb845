"""Lays one set of described, oriented points over many others, and scores how well the points pair up.

A pair scores its descriptors' cosine, less penalties for the distance and the angle between its points.
Every point, on both sides, takes its best partner. Point sets are as in `features.outline`.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from symbrowser.core.arrays import Array

_TURNS = 24
_ROUGH_DISTANCE_COST = 0.5
_DISTANCE_COST = 1.0
_ANGLE_COST = 0.7
_STIFFNESS = 0.03
_SOFT = 1.0
_LEVELS = 4096
_INDEX_BITS = 8
"""A score and its partner's index share one integer, whose maximum vectorises where an arg-max does not."""


@dataclass(frozen=True)
class Fit:
    """One alignment per hit."""

    maps: Array
    """(hits, 2, 3) affine maps from the query's frame to the hit's."""
    partners: Array
    """(hits, 2, points): each query point's partner in the hit, then each hit point's in the query."""
    agreements: Array
    """(hits, 2, points): how well those pairs agree, from 0 to 1."""

    @property
    def scores(self) -> Array:
        return self.agreements.mean(axis=(1, 2))


def likeliest_turns(cosines: Array, query: Array, hits: Array) -> Array:
    """Let the most alike points vote for the angle from the query to each hit.

    `cosines` is (hits, points, points) with the query's points last, and `hits` (hits, 4, points).
    """
    partners, agreements = _pair(
        cosines, query, hits, np.arange(len(hits)), _rotations(np.zeros(len(hits))), 0, 0
    )
    ours, theirs = _paired(query, hits, partners)
    products = ours * theirs
    crossed = ours[:, ::2] * theirs[:, 1::2] - ours[:, 1::2] * theirs[:, ::2]
    # Places give the steadier angle; tangents decide for points near the centre.
    angles = np.arctan2(
        crossed[:, 0] + 0.3 * crossed[:, 1],
        products[:, 0] + products[:, 1] + 0.3 * (products[:, 2] + products[:, 3]),
    )
    bins = (
        np.rint(angles * (_TURNS / (2 * np.pi))).astype(int) % _TURNS + _TURNS * np.arange(len(hits))[:, None]
    )
    votes = np.bincount(bins.ravel(), np.maximum(agreements, 0).ravel() ** 2, len(hits) * _TURNS).reshape(
        -1, _TURNS
    )
    turns = np.arange(_TURNS) * 2 * np.pi / _TURNS
    return turns[np.argmax(votes @ np.exp(12 * np.cos(turns[:, None] - turns)), axis=1)]


def align(cosines: Array, query: Array, hits: Array, owners: Array, turns: Array) -> Fit:
    """Start from the turns, fit an affine map to the pairs found there, and pair the points again."""
    start = _rotations(turns)
    partners, agreements = _pair(cosines, query, hits, owners, start, _ROUGH_DISTANCE_COST, _ANGLE_COST)
    ours, theirs = _paired(query[:3], hits[owners, :2], partners)
    ours[:, 2] = 1
    weighted = ours * np.maximum(agreements.reshape(len(owners), 1, -1), 0.02)
    stiffness = _STIFFNESS * ours.shape[2] * np.diag([1, 1, 0.01])
    gram = weighted @ ours.mT + stiffness
    maps = np.linalg.solve(gram, weighted @ theirs.mT + stiffness @ start.mT).mT
    partners, a = _pair(cosines, query, hits, owners, maps, _DISTANCE_COST, _ANGLE_COST)
    a = np.maximum(a, -0.2)
    return Fit(
        maps, partners, (np.exp(_SOFT * 0.2) - np.exp(-_SOFT * a)) / (np.exp(_SOFT * 0.2) - np.exp(-_SOFT))
    )


def _rotations(turns: Array) -> Array:
    cos, sin, zero = np.cos(turns), np.sin(turns), np.zeros(len(turns))
    return np.stack([cos, -sin, zero, sin, cos, zero], axis=1).reshape(-1, 2, 3)


def _paired(query: Array, hits: Array, partners: Array) -> tuple[Array, Array]:
    """Return both ends of every pair, each as (hits, rows, 2 * points)."""
    count, rows, points = hits.shape
    ours = np.concatenate(
        [np.broadcast_to(query, (count, *query.shape)), query.take(partners[:, 1], axis=1).swapaxes(0, 1)],
        axis=2,
    )
    chosen = hits.take(partners[:, :1] + points * np.arange(count * rows).reshape(count, rows, 1))
    return ours, np.concatenate([chosen, hits], axis=2)


def _pair(
    cosines: Array,
    query: Array,
    hits: Array,
    owners: Array,
    maps: Array,
    distance_cost: float,
    angle_cost: float,
) -> tuple[Array, Array]:
    keys = np.full((len(owners), 2, query.shape[1]), np.iinfo(np.int32).min, np.int32)
    maps = np.ascontiguousarray(maps, np.float32)
    _best_partners(
        cosines,
        query,
        hits,
        owners,
        maps,
        np.float32(distance_cost),
        np.float32(angle_cost),
        np.empty_like(query),
        keys,
    )
    return keys & (1 << _INDEX_BITS) - 1, (keys >> _INDEX_BITS).astype(np.float32) / _LEVELS


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _best_partners(
    cosines: Array,
    query: Array,
    hits: Array,
    owners: Array,
    maps: Array,
    distance_cost: float,
    angle_cost: float,
    moved: Array,
    keys: Array,
) -> None:
    points = query.shape[1]
    for fit in range(len(owners)):
        hit, m, ours = owners[fit], maps[fit], keys[fit, 0]
        for i in range(points):
            moved[0, i] = m[0, 0] * query[0, i] + m[0, 1] * query[1, i] + m[0, 2]
            moved[1, i] = m[1, 0] * query[0, i] + m[1, 1] * query[1, i] + m[1, 2]
            u, v = (
                m[0, 0] * query[2, i] + m[0, 1] * query[3, i],
                m[1, 0] * query[2, i] + m[1, 1] * query[3, i],
            )
            scale = angle_cost / np.sqrt(u * u + v * v + np.float32(1e-9))
            moved[2, i], moved[3, i] = u * scale, v * scale
        for j in range(points):
            x, y, u, v = hits[hit, 0, j], hits[hit, 1, j], hits[hit, 2, j], hits[hit, 3, j]
            best = keys[fit, 1, j]
            for i in range(points):
                dx, dy = moved[0, i] - x, moved[1, i] - y
                score = cosines[hit, j, i] - distance_cost * (dx * dx + dy * dy)
                score += moved[2, i] * u + moved[3, i] * v - angle_cost
                key = np.int32(np.int32(max(score, np.float32(-64)) * np.float32(_LEVELS)) << _INDEX_BITS)
                best = max(best, np.int32(key | i))
                ours[i] = max(ours[i], np.int32(key | j))
            keys[fit, 1, j] = best
