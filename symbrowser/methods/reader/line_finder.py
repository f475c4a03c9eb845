"""Finds the lines of writing on a page, in any direction, and straightens each into a picture."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Image
from symbrowser.core.parallel import spans
from symbrowser.features.text_strips import CORE, darkness, stretched
from symbrowser.methods.reader.networks import run_network

LINE_CORE = 14
"""The height of an 'o' in a line's picture, in pixels."""
LINE_ROWS = 5 * LINE_CORE
KNOTS = 16
_CELL = 4
"""The pixels that the network answers for at once."""
_TILE, _TILE_MARGIN = 1536, 96


@dataclass(frozen=True)
class _Rules:
    """Lengths are in heights of an 'o', unless they say otherwise."""

    first_look: int = 900
    """Pixels: the side of a square as large as the page in the look that measures its writing."""
    best_core: float = 10.0
    """Pixels: the size that the network is best at."""
    largest_look: int = 40_000_000
    """Pixels."""
    paper_reach: int = 30
    """Pixels, as in the network's training."""
    faint_ridge: float = 0.2
    clear_ridge: float = 0.45
    """A ridge is followed while it is faint, but must be clear somewhere."""
    shortest: float = 0.7
    widest_gap: float = 5.0
    """Within a line: wide hands part their words by this much."""
    step_aside: float = 0.8
    """Between two pieces of one line."""
    margin: float = 1.0
    """Added at both ends, for flourishes and for a first letter that the ridge missed."""


_RULES = _Rules()


@dataclass(frozen=True)
class Line:
    path: Array
    """(KNOTS, 2) evenly spaced points along the middle of the small letters, in reading order."""
    core: float

    @property
    def length(self) -> float:
        return float(np.hypot(*(self.path[-1] - self.path[0])))

    @property
    def along(self) -> Array:
        return (self.path[-1] - self.path[0]) / self.length

    @property
    def is_level(self) -> bool:
        return bool(abs(self.along[0]) >= abs(self.along[1]))

    def reversed(self) -> "Line":
        return replace(self, path=self.path[::-1])

    def part(self, start: float, stop: float) -> "Line":
        """Return the stretch between two shares of its length, going straight on beyond its ends."""
        return replace(self, path=self.points(np.linspace(start, stop, KNOTS), np.zeros(1)))

    def points(self, shares: Array, below: Array) -> Array:
        """Return the page's (x, y) at shares of the line's length, and cores below its middle."""
        knots = np.linspace(0, 1, KNOTS)
        middle = np.stack([np.interp(shares, knots, axis) for axis in self.path.T], axis=-1)
        middle += (shares - np.clip(shares, 0, 1))[..., None] * (self.path[-1] - self.path[0])
        return middle + np.asarray(below)[..., None] * self.core * np.array([-self.along[1], self.along[0]])


def find_lines(page: Image) -> list[Line]:
    """Level lines run to the right and upright ones upwards; only reading them can tell better."""
    largest = min(np.sqrt(_RULES.largest_look / page.size), 3.0)
    scale = min(_RULES.first_look / np.sqrt(page.size), 1.0)
    maps = _maps(page, scale)
    for _ in range(2):
        clear = maps[:2].max(axis=0) > _RULES.clear_ridge
        # Where nothing is seen, the writing may be too small to see.
        core = np.percentile(maps[2][clear], 35) if clear.sum() > 8 else _RULES.best_core / 2.5
        better = min(scale * _RULES.best_core / core, largest if clear.any() else 1.0)
        if 0.6 < better / scale < 1.2:
            break
        scale, maps = better, _maps(page, better)
    level = list(_ridge_lines(maps[0], maps[2]))
    upright = [replace(line, path=line.path[::-1, ::-1]) for line in _ridge_lines(maps[1].T, maps[2].T)]
    lines = [Line(line.path * _CELL / scale, line.core * _CELL / scale) for line in level + upright]
    return sorted(lines, key=lambda line: (not line.is_level, line.path[:, int(line.is_level)].mean()))


