"""The first stage of symbol search: where on a page could the symbol be, and in what pose?

The page becomes coarse maps of edge orientation. The query becomes a few dozen probes into those maps,
so that its normalised correlation with one place in one pose is a few dozen additions of bytes. That is
cheap enough to try every place, angle and size.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numba
import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.kernels import exact_kernel, kernel
from symbrowser.core.method import Pose, Sizes
from symbrowser.core.parallel import spans
from symbrowser.features.page_edges import Edges, octave_for
from symbrowser.search.symbols.template import OUTLINE_CELLS, Template, rotation, spread_out

SCALES = 2.0 ** (np.arange(-5, 6) / 3)
HALF_A_SCALE = 2 ** (1 / 6)
SHORTEST = 12
"""Pixels. Nothing shorter is looked for, unless the query itself is."""

_CELLS = 10  # to a symbol's size
_FINEST_CELL = 2.0
_BINS = 6
_ENERGY = _BINS
_VARIETY = _BINS + 1  # the energy outside the strongest orientation, of which a bare line has none
_PROBES = 48
_AREA_PROBES = 16
_LANES = 64  # places tried at once, by vector instructions
_BAND_CELLS = 2_000_000
_LEAST_SCORE = 0.5
_SAME_POSE = 0.93
_BATCH = 8
_RIVAL_POSES = 3
_RIVAL_SHARE = 0.93


@dataclass(frozen=True)
class Probes:
    """The template at one scale, in every pose."""

    cell: float
    """Page pixels to a cell of the maps."""
    size: float
    """The symbol's size in page pixels."""
    poses: Array
    """(poses, 2, 2) from the template's frame to page pixels."""
    offsets: Array
    """(poses, probes, 3) as plane, row and column. The last `_AREA_PROBES` read the plane of energy."""
    distinct: Array
    """The poses that differ from each other at this scale."""
    response: float
    """The correlation of the template with itself."""
    energy: float
    variety: float
    """Both summed over the template's own maps."""

    @property
    def reach(self) -> int:
        return int(np.abs(self.offsets[..., 1:]).max()) + 1


