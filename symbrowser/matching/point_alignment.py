"""Lays one set of described, oriented points over many others, and scores how well the points pair up.

A pair scores its descriptors' cosine, less penalties for the distance and the angle between its points.
Every point, on both sides, takes its best partner. A set of points is (4, points): x, y and a unit
tangent, centred and about 1 in radius. There are at most 256.
"""

from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.kernels import kernel

_TURNS = 24
"""The angles that points vote for. The affine fit finds a turn of one step by itself."""
_ROUGH_DISTANCE_COST = 0.5
_DISTANCE_COST = 1.0
_ANGLE_COST = 0.7
_STIFFNESS = 0.05
_HOPELESS = -0.2
"""A pair that scores less is no worse than a point with no partner."""

# A score and its partner's index share one integer key, whose maximum vectorises where an arg-max does not.
_LEVELS = 4096
_INDEX_BITS = 8
_INDEX_MASK = (1 << _INDEX_BITS) - 1
_NO_KEY = -(1 << 30)


@dataclass(frozen=True)
class Fit:
    """Two alignments a hit: upright, then turned. The second scores 0 if the hit does not seem turned."""

    maps: Array
    """(hits, 2, 2, 3) affine maps from the query's points to the hit's."""
    keys: Array
    """Packed; read them through the properties."""

    @property
    def partners(self) -> Array:
        """(hits, 2, 2, points): each query point's partner in the hit, then each hit point's in the query."""
        return self.keys & _INDEX_MASK

    @property
    def agreements(self) -> Array:
        """How well those pairs agree, from 0 to 1. One bad pair costs more than two that are half as bad."""
        scores = (self.keys >> _INDEX_BITS).astype(np.float32) / _LEVELS
        return 1 - np.square(np.minimum((1 - scores) / (1 - _HOPELESS), 1))

    @property
    def scores(self) -> Array:
        """(hits, 2)."""
        return self.agreements.mean(axis=(2, 3))

    @property
    def tilts(self) -> Array:
        """(hits,) how many degrees the upright alignment ended up turning, either way."""
        return np.abs(degrees_turned(self.maps[:, 0]))


def degrees_turned(maps: Array) -> Array:
    """Return the angle, clockwise on screen, of the rotation nearest to each affine map."""
    return np.degrees(np.arctan2(maps[..., 1, 0] - maps[..., 0, 1], maps[..., 0, 0] + maps[..., 1, 1]))


def align(cosines: Array, query: Array, hits: Array, rounds: int = 1) -> Fit:
    """Align the query with each of the hits, fitting the map to the pairs `rounds` times.

    `cosines` is (hits, a hit's points, the query's points).
    """
    maps = np.zeros((len(hits), 2, 2, 3), np.float32)
    keys = np.full((len(hits), 2, 2, query.shape[1]), _NO_KEY, np.int32)
    _align(cosines, query, hits, rounds, maps, keys, np.empty_like(query), np.zeros((len(hits), _TURNS)))
    return Fit(maps, keys)


@kernel
def _align(
    cosines: Array,
    query: Array,
    hits: Array,
    rounds: int,
    maps: Array,
    keys: Array,
    moved: Array,
    votes: Array,
) -> None:
    for hit in range(len(hits)):
        alike, points = cosines[hit], hits[hit]
        _pair(alike, query, points, maps[hit, 0], 0.0, 0.0, moved, keys[hit, 0])
        turn = _likeliest_turn(query, points, keys[hit, 0], votes[hit])
        for pose in range(2 if 1 < turn < _TURNS - 1 else 1):
            affine, found, angle = maps[hit, pose], keys[hit, pose], pose * turn * 2 * np.pi / _TURNS
            affine[0, 0] = affine[1, 1] = np.cos(angle)
            affine[0, 1], affine[1, 0] = -np.sin(angle), np.sin(angle)
            _pair(alike, query, points, affine, _ROUGH_DISTANCE_COST, _ANGLE_COST, moved, found)
            for _ in range(rounds):
                _refit(query, points, found, affine)
                _pair(alike, query, points, affine, _DISTANCE_COST, _ANGLE_COST, moved, found)


