"""The second stage of symbol search: lay each candidate over the query, and measure what is left."""

from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, unit_rows
from symbrowser.core.kernels import kernel
from symbrowser.features.page_edges import Edges
from symbrowser.search.symbols.closest_points import (
    MOST_NEARBY,
    RIM,
    align_affine,
    bend,
    beyond,
    buried,
    closest,
    corners,
    nearby,
)
from symbrowser.search.symbols.template import FEWEST_POINTS, Template

# Tolerances are in the template's unit, and narrow from round to round.
_ROUGH = np.array([0.12, 0.09, 0.07])
_FINE = np.array([0.06, 0.05])
_BENDS = np.array([0.08, 0.06, 0.05, 0.05])
_TOLERANCE = 0.04
_RIVAL_MARGIN = 0.05
_BEND_CELLS = 4.0
_DESCRIPTOR_CELLS = 10.0
_DIRECTIONS = 8
_BURIED_CREDIT = 0.7
_SURROUND = 0.2
_CHECKED_POINTS = 192


@dataclass(frozen=True)
class Fits:
    frames: Array
    """(fits, 2, 3) affine maps from the template's frame to the page."""
    faults: Array
    """(fits, 4) shares of edge length: the template's that is missing from the page; then the page's that
    the template does not explain, within its hull, on lines that run through, and just around it."""
    descriptors: Array
    """(fits, features) unit vectors: the aligned edges' length by place and direction."""


def fit(template: Template, edges: Edges, candidates: list[Array], least_agreement: float) -> Fits:
    """Fit the candidates that survive a rough alignment. Each is (rivals, 2, 3): one place in a few poses."""
    query, outside = template.points, template.outside
    survivors = []
    for rivals in candidates:
        tried = []
        for frame in rivals.copy():
            page = nearby(edges.points, edges.rows, edges.step, frame, outside)
            if page.shape[1] >= FEWEST_POINTS:
                tried.append((align_affine(query, outside, page, frame, _ROUGH, 40), frame, page))
        least = max([least_agreement, *(agreement - _RIVAL_MARGIN for agreement, _, _ in tried)])
        survivors += [(frame, page) for agreement, frame, page in tried if agreement >= least]

    faults, descriptors = np.ones((len(survivors), 4)), _blank_descriptors(template, len(survivors))
    for (frame, page), fault, descriptor in zip(survivors, faults, descriptors, strict=True):
        align_affine(query, outside, page, frame, _FINE, 64)
        bend(query, outside, page, _BEND_CELLS, _BENDS, 96)
        _compare(query, outside, page, _TOLERANCE, _DESCRIPTOR_CELLS, fault, descriptor)
    return Fits(np.array([frame for frame, _ in survivors]).reshape(-1, 2, 3), faults, _finished(descriptors))


def own_descriptor(template: Template) -> Array:
    descriptors = _blank_descriptors(template, 1)
    _compare(
        template.points,
        template.outside,
        template.points,
        _TOLERANCE,
        _DESCRIPTOR_CELLS,
        np.ones(4),
        descriptors[0],
    )
    return _finished(descriptors)[0]


def _blank_descriptors(template: Template, count: int) -> Array:
    columns, rows = 2 * np.ceil((template.half + RIM) * _DESCRIPTOR_CELLS).astype(int) + 1
    return np.zeros((count, rows, columns, _DIRECTIONS), np.float32)


def _finished(descriptors: Array) -> Array:
    for descriptor in descriptors:
        cv2.GaussianBlur(descriptor, (3, 3), 0.5, dst=descriptor, borderType=cv2.BORDER_CONSTANT)
    return unit_rows(np.sqrt(descriptors).reshape(len(descriptors), np.prod(descriptors.shape[1:])))


@kernel
def _compare(
    query: Array,
    outside: Array,
    page: Array,
    tolerance: float,
    cells: float,
    faults: Array,
    descriptor: Array,
) -> None:
    costs = np.empty(MOST_NEARBY, np.float32)
    checked = min(query.shape[1], _CHECKED_POINTS)
    missing = within = crossing = around = inner = 0.0
    hidden = np.zeros(checked, np.bool_)
    for at in range(checked):
        miss = 1 - np.exp(-costs[closest(query, at, page, page.shape[1], tolerance, costs)])
        hidden[at] = miss > 0.2 and buried(query, at, outside, page, costs)
        missing += miss * (1 - _BURIED_CREDIT * hidden[at])

    outer, count = np.empty((4, page.shape[1]), np.float32), 0
    for at in range(page.shape[1]):
        if beyond(outside, page[0, at], page[1, at]) > 2 * RIM:
            for field in range(4):
                outer[field, count] = page[field, at]
            count += 1
    for at in range(page.shape[1]):
        distance = beyond(outside, page[0, at], page[1, at])
        if distance > _SURROUND:
            continue
        stray = 1.0
        if distance < 2 * RIM:
            stray -= np.exp(-costs[closest(page, at, query, query.shape[1], tolerance, costs)])
        if stray > 0.3 and _runs_through(page, at, outer, count):
            crossing += stray * (distance <= RIM)
        elif distance > RIM:
            around += stray
        else:
            within += stray
            inner += 1
            _add_to_descriptor(page, at, 1.0, cells, descriptor)
    for at in range(checked):
        if hidden[at]:
            _add_to_descriptor(query, at, _BURIED_CREDIT * inner / checked, cells, descriptor)
    if inner:
        faults[0], faults[1] = missing / checked, within / inner
        faults[2], faults[3] = crossing / inner, around / inner


@kernel
def _add_to_descriptor(points: Array, at: int, weight: float, cells: float, descriptor: Array) -> None:
    turn = (np.arctan2(points[3, at], points[2, at]) / (2 * np.pi) + 1) * _DIRECTIONS
    low, part = int(turn) % _DIRECTIONS, turn - int(turn)
    for row, column, share in corners(
        points[0, at], points[1, at], cells, descriptor.shape[0], descriptor.shape[1]
    ):
        descriptor[row, column, low] += weight * share * (1 - part)
        descriptor[row, column, (low + 1) % _DIRECTIONS] += weight * share * part


@kernel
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