def make_probes(template: Template, pose: Pose, sizes: Sizes) -> list[Probes]:
    x, y, across, down = template.points
    doubled = 2 * np.arctan2(down, across)  # both sides of a stroke are one feature at this scale
    marks = np.column_stack([x, y, 0.1 * np.cos(doubled), 0.1 * np.sin(doubled)])
    strokes = template.points.T[_representatives(marks, _PROBES)]
    inside = np.argwhere(template.outside <= 0.5 / _CELLS)[:, ::-1]
    inside = (inside - np.array(template.outside.shape[::-1]) // 2) / OUTLINE_CELLS
    area = inside[_representatives(inside, _AREA_PROBES)]
    wanted = SCALES[(sizes.smallest <= SCALES * HALF_A_SCALE) & (sizes.largest >= SCALES / HALF_A_SCALE)]
    scales = [scale for scale in wanted if scale == 1 or scale * template.length >= SHORTEST]
    return [_probes_at(template, strokes, area, scale * template.size, pose) for scale in scales]


@dataclass(frozen=True)
class Band:
    """Some rows of a page's maps at one cell size: a task short enough to wait for when cancelling."""

    probes: list[Probes]
    rows: slice
    columns: int

    @property
    def octave(self) -> int:
        return octave_for(1.5 * _CELLS * self.probes[0].cell)


def bands_of(width: int, height: int, probes: Sequence[Probes]) -> Iterator[Band]:
    for cell in dict.fromkeys(each.cell for each in probes):
        sharing = [each for each in probes if each.cell == cell and each.size < 1.5 * max(width, height)]
        if sharing:
            columns = (int(width / cell) // _LANES + 1) * _LANES
            rows = max(_BAND_CELLS // columns, 4 * max(each.reach for each in sharing))
            yield from (Band(sharing, span, columns) for span in spans(int(height / cell) + 1, rows))


def sweep(band: Band, edges: Edges) -> Iterator[tuple[Probes, Iterator[list[Array]]]]:
    """Yield each scale with its candidates: batches of places, each as a few rival frames.

    The likeliest come first, and the caller takes as many batches as are worth the time.
    """
    cell, halo = band.probes[0].cell, max(each.reach for each in band.probes) + 2
    origin = np.array([-halo, band.rows.start - halo]) * cell
    shape = (band.rows.stop - band.rows.start + 2 * halo, band.columns + 2 * halo)
    limits = (origin[1] + np.array([0, shape[0] * cell])) / edges.step
    first, last = edges.rows[np.clip(limits.astype(int), 0, len(edges.rows) - 1)]
    maps = _maps(edges.points[first:last], edges.step, origin, cell, shape)
    for probes in band.probes:
        yield probes, _candidates(maps, halo, origin, probes)


def _representatives(rows: Array, count: int) -> Array:
    """Return `count` rows that each stand for an equal region: the medoids of a few k-means steps."""
    centres = rows[np.resize(spread_out(rows, count), count)]
    for _ in range(4):
        gaps = ((rows[:, None] - centres) ** 2).sum(axis=2)
        members = gaps.argmin(axis=1) == np.arange(count)[:, None]
        sizes = members.sum(axis=1, keepdims=True)
        centres = np.where(sizes > 0, members @ rows / np.maximum(sizes, 1), centres)
    return gaps.argmin(axis=0)


def _probes_at(template: Template, strokes: Array, area: Array, size: float, pose: Pose) -> Probes:
    cell = max(2 ** (np.round(2 * np.log2(size / _CELLS)) / 2), _FINEST_CELL)  # scales share their maps
    radius = np.linalg.norm(template.hull, axis=1).max() * size / cell
    turns = 4 * int(np.clip(np.ceil(0.8 * radius), 2, 10)) if pose.rotation else 1
    flips = [np.diag([side, 1]) @ rotation(template.angle) for side in ((1, -1) if pose.mirror else (1,))]
    poses = np.array([rotation(2 * np.pi * turn / turns) @ flip for flip in flips for turn in range(turns)])

    normals = poses @ strokes[:, 2:].T
    planes = np.rint(np.arctan2(normals[:, 1], normals[:, 0]) * _BINS / np.pi) % _BINS
    planes = np.pad(planes, ((0, 0), (0, len(area))), constant_values=_ENERGY)
    places = np.rint(poses @ np.vstack([strokes[:, :2], area]).T * size / cell)
    offsets = np.stack([planes, places[:, 1], places[:, 0]], axis=2).astype(np.int64)

    # What each pose's probes make of the template itself, drawn in each pose, in a row of tiles.
    reach = int(radius) + 3
    side = 2 * reach + 1
    places, normals = poses @ template.points[:2] * size, poses @ template.points[2:]
    places[:, 0] += side * cell * np.arange(len(poses))[:, None]
    drawn = np.stack([places[:, 0], places[:, 1], np.arctan2(normals[:, 1], normals[:, 0])], axis=2)
    drawn = drawn.reshape(-1, 3).astype(np.float32)
    maps = _maps(drawn, template.density * size, np.full(2, -reach * cell), cell, (side, side * len(poses)))
    centres = reach * maps.shape[2] + reach + side * np.arange(len(poses))
    responses = _pose_scores(maps.ravel(), _flattened(offsets, maps), centres)
    response = max(float(responses.diagonal().mean()), 1.0)

    distinct: list[int] = []  # a symmetric symbol needs only some of its poses
    for index, row in enumerate(responses):
        if row[distinct].max(initial=0) <= _SAME_POSE * row[index]:
            distinct.append(index)
    energy, variety = maps[_ENERGY:].reshape(2, side, len(poses), side).sum(axis=(1, 3)).min(axis=1).tolist()
    return Probes(cell, size, poses * size, offsets, np.array(distinct or [0]), response, energy, variety)


def _flattened(offsets: Array, maps: Array) -> Array:
    return offsets @ np.array(maps.strides)


def _maps(points: Array, length: float, origin: Array, cell: float, shape: tuple[int, int]) -> Array:
    """Return planes of bytes: the root of edge length in each orientation, then energy and variety."""
    maps = np.empty((_VARIETY + 1, *shape), np.uint8)
    sums = np.zeros((_BINS, *shape), np.uint16)
    _splat(np.array(points), length / cell, origin[0], origin[1], float(cell), sums, maps)
    cv2.blur(maps[_ENERGY], (3, 3), dst=maps[_ENERGY])
    return maps


def _candidates(maps: Array, halo: int, origin: Array, probes: Probes) -> Iterator[list[Array]]:
    window = (2 * probes.reach - 1,) * 2
    energy, variety = (cv2.boxFilter(plane, cv2.CV_32F, window, normalize=False) for plane in maps[_ENERGY:])
    worthwhile = (energy > 0.5 * probes.energy) & (variety >= 0.4 * probes.variety)
    offsets = _flattened(probes.offsets, maps)
    scores = _correlate(maps.ravel(), offsets[probes.distinct], worthwhile, halo)
    crests = cv2.dilate(scores, np.ones((5, 5), np.uint8))
    ranked = np.flatnonzero((scores >= crests) & (scores > (_LEAST_SCORE * probes.response) ** 2))
    ranked = ranked[np.argsort(-scores.ravel()[ranked], kind="stable")]
    for batch in spans(len(ranked), _BATCH):
        # So coarse a view cannot tell a nearly symmetric symbol from its reverse, so close rivals go on too.
        by_pose = _pose_scores(maps.ravel(), offsets, ranked[batch])
        rivals = np.argsort(-by_pose, axis=1, kind="stable")[:, :_RIVAL_POSES]
        by_pose = np.take_along_axis(by_pose, rivals, axis=1)
        centres = np.column_stack(np.divmod(ranked[batch], maps.shape[2])[::-1]) * probes.cell + origin
        frames = np.empty((*rivals.shape, 2, 3))
        frames[..., :2], frames[..., 2] = probes.poses[rivals], centres[:, None]
        yield [
            each[close] for each, close in zip(frames, by_pose >= _RIVAL_SHARE * by_pose[:, :1], strict=True)
        ]


@kernel
def _splat(
    points: Array, weight: float, left: float, top: float, cell: float, sums: Array, maps: Array
) -> None:
    _, height, width = sums.shape
    for index in range(len(points)):
        x, y = (points[index, 0] - left) / cell, (points[index, 1] - top) / cell
        column, row = int(x + 0.5), int(y + 0.5)
        if not (1 <= column < width - 1 and 1 <= row < height - 1):
            continue
        x, y = x - column, y - row
        turn = points[index, 2] * (_BINS / np.pi) + 2 * _BINS
        low, share = int(turn) % _BINS, turn - int(turn)
        high = (low + 1) % _BINS
        along_x = (0.5 * (0.5 - x) ** 2, 0.75 - x * x, 0.5 * (0.5 + x) ** 2)  # a quadratic B-spline
        along_y = (0.5 * (0.5 - y) ** 2, 0.75 - y * y, 0.5 * (0.5 + y) ** 2)
        for down in range(3):
            for across in range(3):
                amount = 4096 * weight * along_y[down] * along_x[across]
                sums[low, row + down - 1, column + across - 1] += int(amount * (1 - share))
                sums[high, row + down - 1, column + across - 1] += int(amount * share)
    energy, strongest = np.empty(width, np.float32), np.empty(width, np.float32)
    for row in range(height):
        for column in range(width):
            energy[column] = strongest[column] = 0
        for plane in range(_BINS):
            source, target = sums[plane, row], maps[plane, row]
            for column in range(width):
                # Two close strokes count for little more than one.
                value = np.float32(min(source[column], 6000))
                target[column] = np.int32(np.sqrt(value) * np.float32(3))
                energy[column] += value
                strongest[column] = max(strongest[column], value)
        target, variety = maps[_ENERGY, row], maps[_VARIETY, row]
        for column in range(width):
            target[column] = min(np.int32(energy[column] * np.float32(1 / 64)), 255)
            variety[column] = min(np.int32((energy[column] - strongest[column]) * np.float32(1 / 64)), 255)


@kernel
def _correlate(maps: Array, offsets: Array, worthwhile: Array, halo: int) -> Array:
    """Return the square of each place's correlation in its best pose."""
    height, width = worthwhile.shape
    scores = np.zeros((height, width), np.float32)
    sums = np.empty((2, _LANES), np.uint16)
    strokes, energy = sums[0], sums[1]
    for row in range(halo, height - halo):
        column = halo
        while column < width - halo:
            if not worthwhile[row, column]:
                column += 1
                continue
            column = min(column, width - halo - _LANES)
            start = row * width + column
            best = scores[row, column : column + _LANES]
            for pose in range(len(offsets)):
                _add_probes(maps, offsets, pose, 0, _PROBES, start, strokes)
                _add_probes(maps, offsets, pose, _PROBES, _PROBES + _AREA_PROBES, start, energy)
                for lane in range(_LANES):
                    total = np.float32(strokes[lane])
                    score = total * total / (np.float32(energy[lane]) + np.float32(_AREA_PROBES))
                    best[lane] = max(best[lane], score)
            column += _LANES
    return scores


@numba.njit(inline="always")
def _add_probes(
    maps: Array, offsets: Array, pose: int, first: int, last: int, start: int, sums: Array
) -> None:
    for lane in range(_LANES):
        sums[lane] = 0
    for probe in range(first, last, 4):
        # Unsigned indices spare the test for negative ones, which would stop the loop being vectorised.
        a, b = np.uint64(start + offsets[pose, probe]), np.uint64(start + offsets[pose, probe + 1])
        c, d = np.uint64(start + offsets[pose, probe + 2]), np.uint64(start + offsets[pose, probe + 3])
        for step in range(_LANES):
            at = np.uint64(step)
            sums[at] += maps[a + at] + maps[b + at] + maps[c + at] + maps[d + at]


@exact_kernel
def _pose_scores(maps: Array, offsets: Array, places: Array) -> Array:
    scores = np.empty((len(places), len(offsets)), np.float32)
    for place in range(len(places)):
        for pose in range(len(offsets)):
            strokes, energy = 0, _AREA_PROBES
            for probe in range(_PROBES):
                strokes += maps[places[place] + offsets[pose, probe]]
            for probe in range(_PROBES, _PROBES + _AREA_PROBES):
                energy += maps[places[place] + offsets[pose, probe]]
            scores[place, pose] = strokes / np.sqrt(energy)
    return scores