@kernel
def _pair(
    cosines: Array,
    query: Array,
    hit: Array,
    affine: Array,
    distance_cost: float,
    angle_cost: float,
    moved: Array,
    keys: Array,
) -> None:
    """Move the query by the map, and write every point's best partner to `keys` (2, points)."""
    per_distance, per_angle, ours = np.float32(distance_cost), np.float32(angle_cost), keys[0]
    a, b, c, d = affine[0, 0], affine[0, 1], affine[1, 0], affine[1, 1]
    for i in range(len(ours)):
        x, y, u, v = query[0, i], query[1, i], query[2, i], query[3, i]
        u, v = a * u + b * v, c * u + d * v
        scale = per_angle / np.sqrt(u * u + v * v + np.float32(1e-9))
        moved[0, i], moved[1, i] = a * x + b * y + affine[0, 2], c * x + d * y + affine[1, 2]
        moved[2, i], moved[3, i], ours[i] = u * scale, v * scale, _NO_KEY
    for j in range(len(ours)):
        x, y, u, v, best = hit[0, j], hit[1, j], hit[2, j], hit[3, j], np.int32(_NO_KEY)
        for i in range(len(ours)):
            dx, dy = moved[0, i] - x, moved[1, i] - y
            score = cosines[j, i] - per_distance * (dx * dx + dy * dy)
            score += moved[2, i] * u + moved[3, i] * v - per_angle
            key = np.int32(np.int32(max(score, np.float32(-64)) * np.float32(_LEVELS)) << _INDEX_BITS)
            best = max(best, np.int32(key | i))
            ours[i] = max(ours[i], np.int32(key | j))
        keys[1, j] = best


@kernel
def _unpacked(keys: Array, pair: int) -> tuple[int, int, float]:
    """Return a pair's point in the query, its point in the hit, and its weight."""
    side, point = pair & 1, pair >> 1
    partner, score = keys[side, point] & _INDEX_MASK, (keys[side, point] >> _INDEX_BITS) / _LEVELS
    return (partner if side else point), (point if side else partner), max(score, 0.02)


@kernel
def _likeliest_turn(query: Array, hit: Array, keys: Array, votes: Array) -> int:
    for pair in range(keys.size):
        i, j, weight = _unpacked(keys, pair)
        cos = sin = 0.0
        # Places give the steadier angle; tangents decide for points near the centre.
        for x, say in ((0, 1.0), (2, 0.3)):
            cos += say * (query[x, i] * hit[x, j] + query[x + 1, i] * hit[x + 1, j])
            sin += say * (query[x, i] * hit[x + 1, j] - query[x + 1, i] * hit[x, j])
        turn = int(np.arctan2(np.float32(sin), np.float32(cos)) * _TURNS / (2 * np.pi) + _TURNS + 0.5)
        for step in range(-2, 3):
            votes[(turn + step) % _TURNS] += weight * weight * (3 - abs(step))
    best = 0
    for turn in range(_TURNS):
        best = turn if votes[turn] > votes[best] else best
    return best


@kernel
def _refit(query: Array, hit: Array, keys: Array, affine: Array) -> None:
    """Replace the map by the pairs' weighted least squares, held a little to what it was."""
    stiffness = _STIFFNESS * keys.size
    for row in range(2):
        total = sum_x = sum_y = sum_t = xx = xy = yy = xt = yt = 0.0
        for pair in range(keys.size):
            i, j, weight = _unpacked(keys, pair)
            x, y, target = weight * query[0, i], weight * query[1, i], hit[row, j]
            total, sum_x, sum_y, sum_t = total + weight, sum_x + x, sum_y + y, sum_t + weight * target
            xx, xy, yy = xx + x * query[0, i], xy + x * query[1, i], yy + y * query[1, i]
            xt, yt = xt + x * target, yt + y * target
        xx += stiffness - sum_x * sum_x / total
        yy += stiffness - sum_y * sum_y / total
        xy -= sum_x * sum_y / total
        xt += stiffness * affine[row, 0] - sum_x * sum_t / total
        yt += stiffness * affine[row, 1] - sum_y * sum_t / total
        a, b = (xt * yy - yt * xy) / (xx * yy - xy * xy), (yt * xx - xt * xy) / (xx * yy - xy * xy)
        affine[row, 0], affine[row, 1], affine[row, 2] = a, b, (sum_t - a * sum_x - b * sum_y) / total