def line_picture(page: Image, line: Line) -> Image:
    """Return the straightened line as clean ink on white, `LINE_ROWS` high."""
    scale = LINE_CORE / line.core
    columns = max(LINE_CORE, round(line.length * scale))
    below = (np.arange(LINE_ROWS)[:, None] + 0.5 - LINE_ROWS / 2) / LINE_CORE
    shares = (np.arange(columns) + 0.5) / columns
    corners = line.points(np.linspace(0, 1, KNOTS), below[[0, -1]]).reshape(-1, 2)
    size = np.array(page.shape[::-1])
    low = np.clip(corners.min(axis=0).astype(int) - 2, 0, size - 1)
    high = np.clip(corners.max(axis=0).astype(int) + 3, low + 1, size)
    small = _resized(page[low[1] : high[1], low[0] : high[0]], min(scale, 1))
    places = ((line.points(shares, below) - low) * small.shape[::-1] / (high - low) - 0.5).astype(np.float32)
    paper = float(np.median(small[::4, ::4]))
    straight = np.hstack(  # OpenCV resamples at most 32,767 columns at once
        [
            cv2.remap(small, places[:, span], None, cv2.INTER_CUBIC, borderValue=paper)
            for span in spans(columns, 32000)
        ]
    )
    dark = darkness(straight, 3 * LINE_CORE)
    ink = stretched(dark, dark[3 * LINE_CORE // 2 : -3 * LINE_CORE // 2])
    return np.rint(255 * (1 - ink)).astype(np.uint8)


def _resized(image: Image, scale: float) -> Image:
    size = [max(1, round(side * scale)) for side in image.shape[::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def _maps(page: Image, scale: float) -> Array:
    """Return, for each cell: the chances of a level and of an upright line, and the core in pixels."""
    ink = stretched(darkness(_resized(page, scale), _RULES.paper_reach))
    ink = np.pad(ink, [(0, -side % 16) for side in ink.shape])
    outputs = np.empty((3, len(ink) // _CELL, ink.shape[1] // _CELL), np.float32)
    for rows in spans(len(ink), _TILE):
        for columns in spans(ink.shape[1], _TILE):
            top, left = (max(span.start - _TILE_MARGIN, 0) for span in (rows, columns))
            tile = ink[top : rows.stop + _TILE_MARGIN, left : columns.stop + _TILE_MARGIN]
            seen = run_network("line-finder", tile)[
                :, (rows.start - top) // _CELL :, (columns.start - left) // _CELL :
            ]
            part = outputs[
                :, rows.start // _CELL : rows.stop // _CELL, columns.start // _CELL : columns.stop // _CELL
            ]
            part[:] = seen[:, : part.shape[1], : part.shape[2]]
    outputs = np.exp(np.clip(outputs, -20, 20))
    outputs[:2] /= 1 + outputs[:2]
    outputs[2] *= CORE
    return outputs


def _ridge_lines(ridge: Array, cores: Array) -> Iterator[Line]:
    """Trace the level ridges of a map, in its cells."""
    smooth = np.pad(cv2.GaussianBlur(np.ascontiguousarray(ridge), (5, 3), 1.2, sigmaY=0.5), ((1, 1), (0, 0)))
    above, here, under = smooth[:-2], smooth[1:-1], smooth[2:]
    crest = (here > _RULES.faint_ridge) & (here >= above) & (here > under)
    _, owners = cv2.connectedComponents(crest.astype(np.uint8))
    y, x = np.nonzero(crest)
    peaks = y + 0.5 + 0.5 * (above - under)[y, x] / (above + under - 2 * here)[y, x]
    points = np.column_stack([x + 0.5, peaks, cores[y, x] / _CELL, here[y, x]])
    order = np.lexsort((x, owners[y, x]))
    pieces = np.split(points[order], np.flatnonzero(np.diff(owners[y, x][order])) + 1) if len(x) else []
    for chain in _chained([piece for piece in pieces if len(piece) > 1]):
        core = float(np.average(chain[:, 2], weights=chain[:, 3]))
        if chain[:, 3].max() > _RULES.clear_ridge and np.ptp(chain[:, 0]) + 1 >= _RULES.shortest * core:
            yield _fitted(chain, core)


def _chained(pieces: list[Array]) -> list[Array]:
    """Join pieces that continue each other, the closest first. Rows are x, y, core and strength."""
    if not pieces:
        return []
    heads, tails = (
        np.array([[piece[end, 0], piece[near, 1].mean(), piece[:, 2].mean()] for piece in pieces])
        for end, near in ((0, slice(6)), (-1, slice(-6, None)))
    )
    joins = []
    for first, (x, y, core) in enumerate(tails):
        gaps, aside = (heads[:, 0] - x) / core, np.abs(heads[:, 1] - y) / core
        fits = (gaps > -0.5) & (gaps < _RULES.widest_gap) & (aside < _RULES.step_aside)
        fits &= (heads[:, 0] > heads[first, 0]) & (np.abs(np.log(heads[:, 2] / core)) < 0.4)
        joins += [
            (gaps[second] + 4 * aside[second], first, second) for second in np.flatnonzero(fits).tolist()
        ]
    following: dict[int, int] = {}
    followers: set[int] = set()
    for _, first, second in sorted(joins):
        if first not in following and second not in followers:
            following[first] = second
            followers.add(second)
    chains = []
    for first in sorted(set(range(len(pieces))) - followers):
        members = [first]
        while members[-1] in following:
            members.append(following[members[-1]])
        chains.append(np.concatenate([pieces[member] for member in members]))
    return chains


def _fitted(chain: Array, core: float) -> Line:
    """Lay a straight line through the points, then bend it gently towards them."""
    x, y, _, strength = chain.T
    middle = np.average(chain[:, :2], axis=0, weights=strength)
    # A short word's ridge says little about its slope, which is then taken to be level.
    slope = (strength * (x - middle[0])) @ (y - middle[1]) / (strength @ (x - middle[0]) ** 2 + core**3)
    margin = _RULES.margin * core + 0.5
    knots = np.linspace(x.min() - margin, x.max() + margin, KNOTS)
    nearness = strength * np.exp(-0.5 * ((knots[:, None] - x) / max(2.5 * core, knots[1] - knots[0])) ** 2)
    bends = nearness @ (y - middle[1] - slope * (x - middle[0])) / (nearness.sum(axis=1) + 1e-6)
    return Line(np.column_stack([knots, middle[1] + slope * (knots - middle[0]) + bends]), core)
