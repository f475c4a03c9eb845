"""The second stage of symbol search: lay the page's edge points over the query's, and see what is left.

Iterated closest points, in both directions: first an affine map, then a gentle bend for the hand.
"""

import os
from dataclasses import dataclass

import cv2
import numba
import numpy as np

from symbrowser.core.arrays import Array, unit_rows
from symbrowser.spotting.edges import Edges
from symbrowser.spotting.template import MARGIN, OUTLINE_CELLS, Template

P = lambda k, v: type(v)(os.environ.get(k, v))
GRID = P("GRID", 10.0)
"""Cells to the template's unit, in a fit's maps."""
DIRECTIONS = 8

_MOST_NEARBY = 1024
_MOST_WITHIN = 512
_PULLING = P("PULL", 64)  # points that pull from each side in one round
_AFFINE_TOLERANCES = (0.12, 0.09, 0.07, 0.05, 0.05)
_BENDS = P("BENDS", 3)
_BEND_CELLS = P("BC", 4.0)
_BEND_TOL = P("BT", 0.06)
_BEND_DAMP = P("BD", 0.5)
_TOLERANCE = P("TOL", 0.04)
_STIFFNESS = P("STIFF", 0.003)
_TURN_COST = P("TC", 4.0)
_SIDE_COST = P("SC", 1.0)
_RIM = P("RIM", 0.06)
_SURROUND = 0.2
_CHECKED = 192
_GOLDEN = 0.6180339887
_INDEX_BITS = 1023


@dataclass(frozen=True)
class Fits:
    frames: Array
    """(fits, 2, 3) affine maps from the template's frame to the page."""
    faults: Array
    """(fits, 4) shares of edge length: the template's that is missing from the page; then the page's that
    the template does not explain, within its hull, on lines that run through, and just around it."""
    looks: Array
    """(fits, features) unit vectors: the aligned edges' length by place and direction."""


def fit(template: Template, edges: Edges, frames: Array) -> Fits:
    frames = frames.astype(np.float64)
    faults, looks = np.ones((len(frames), 4)), _blank_looks(template, len(frames))
    for frame, fault, look in zip(frames, faults, looks, strict=True):
        page = _nearby(edges.points, edges.rows, edges.step, frame, template.outside)
        if page.shape[1] >= 8:
            _align(template.points, template.outside, page, frame)
            _compare(template.points, template.outside, page, fault, look)
    return Fits(frames, faults, _finished(looks))


def own_look(template: Template) -> Array:
    looks = _blank_looks(template, 1)
    _compare(template.points, template.outside, template.points, np.ones(4), looks[0])
    return _finished(looks)[0]


def _blank_looks(template: Template, count: int) -> Array:
    columns, rows = 2 * np.ceil((template.half + _RIM) * GRID).astype(int) + 1
    return np.zeros((count, rows, columns, DIRECTIONS), np.float32)


def _finished(looks: Array) -> Array:
    count, rows, columns, _ = looks.shape
    if count:  # the looks' outermost cells are all but empty, so they can be blurred as one tall image
        looks = cv2.GaussianBlur(
            looks.reshape(-1, columns, DIRECTIONS), (3, 3), P("BLUR", 0.5), borderType=cv2.BORDER_CONSTANT
        )
    return unit_rows(np.sqrt(looks).reshape(count, rows * columns * DIRECTIONS))


@numba.njit(nogil=True, cache=True, fastmath=True)
def _beyond(outside: Array, x: float, y: float) -> float:
    """Return the distance from the template's hull."""
    height, width = outside.shape
    row, column = int(y * OUTLINE_CELLS + height / 2), int(x * OUTLINE_CELLS + width / 2)
    return outside[row, column] if 0 <= row < height and 0 <= column < width else 1.0


@numba.njit(nogil=True, cache=True, fastmath=True)
def _nearby(points: Array, rows: Array, step: float, frame: Array, outside: Array) -> Array:
    """Return the page's points round a frame as (4, points) in that frame."""
    a, b, left, c, d, top = frame[0, 0], frame[0, 1], frame[0, 2], frame[1, 0], frame[1, 1], frame[1, 2]
    area = a * d - b * c
    half_x, half_y = (
        outside.shape[1] / 2 / OUTLINE_CELLS - MARGIN,
        outside.shape[0] / 2 / OUTLINE_CELLS - MARGIN,
    )
    reach_x, reach_y = abs(a) * half_x + abs(b) * half_y, abs(c) * half_x + abs(d) * half_y
    found = np.empty(int(4 * (reach_x / step + 2) * (reach_y / step + 2)), np.int64)
    count = 0
    for row in range(
        max(int((top - reach_y) / step), 0), min(int((top + reach_y) / step) + 1, len(rows) - 1)
    ):
        at, end = rows[row], rows[row + 1]
        while at < end:
            middle = (at + end) // 2
            at, end = (middle + 1, end) if points[middle, 0] < left - reach_x else (at, middle)
        while at < rows[row + 1] and points[at, 0] < left + reach_x and count < len(found):
            x, y = points[at, 0] - left, points[at, 1] - top
            if _beyond(outside, (d * x - b * y) / area, (a * y - c * x) / area) < MARGIN:
                found[count] = at
                count += 1
            at += 1
    # Steps of the golden ratio scatter the points, so that any first few are a fair sample.
    stride = max(int(count * _GOLDEN), 1)
    while np.gcd(stride, count) > 1 and count:
        stride += 1
    nearby = np.empty((4, min(count, _MOST_NEARBY)), np.float32)
    for index in range(nearby.shape[1]):
        at = found[index * stride % count]
        x, y, across, down = (
            points[at, 0] - left,
            points[at, 1] - top,
            np.cos(points[at, 2]),
            np.sin(points[at, 2]),
        )
        across, down = a * across + c * down, b * across + d * down
        norm = np.sqrt(across * across + down * down)
        nearby[0, index], nearby[1, index] = (d * x - b * y) / area, (a * y - c * x) / area
        nearby[2, index], nearby[3, index] = across / norm, down / norm
    return nearby


@numba.njit(nogil=True, cache=True, fastmath=True)
def _closest(
    source: Array, at: int, targets: Array, count: int, tolerance: float, costs: Array
) -> tuple[int, float]:
    """Return which of the first `count` targets best matches a point in place and direction, and the cost."""
    x, y, across, down = source[0, at], source[1, at], source[2, at], source[3, at]
    sharpness = np.float32(0.5 / tolerance**2)
    for index in range(count):
        dx, dy = targets[0, index] - x, targets[1, index] - y
        off, along = dx * across + dy * down, dx * down - dy * across
        agreement = targets[2, index] * across + targets[3, index] * down
        costs[index] = (
            sharpness * (off * off + np.float32(0.5) * along * along)
            + np.float32(_TURN_COST / 2) * abs(np.float32(1) - agreement * agreement)
            + np.float32(_SIDE_COST) * max(-agreement, np.float32(0))
        )
    # Positive floats sort as their bits do, and a minimum over integers is vectorised.
    bits = costs.view(np.int32)
    least = np.int32(0x7FFFFFFF)
    for index in range(count):
        least = min(least, np.int32((bits[index] & ~_INDEX_BITS) | index))
    return least & _INDEX_BITS, costs[least & _INDEX_BITS]


@numba.njit(nogil=True, cache=True, fastmath=True)
def _pulls(
    query: Array, outside: Array, page: Array, tolerance: float, pulls: Array, costs: Array, many: int
) -> int:
    """Fill rows of x, y, normal, distance to move along it, and weight; return how many."""
    count = inner = 0
    for at in range(min(query.shape[1], many) + page.shape[1]):
        if at < min(query.shape[1], many):
            ours = at
            theirs, cost = _closest(query, ours, page, min(page.shape[1], _MOST_WITHIN), tolerance, costs)
        else:
            theirs = at - min(query.shape[1], many)
            if _beyond(outside, page[0, theirs], page[1, theirs]) > _RIM:
                continue
            inner += 1
            if inner > many:
                break
            ours, cost = _closest(page, theirs, query, min(query.shape[1], 256), tolerance, costs)
        pulls[count, 0], pulls[count, 1] = page[0, theirs], page[1, theirs]
        pulls[count, 2], pulls[count, 3] = query[2, ours], query[3, ours]
        pulls[count, 4], pulls[count, 5] = query[0, ours] - page[0, theirs], query[1, ours] - page[1, theirs]
        pulls[count, 6] = 1 / (1 + cost) ** 2
        count += 1
    return count


@numba.njit(nogil=True, cache=True, fastmath=True)
def _solve(system: Array) -> None:
    """Gauss-Jordan on a positive definite system, whose last column becomes the solution."""
    size = len(system)
    for pivot in range(size):
        for row in range(size):
            factor = system[row, pivot] / system[pivot, pivot]
            if row != pivot:
                for column in range(pivot, size + 1):
                    system[row, column] -= factor * system[pivot, column]
    for row in range(size):
        system[row, size] /= system[row, row]


@numba.njit(nogil=True, cache=True, fastmath=True)
def _align(query: Array, outside: Array, page: Array, frame: Array) -> None:
    """Move the page's points onto the query's, and update the frame to match."""
    costs = np.empty(_MOST_NEARBY, np.float32)
    pulls = np.empty((4 * _PULLING, 7), np.float32)
    for tolerance in _AFFINE_TOLERANCES:
        system = np.zeros((6, 7))
        count = _pulls(query, outside, page, tolerance, pulls, costs, _PULLING)
        for at in range(count):
            x, y, across, down = pulls[at, 0], pulls[at, 1], pulls[at, 2], pulls[at, 3]
            terms = (
                across * x,
                across * y,
                across,
                down * x,
                down * y,
                down,
                across * pulls[at, 4] + down * pulls[at, 5],
            )
            for row in range(6):
                for column in range(7):
                    system[row, column] += pulls[at, 6] * terms[row] * terms[column]
        for row in range(6):
            system[row, row] += _STIFFNESS * count
        _solve(system)
        a, b, left, c, d, top = (
            1 + system[0, 6],
            system[1, 6],
            system[2, 6],
            system[3, 6],
            1 + system[4, 6],
            system[5, 6],
        )
        area = a * d - b * c
        if area < 0.3:
            break
        for at in range(page.shape[1]):
            x, y, across, down = page[0, at], page[1, at], page[2, at], page[3, at]
            page[0, at], page[1, at] = a * x + b * y + left, c * x + d * y + top
            across, down = d * across - c * down, a * down - b * across
            norm = np.sqrt(across * across + down * down)
            page[2, at], page[3, at] = across / norm, down / norm
        for row in range(2):
            x, y = (
                (frame[row, 0] * d - frame[row, 1] * c) / area,
                (frame[row, 1] * a - frame[row, 0] * b) / area,
            )
            frame[row, 0], frame[row, 1] = x, y
            frame[row, 2] -= x * left + y * top

    rows = int(outside.shape[0] / OUTLINE_CELLS * _BEND_CELLS) + 2
    columns = int(outside.shape[1] / OUTLINE_CELLS * _BEND_CELLS) + 2
    for _ in range(_BENDS):
        field = np.zeros((rows, columns, 5))
        count = _pulls(query, outside, page, _BEND_TOL, pulls, costs, 2 * _PULLING)
        for at in range(count):
            across, down = pulls[at, 2], pulls[at, 3]
            gap = across * pulls[at, 4] + down * pulls[at, 5]
            for row, column, share in _corners(pulls[at, 0], pulls[at, 1], _BEND_CELLS, rows, columns):
                weight = share * pulls[at, 6]
                field[row, column, 0] += weight * across * gap
                field[row, column, 1] += weight * down * gap
                field[row, column, 2] += weight * across * across
                field[row, column, 3] += weight * across * down
                field[row, column, 4] += weight * down * down
        for row in range(rows):
            for column in range(columns):
                node = field[row, column]
                xx, xy, yy = node[2] + _BEND_DAMP, node[3], node[4] + _BEND_DAMP
                area = xx * yy - xy * xy
                node[0], node[1] = (yy * node[0] - xy * node[1]) / area, (xx * node[1] - xy * node[0]) / area
        for at in range(page.shape[1]):
            for row, column, share in _corners(page[0, at], page[1, at], _BEND_CELLS, rows, columns):
                page[0, at] += share * field[row, column, 0]
                page[1, at] += share * field[row, column, 1]


@numba.njit(nogil=True, cache=True, fastmath=True)
def _corners(x: float, y: float, cells: float, rows: int, columns: int) -> tuple[tuple[int, int, float], ...]:
    """Return the four nodes round a point, on a grid centred on the origin, with their bilinear shares."""
    x = min(max(x * cells + (columns - 1) / 2, 0.0), columns - 1.001)
    y = min(max(y * cells + (rows - 1) / 2, 0.0), rows - 1.001)
    row, column = int(y), int(x)
    x, y = x - column, y - row
    return (
        (row, column, (1 - x) * (1 - y)),
        (row, column + 1, x * (1 - y)),
        (row + 1, column, (1 - x) * y),
        (row + 1, column + 1, x * y),
    )


@numba.njit(nogil=True, cache=True, fastmath=True)
def _runs_through(page: Array, at: int, outer: Array, count: int) -> bool:
    """Whether a point is on a straight line that goes on beyond the symbol on both sides."""
    x, y, across, down = page[0, at], page[1, at], page[2, at], page[3, at]
    ahead = behind = 0
    for index in range(count):
        dx, dy = outer[0, index] - x, outer[1, index] - y
        along = dx * down - dy * across
        in_line = abs(dx * across + dy * down) < np.float32(0.02) + np.float32(0.04) * abs(along)
        in_line &= outer[2, index] * across + outer[3, index] * down > np.float32(0.97)
        ahead += in_line & (along > 0)
        behind += in_line & (along < 0)
    return min(ahead, behind) >= 2


@numba.njit(nogil=True, cache=True, fastmath=True)
def _compare(query: Array, outside: Array, page: Array, faults: Array, look: Array) -> None:
    costs = np.empty(_MOST_NEARBY, np.float32)
    checked = min(query.shape[1], _CHECKED)
    missing = within = crossing = around = inner = 0.0
    for at in range(checked):
        missing += 1 - np.exp(-_closest(query, at, page, page.shape[1], _TOLERANCE, costs)[1])
    outer, count = np.empty_like(page), 0
    for at in range(page.shape[1]):
        if _beyond(outside, page[0, at], page[1, at]) > 2 * _RIM:
            for field in range(4):
                outer[field, count] = page[field, at]
            count += 1
    for at in range(page.shape[1]):
        beyond = _beyond(outside, page[0, at], page[1, at])
        if beyond > _SURROUND:
            continue
        stray = 1.0
        if beyond < 2 * _RIM:
            stray -= np.exp(-_closest(page, at, query, query.shape[1], _TOLERANCE, costs)[1])
        if stray > 0.3 and _runs_through(page, at, outer, count):
            crossing += stray * (beyond <= _RIM)
        elif beyond > _RIM:
            around += stray
        else:
            within += stray
            inner += 1
            turn = (np.arctan2(page[3, at], page[2, at]) / (2 * np.pi) + 1) * DIRECTIONS
            low, part = int(turn) % DIRECTIONS, turn - int(turn)
            for row, column, share in _corners(page[0, at], page[1, at], GRID, look.shape[0], look.shape[1]):
                look[row, column, low] += share * (1 - part)
                look[row, column, (low + 1) % DIRECTIONS] += share * part
    if inner:
        faults[0], faults[1], faults[2], faults[3] = (
            missing / checked,
            within / inner,
            crossing / inner,
            around / inner,
        )
